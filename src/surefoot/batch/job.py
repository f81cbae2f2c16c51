"""Defines `Job`, which is queued for each row of a batch, and `Ending`, its result. Both are stored as JSON, without secrets."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from surefoot.agent.brief import Brief
from surefoot.agent.recipe_files import Chosen
from surefoot.batch.quoting import filled, filled_text, is_a_count, quoted
from surefoot.core.options import RunOptions
from surefoot.core.result import Status
from surefoot.policy.credentials import is_card_number
from surefoot.policy.passwords import users_in
from surefoot.programs.source import Program
from surefoot.recipes.calls import with_calls_changed
from surefoot.recipes.effects import path_shape
from surefoot.recipes.files import parsed
from surefoot.recipes.format import Recipe
from surefoot.recipes.values import values_for
from surefoot.store.runs import Entry, write_from

RowStatus = Literal[Status, "not_run", "previewed", "skipped"]
OnEmpty = Literal["keep", "clear"]

_REF = re.compile(r"(?<!\w)@e\d+ ")
_CLAUSES = re.compile(r"[.;,\n]\s| (?:and|then) ")


@dataclass(frozen=True)
class Job:
    goal: str
    """This has placeholders for the variables in `options`."""
    options: dict[str, Any]
    site: str
    columns: list[str]
    """These variables come from the row's cells."""
    sender: str = ""
    """This names the process that is sending the batch to the queue."""
    sheet: str = ""
    """This digest tells one version of the sheet from another."""
    browser: dict[str, Any] = field(default_factory=dict)
    seconds_apart: float = 0.0
    learning: bool = False
    """A job that learns starts logged out, so that its recipe includes the login."""
    recipe: dict[str, Any] | None = None
    recipe_values: dict[str, str] = field(default_factory=dict)
    recipe_name: str = ""
    program: dict[str, str] | None = None
    """This holds the `code` and `name` of the user's program, which is run in place of the goal."""
    passwords: list[str] = field(default_factory=list)
    """The queue stores stand-ins for these passwords and card numbers."""
    empty_cells: list[str] = field(default_factory=list)
    """The job uses these columns, and has no value in them."""
    on_empty: OnEmpty | None = None

    @property
    def filled_goal(self) -> str:
        return filled(self.goal, self.options["variables"])

    def brief(self, **own_options: Any) -> Brief:
        options = RunOptions.stored(self.options | own_options)
        if self.program:
            brief = Brief.of(Program(self.program["code"], self.program["name"]), options)
        else:
            brief = Brief.of(self._chosen() or self.goal, options)
            brief = replace(brief, goal=brief.secrets.redact_goal(self.filled_goal))
        # A value that came from the start URL's parameters is a secret already.
        of_the_address = {each.value for each in brief.secrets.of_the_address()}
        for each in (each for each in self.passwords if each not in of_the_address):
            brief.credentials.add(each, "CARD" if is_card_number(each) else "PASSWORD")
        return brief

    @property
    def account(self) -> tuple[str, ...]:
        """Returns a key that two rows share only if they may share a login.

        Where the goal does not say plainly who logs in, any cell in the clause that holds its secret may be the name.
        A secret is listed as `NAME` or `NAME@HOST`, and stands in the goal as `{NAME}`.
        """
        secrets = [f"{{{each.partition('@')[0]}}}" for each in self.options["secrets"]]
        clauses = (each for each in _CLAUSES.split(self.goal) if any(secret in each for secret in secrets))
        filled_clauses = (filled_text(each, self.options["variables"]) for each in clauses)
        return users_in(self.filled_goal) or (self.goal, *filled_clauses)

    def _chosen(self) -> Chosen | None:
        """Returns the recipe to replay. A model reads a `do` step like a goal, so its values are quoted as a goal's are."""
        texts = [name for name, value in self.recipe_values.items() if not is_a_count(value)]

        def with_quotation_marks(call: ast.Call) -> str | None:
            match call:
                case ast.Call(ast.Name("do"), [ast.Constant(str(words))]):
                    return f"do({quoted(words, texts)!r})"
            return None

        if not self.recipe:
            return None
        recipe = with_calls_changed(parsed(self.recipe, "the recipe"), with_quotation_marks)
        return Chosen(recipe, self.recipe_values, name=self.recipe_name)

    def following(self, recipe: Recipe) -> Job:
        """Returns the job with the recipe to replay, or as it is if the recipe is for another goal or kind of URL."""
        own = self.options["variables"]
        values = values_for(recipe, self.goal, own)
        if values is None or path_shape(recipe.url) != path_shape(self.options["url"]):
            return self
        # An input that the goal does not name, such as one in --url, must not keep the value of the row that taught it.
        values = {name: own[name] for name in recipe.variables if name in own} | values
        return replace(self, recipe=recipe.plain(), recipe_values=values)


@dataclass(frozen=True)
class Ending:
    status: RowStatus
    reason: str
    run_id: str = ""
    answer: str | None = None
    data: Any = None
    downloads: list[str] = field(default_factory=list)
    wrote: bool = False
    """This is true if the site may have accepted a write. Such a row is never run again."""
    setback: Literal["passing", "lasting", "fatal"] | None = None
    """This is set if the row was not at fault. It is retried at once if `passing`, and else when the batch is run again."""
    recipe: dict[str, Any] | None = None
    """The row has learned or repaired this recipe."""
    planned: bool = False
    """This is true if anything but a recipe or the user's program decided the steps."""
    model_calls: int = 0
    cost_usd: float = 0.0
    sheet: str = ""
    not_learned_because: str = ""
    changes: list[dict[str, Any]] = field(default_factory=list)
    is_kept: bool = False
    """This is true if the result comes from an earlier command."""

    @classmethod
    def of(cls, result: dict[str, Any], *, wrote: bool) -> Ending:
        copied = {name: result[name] for name in ("status", "run_id", "answer", "data", "downloads")}
        spent = {name: result["usage"][name] for name in ("model_calls", "cost_usd")}
        copied["reason"] = _REF.sub("", result["reason"])  # a ref means nothing once its page has gone
        planned = any(each["by"] not in ("recipe", "program") for each in result["steps"])
        return cls(**copied, **spent, wrote=wrote, planned=planned, changes=result.get("changes", []))


NOT_RUN = Ending("not_run", "The batch was stopped before this row.", setback="passing")


@dataclass(frozen=True)
class Attempt:
    """Describes one attempt at a row, as the queue has recorded it. Its `run_id` is `BATCH-ROWKEY-NUMBER`."""

    run_id: str
    at: float
    ending: Ending | None = None
    """This is None while the attempt is under way."""
    job: dict[str, Any] = field(default_factory=dict)
    """This is loaded only for a row of the first release, whose key does not identify its values."""

    @property
    def batch(self) -> str:
        return self.run_id.split("-")[0]

    @property
    def row(self) -> str:
        return self.run_id.split("-")[1]

    @property
    def number(self) -> int:
        return int(self.run_id.split("-")[2])

    @property
    def has_run(self) -> bool:
        return self.ending is not None and self.ending.status != "not_run"


def accepted_writes(writes: Iterable[Entry]) -> list[str]:
    """Describes the writes that the site accepted or may have, leaving out cookie consent and logins."""
    return [str(write_from(each)) for each in writes if each["fate"] != "refused" and not each.get("is_aside")]
