"""Works out what the journal stores with each write, so that an interrupted run can be resumed.

A checkpoint says where the run would continue. A sign is text whose presence or absence would show that the write was kept.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step, Write
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import mentions
from surefoot.grounding.profile import shown_in
from surefoot.perception.messages import standing_messages
from surefoot.programs.execution import Call, Execution
from surefoot.recipes.effects import is_among
from surefoot.recipes.format import Effect, Seen
from surefoot.recipes.navigator import Replayer

Plain = dict[str, Any]

_ONE_GESTURE = ("click", "press", "dialog", "confirm", "drag", "http", "submit_form", "hold")
_SETS_A_FIELD = ("fill", "fill_form", "select", "check", "slide", "pick_date", "upload")
_MOST_PAGES = 4
_SHORTEST_SIGN = 5


class Checkpoints:
    """Follows a run's steps, and makes the checkpoints that the journal stores under the key `bookmark`.

    A checkpoint has `url`, and either the number of finished `calls` or `model`. With neither, the run cannot continue.
    """

    def __init__(self) -> None:
        self.replayer: Replayer | None = None
        self.executions: Sequence[Execution] = ()
        self._pages: dict[str, tuple[str, str]] = {}
        """These are the title and text of the latest pages, by URL."""
        self._entered: list[Step] = []
        """These steps set values on this page that have not been sent. A resumed run would not have them."""
        self._sent: set[str] = set()
        self._record: tuple[str, ...] = ()
        self._destroys = False

    def needs_page(self, step: Step) -> bool:
        return step.started_on not in self._pages

    def see(self, page: Snapshot) -> None:
        self._pages = dict([*self._pages.items(), (page.url, (page.title, shown_in(page.root)))][-_MOST_PAGES:])

    def note_start(self, step: Step) -> None:
        if step.signature:
            self._record = step.signature.key or self._record
            self._destroys |= step.commits and lexicon("page")["destructive"].begins(step.signature.name)

    def note_end(self, step: Step) -> None:
        if any(each.fate != "refused" for each in step.outcome.writes):
            self._sent.add(_values_of(step.outcome.writes))
            self._entered = self._unsent(step, step.outcome.writes)
            self._record, self._destroys = (), False
        elif step.action in _SETS_A_FIELD and step.outcome.ok:
            self._entered += step.children if step.action == "fill_form" else [step]
        if step.outcome.navigated:
            self._entered = []

    def _unsent(self, step: Step, writes: list[Write]) -> list[Step]:
        if not step.commits:
            return self._entered + [step] * (step.action == "upload")
        sent, fills = _values_of(writes), (each for each in self._entered if each.action == "fill")
        return [each for each in fills if not mentions(sent, each.outcome.value or "")]

    def at_write(self, step: Step, write: Write) -> Plain:
        """Returns the entry for a write about to leave. Its next page is known only from a recipe, or if it is in a list."""
        effect, call, seen = self._effect(), self._call(), self._seen()
        if program := self._program():  # the choice that led into its block now stands
            later = range(program.committed_calls, len(program.calls))
            entered = (at for at in later if program.calls[at].function == "change")
            program.committed_calls = max(entered, default=program.committed_calls)
        leads_to = effect.url if effect else "" if call and call.params.get("row") else "*"
        url = "" if "*" in leads_to or self._unsent(step, [write]) else leads_to or step.started_on
        is_login = step.action == "log_in" or bool(seen and seen.login)
        is_aside = is_login or bool(step.signature and step.signature.in_banner)
        return {"is_aside": is_aside, "signs": self._signs(write), "bookmark": {"url": url} | self._after([write])}

    def after_step(self, step: Step, url: str) -> Plain:
        return {"url": "" if self._entered else url} | self._after(step.outcome.writes)

    def at_line(self, url: str) -> Plain | None:
        """Returns the checkpoint before a program's next line, which shows for certain what is left."""
        program = self._program()
        if not (program and program is self.executions[-1]):
            return None
        return {"url": "" if self._entered else url, "calls": len(program.calls) - 1}

    def program_state(self) -> Plain:
        """Returns the results of the program's calls, with which it can be fast-forwarded to any checkpoint."""
        if not (program := self._latest()):
            return {}
        state: Plain = {"answered": [(each.function, each.result, each.error) for each in program.calls]}
        if program.program.has_blocks:
            retraced = program.program.answered  # it may be interrupted again before it is through them
            state["answered"] += retraced[len(program.calls) :]
            state["for_good"] = max(program.committed_calls, len(retraced))
        if self.replayer and program.by == "recipe":
            state |= {"recipe": self.replayer.recipe.plain(), "values": self.replayer.values}
        return state

    def _latest(self) -> Execution | None:
        """Returns the user's program or that of the goal's own steps, or else the recipe's, which comes before them."""
        recipes = (each for each in reversed(self.executions) if each.by == "recipe")
        goals = (each for each in self.executions if each.by in ("program", "builtin"))
        first = next(goals, None)
        same = (each for each in reversed(self.executions) if first and each.program == first.program)
        return next(same, None) or next(recipes, None)

    def _program(self) -> Execution | None:
        """Returns that program while it is running."""
        latest = self._latest()
        is_replayed = latest and latest.by == "recipe" and self.replayer and self.replayer.verdict
        return latest if latest and not (latest.stop or is_replayed) else None

    def _call(self) -> Call | None:
        program = self._program()
        return program.calls[-1] if program and program.calls else None

    def _seen(self) -> Seen | None:
        program, call = self._program(), self._call()
        is_a_recipes = program and program.by == "recipe"
        return self.replayer.seen.get((call.line, call.column)) if is_a_recipes and call and self.replayer else None

    def _effect(self) -> Effect | None:
        call, seen = self._call(), self._seen()
        return seen.effect if seen and call and call.function != "do" else None

    def _after(self, writes: list[Write]) -> Plain:
        """Returns how to continue after these writes, or nothing if their call may have more to send."""
        if (program := self._program()) and program.calls:
            effect, call = self._effect(), program.calls[-1]
            if effect and effect.writes:
                is_over = all(any(is_among(write, [each]) for write in writes) for each in effect.writes)
            else:
                is_over = call.function in _ONE_GESTURE or (call.function == "fill_form" and not writes[-1].is_draft)
            return {"calls": len(program.calls)} if is_over else {}
        return {"model": True}

    def _signs(self, write: Write) -> list[Plain]:
        """Returns, for each recent page, the text that should appear on it or vanish from it if the write is kept."""
        typed = [each.outcome.value or "" for each in self._entered if each.action == "fill"]
        sent = [each for each in typed if len(each) >= _SHORTEST_SIGN and mentions(_values_of([write]), each)]
        new = [each for each in sent if not any(mentions(earlier, each) for earlier in self._sent)]
        signs = []
        for url, (title, text) in reversed(self._pages.items()):
            is_listed = self._destroys and all(mentions(text, each) for each in self._record)
            sign = {"gone": self._record} if is_listed else {"new": [it for it in new if not mentions(text, it)]}
            if any(sign.values()):
                signs.append({"url": url, "title": title, **sign})
        return signs


def _values_of(writes: list[Write]) -> str:
    return " ".join(value for each in writes for value in each.fields.values())


def shows(sign: Plain, page: Snapshot) -> bool:
    """Returns whether a freshly loaded page shows the sign that a write was kept."""
    if (page.url, page.http_status) != (sign["url"], 200) or standing_messages(page):
        return False
    text = shown_in(page.root)
    if "new" in sign:
        return 2 * sum(mentions(text, each) for each in sign["new"]) > len(sign["new"])
    goes_on = any(each.name in lexicon("page")["next_page"] or each.name.isdigit() for each in page.controls)
    return page.title == sign["title"] and not goes_on and not any(mentions(text, each) for each in sign["gone"])
