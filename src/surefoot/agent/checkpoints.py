"""Works out what the journal stores with each write, so that an interrupted run can be resumed.

A checkpoint, stored as `bookmark`, says where the run would go on: a `url`, with either the number of its program's
finished `calls` or, if no program is running, `model`. An empty `url` means that no page can be reopened, as when typed
values would be lost. It is guessed as the write leaves, and improved when the step ends and at the program's next line.

A sign is text that would show that a write with no response was kept: a typed value that is `new` on a recent page, or
a deleted record that is `gone` from it. An `Execution` is one run of a program. In a replay, `Seen` is what the recipe
recorded about a call, and its `Effect` has the URL and the writes that the call led to, with * for parts that vary.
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
    def __init__(self) -> None:
        self.replayer: Replayer | None = None
        self.executions: Sequence[Execution] = ()
        self._pages: dict[str, tuple[str, str]] = {}
        """These are the title and text of the latest pages, by URL."""
        self._entered: list[Step] = []
        """These steps set values on this page that have not been sent. A resumed run would not have them."""
        self._sent: set[str] = set()
        self._record: tuple[str, ...] = ()
        """This is the key of the last row that a step has touched since the last write."""
        self._deletes_record = False

    def needs_page(self, step: Step) -> bool:
        return step.started_on not in self._pages

    def see(self, page: Snapshot) -> None:
        self._pages = dict([*self._pages.items(), (page.url, (page.title, shown_in(page.root)))][-_MOST_PAGES:])

    def note_start(self, step: Step) -> None:
        if step.signature:
            self._record = step.signature.key or self._record
            self._deletes_record |= step.commits and lexicon("page")["destructive"].begins(step.signature.name)

    def note_end(self, step: Step) -> None:
        if any(each.fate != "refused" for each in step.outcome.writes):
            self._sent.add(_values_of(step.outcome.writes))
            self._entered = self._unsent(step, step.outcome.writes)
            self._record, self._deletes_record = (), False
        elif step.action in _SETS_A_FIELD and step.outcome.ok:
            self._entered += step.children if step.action == "fill_form" else [step]
        if step.outcome.navigated:
            self._entered = []

    def _unsent(self, step: Step, writes: list[Write]) -> list[Step]:
        if not step.commits:  # an autosave or an upload leaves the form itself still to be sent
            return [*self._entered, step] if step.action == "upload" else list(self._entered)
        sent, fills = _values_of(writes), (each for each in self._entered if each.action == "fill")
        return [each for each in fills if not mentions(sent, each.outcome.value or "")]

    def at_write(self, step: Step, write: Write) -> Plain:
        """Returns the entry for a write that is about to leave. A login or a cookie banner is aside from the chore."""
        if program := self._running_program():  # a resume must keep the calls that led into this write's block
            later = range(program.committed_calls, len(program.calls))
            entered = (at for at in later if program.calls[at].function == "change")
            program.committed_calls = max(entered, default=program.committed_calls)
        url, seen = "" if self._unsent(step, [write]) else self._expected_url(step), self._recorded_call()
        is_login = step.action == "log_in" or bool(seen and seen.login)
        is_aside = is_login or bool(step.signature and step.signature.in_banner)
        return {"is_aside": is_aside, "signs": self._signs(write), "bookmark": {"url": url} | self._after([write])}

    def _expected_url(self, step: Step) -> str:
        """Returns where the step will lead, if a recipe has recorded that with no wildcard, or it acts on a list's row."""
        if effect := self._recorded_effect():
            return "" if "*" in effect.url else effect.url or step.started_on
        call = self._call()
        return step.started_on if call and call.params.get("row") else ""

    def after_step(self, step: Step, url: str) -> Plain:
        return {"url": "" if self._entered else url} | self._after(step.outcome.writes)

    def at_line(self, url: str) -> Plain | None:
        """Returns the checkpoint before a program's next line, which shows for certain what is left."""
        program = self._running_program()
        if not (program and program is self.executions[-1]):
            return None
        return {"url": "" if self._entered else url, "calls": len(program.calls) - 1}

    def program_state(self) -> Plain:
        """Returns the results of the program's calls (`answered`), with which a resume can fast-forward it.

        A program with blocks resumes from the start page, and is given only the first `for_good` of them.
        """
        if not (program := self._main_program()):
            return {}
        state: Plain = {"answered": [(each.function, each.result, each.error) for each in program.calls]}
        if program.program.has_blocks:
            retraced = program.program.answered  # an earlier run's calls, which this resume may not have reached yet
            state["answered"] += retraced[len(program.calls) :]
            state["for_good"] = max(program.committed_calls, len(retraced))
        if self.replayer and program.by == "recipe":
            state |= {"recipe": self.replayer.recipe.plain(), "values": self.replayer.values}
        return state

    def _main_program(self) -> Execution | None:
        """Returns the latest run of the user's program or of the goal's plain steps, or else that of the recipe."""
        recipes = (each for each in reversed(self.executions) if each.by == "recipe")
        goals = (each for each in self.executions if each.by in ("program", "builtin"))
        first = next(goals, None)
        same = (each for each in reversed(self.executions) if first and each.program == first.program)
        return next(same, None) or next(recipes, None)

    def _running_program(self) -> Execution | None:
        latest = self._main_program()
        replay_has_ended = latest and latest.by == "recipe" and self.replayer and self.replayer.verdict
        return latest if latest and not (latest.stop or replay_has_ended) else None

    def _call(self) -> Call | None:
        program = self._running_program()
        return program.calls[-1] if program and program.calls else None

    def _recorded_call(self) -> Seen | None:
        program, call = self._running_program(), self._call()
        is_a_recipes = program and program.by == "recipe"
        return self.replayer.seen.get((call.line, call.column)) if is_a_recipes and call and self.replayer else None

    def _recorded_effect(self) -> Effect | None:
        call, seen = self._call(), self._recorded_call()
        return seen.effect if seen and call and call.function != "do" else None

    def _after(self, writes: list[Write]) -> Plain:
        """Returns how to continue after these writes, or nothing if their call may have more to send."""
        if (program := self._running_program()) and program.calls:
            effect, call = self._recorded_effect(), program.calls[-1]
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
            is_listed = self._deletes_record and all(mentions(text, each) for each in self._record)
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
        return sum(mentions(text, each) for each in sign["new"]) > len(sign["new"]) / 2
    is_paged = any(each.name in lexicon("page")["next_page"] or each.name.isdigit() for each in page.controls)
    return page.title == sign["title"] and not is_paged and not any(mentions(text, each) for each in sign["gone"])
