"""Defines `Brief`: a run's goal, recipe or program with its options, validated before a browser starts."""

from __future__ import annotations

import ast
import difflib
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from surefoot.agent.recipe_files import Chosen
from surefoot.agent.written_credentials import note_credentials
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.core.options import RunOptions
from surefoot.extraction.schema import json_schema
from surefoot.policy.address_secrets import by_names, parts_of
from surefoot.policy.addresses import address_in, full_url
from surefoot.policy.credentials import Credentials
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import PLACEHOLDER, SLOT_OR_TEXT, Secrets
from surefoot.programs.functions import functions_of, tool_prefixes
from surefoot.programs.source import Answered, Program, Vocabulary

NO_START_FOR_A_PROGRAM = "there is no page to start from: give --url, or begin with navigate(URL)"

_QUOTED = re.compile(r'"[^"]*"|`[^`]*`|“[^”]*”')


@dataclass(frozen=True)
class Brief:
    goal: str
    """This has its variables filled in, and its secrets as `{NAME}`."""
    template: str
    """This is the goal as the user wrote it."""
    start: str | None
    """This is the start URL, with secrets as `{NAME}`, or None to continue on the page that is open."""
    rules: Rules
    options: RunOptions
    chosen: Chosen | None = None
    """This is the recipe to replay, if one was given in place of a goal."""
    is_partial: bool = False
    """This is true for a user's program and for the rest of a resumed run. Neither uses the store's recipes."""
    program: Program | None = None
    """This is the user's program, if one was given in place of a goal."""
    first_page: str | None = None
    """The goal's steps were first compiled for this URL. A resumed run has another `start`."""
    answered: Sequence[Answered] = ()
    """An interrupted run has already made these calls of the goal's compiled steps."""
    credentials: Credentials = field(default_factory=Credentials, compare=False)
    """These are the passwords and card numbers in the brief. The run adds those that it meets."""

    @classmethod
    def of(
        cls,
        goal: str | Path | Chosen | Program,
        options: RunOptions,
        open_url: str | None = None,
        within: Rules | None = None,
    ) -> Brief:
        """Validates a request. `within` holds the rules of the page that is open, and a path names a recipe."""
        if options.output_schema is not None:
            json_schema(options.output_schema)
        if isinstance(goal, Program):
            return cls._of_program(goal, options, open_url, within)
        chosen = None
        if not isinstance(goal, str):
            chosen = Chosen.read(goal, options.variables) if isinstance(goal, Path) else goal
            goal, options = chosen.goal, chosen.options(options)
        if not goal.strip():
            raise UsageError("the goal is empty: say in plain words what to do")
        filled = SLOT_OR_TEXT.sub(lambda found: _filled(found, options), goal.strip())
        limits.refuse_past(limits.GOAL_CHARACTERS, len(filled), "the goal", "characters")
        start = full_url(options.url) if options.url is not None else None if open_url else address_in(filled)
        if not (start or open_url):
            raise UsageError("there is no page to start from: give --url, or name the site in the goal")
        rules = _rules_for(options, start, open_url, within)
        secrets = rules.secrets
        if chosen:
            chosen.check_secrets(secrets)
        _refuse_unknown_names(goal, options, secrets)
        filled, template = (secrets.redact_goal(_by_names(each, start)) for each in (filled, goal.strip()))
        start = start and by_names(start)
        return cls(filled, template, start, rules, options, chosen, first_page=start)._with_credentials()

    @classmethod
    def _of_program(cls, program: Program, options: RunOptions, open_url: str | None, within: Rules | None) -> Brief:
        start = full_url(options.url) if options.url is not None else None if open_url else first_address(program)
        rules = _rules_for(options, start, open_url, within)
        secrets, variables = [each.name for each in rules.secrets], program.variables.names if program.variables else ()
        known = Vocabulary(functions_of(options.enable), options.variables, secrets, variables, tool_prefixes())
        program.check(known)
        if options.save:
            _refuse_what_a_recipe_would_lack(program, known)
        if not (start or open_url):
            raise UsageError(NO_START_FOR_A_PROGRAM)
        goal = f"run {program.name}"
        if (code := _by_names(program.code, start)) != program.code:
            program = replace(program, code=code)
        start = start and by_names(start)
        return cls(goal, goal, start, rules, options, is_partial=True, program=program)._with_credentials()

    def _with_credentials(self) -> Brief:
        credentials = Credentials([each.name for each in self.secrets])
        program = Program(self.chosen.recipe.program) if self.chosen else self.program
        note_credentials(credentials, self.goal, self.options.variables, program)
        return replace(self, credentials=credentials)

    def check_digits(self, salt: str) -> str:
        """Returns a hash of the goal, inputs and secrets, which must match for the same command to resume a run.

        Its twelve bits are enough to notice another account or card, and too few to confirm a guessed password.
        """
        chore = self.program.code if self.program else self.template, sorted(self.options.variables.items())
        return hashlib.sha256(repr((salt, chore, sorted(each.key for each in self.secrets))).encode()).hexdigest()[:3]

    @property
    def secrets(self) -> Secrets:
        return self.rules.secrets


def _by_names(text: str, start: str | None) -> str:
    """Returns a goal or a program with the secrets of its start address as `{NAME}`."""
    return text.replace(start, by_names(start)) if start else text


def _rules_for(options: RunOptions, start: str | None, open_url: str | None, within: Rules | None) -> Rules:
    rules = Rules.of(options, start, open_url).within(within or Rules())
    for part in parts_of(start or ""):
        if part.slot and part.is_private and part.slot not in rules.secrets:
            how = f"give --secret {part.slot}, or --url in full"
            raise UsageError(f"the start address needs the secret {part.slot}: {how}")
    return rules


def _filled(slot: re.Match[str], options: RunOptions) -> str:
    """Returns a placeholder's value. `{{name}}` gives the text `{name}`, but for a secret it stays doubled until typed."""
    if not slot["text"]:
        return options.variables.get(slot[0][1:-1], slot[0])
    is_a_secret = any(each.partition("@")[0] == slot["text"][1:-1] for each in options.secrets)
    return slot[0] if is_a_secret else slot["text"]


def _refuse_what_a_recipe_would_lack(program: Program, known: Vocabulary) -> None:
    if known.inputs and "inputs" in program.assigned:
        raise UsageError("the program sets `inputs` itself, so its recipe would ignore the values that it is given")
    try:
        program.check(replace(known, variables=()))
    except UsageError as error:
        raise UsageError(f"a recipe cannot use the variables of earlier programs: {error}") from None


def first_address(program: Program) -> str | None:
    """Returns the URL of a program's opening `navigate`. A start URL is trusted, so it is never a file."""
    match program.tree.body[:1]:
        case [ast.Expr(ast.Call(ast.Name("navigate"), [ast.Constant(str(url))]))]:
            return full_url(url) if url.startswith(("http://", "https://")) else None
    return None


def _refuse_unknown_names(goal: str, options: RunOptions, secrets: Secrets) -> None:
    """Braces inside quotes may be part of the text to type, unless they look like the name of a secret."""
    goal = SLOT_OR_TEXT.sub(lambda found: "" if found["text"] else found[0], goal)
    bare = PLACEHOLDER.findall(_QUOTED.sub("", goal))
    for name in PLACEHOLDER.findall(goal):
        if name not in options.variables and name not in secrets and (name in bare or name.isupper()):
            nearest = difflib.get_close_matches(name, [*options.variables, *options.secrets], n=1)
            hint = f"did you mean {{{nearest[0]}}}?" if nearest else f"give --var {name}=VALUE or --secret {name}"
            as_text = f"for the text {{{name}}} itself, write {{{{{name}}}}}"
            raise UsageError(f"the goal uses {{{name}}}, which has no value: {hint} ({as_text})")
