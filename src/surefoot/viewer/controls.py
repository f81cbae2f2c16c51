"""Carries out the commands of the live page's buttons, and holds the question that the run is waiting to have answered.

The live page shows a run as it goes. The run's `steering` holds it before its `next` step when it is paused, and a person
may then edit that step's values, or the data that was last read. After a `takeover` the person is "driving": their
clicks and keys are passed on to the browser. `paused` and `by_hand` mean that a pause or a takeover has been asked for,
and `holding` that the run has come to rest.
"""

from __future__ import annotations

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from surefoot.agent.corrections import NOT_VALUES
from surefoot.agent.run import Run
from surefoot.agent.steering import STOPPED
from surefoot.browser.remote import Remote, RemoteInput
from surefoot.core.approval import Approval, Decision
from surefoot.core.errors import LimitReached, Refused, UsageError
from surefoot.core.options import explain
from surefoot.core.snapshot import Element, Point, Snapshot
from surefoot.grounding.rank import ground
from surefoot.perception.challenges import challenge
from surefoot.perception.context import described
from surefoot.perception.refs import REF


class _Row(BaseModel, coerce_numbers_to_str=True, extra="forbid"):
    cells: dict[str, str]
    url: str = ""


@dataclass
class Question:
    """Holds a request for approval, or the text of a request that a person act in the browser."""

    number: int
    about: Approval | str
    answer: asyncio.Future[Decision] = field(default_factory=asyncio.Future)


class Controls:
    def __init__(self, run: Run) -> None:
        self._driver, self._steering = run.driver, run.steering
        self.remote = Remote(run.driver.window)
        self.question: Question | None = None
        self._asked = 0

    def command(self, name: str) -> Any:
        """Returns the method that the page may call by this name, if there is one."""
        if name in ("pause", "step", "resume", "take_over", "hand_back", "instruct"):
            return getattr(self._steering, name)
        is_own = name in ("stop", "answer", "note", "value", "data", "dialog", "back", "input")
        return getattr(self, name) if is_own else None

    @property
    def mode(self) -> str:
        if self._steering.stopped:
            return "stopping"
        if self._driver.with_a_person:
            return "driving"
        if self.question:
            return "asking"
        if self._steering.holding and not self._steering.takeover:
            return "paused"
        return "pausing" if self._steering.paused or self._steering.by_hand else "running"

    async def ask(self, about: Approval | str) -> Decision:
        self._asked += 1
        self.question = Question(self._asked, about)
        try:
            answer = not self._steering.stopped and await self.question.answer
        finally:
            self.question = None
        if self._steering.stopped:  # Stop answers False, which must not be taken for a refusal
            raise LimitReached(STOPPED)
        return answer

    @property
    def last_read(self) -> tuple[int, Any]:
        """Returns the number of the last step that read something, and its data."""
        step = self._steering.last_read
        return (self._driver.steps.index(step) + 1, step.outcome.data) if step else (0, None)

    @property
    def can_change_data(self) -> bool:
        """Returns whether the data is plain JSON that has not yet reached its program."""
        _, data = self.last_read
        return self.mode == "paused" and self._steering.holds_data and to_jsonable_python(data, fallback=str) == data

    async def next_step(self) -> tuple[str, dict[str, str]] | None:
        """Returns the paused step in words, and those of its values that may be shown and changed."""
        if self.mode != "paused" or not self._steering.next:
            return None
        step, params = self._steering.next
        page, target = await self._driver.look(), str(params.get("target") or "")
        values = {
            name: self._driver.secrets.redact(str(value))
            for name, value in _values_in(params).items()
            if isinstance(value, str | int | float) and name not in NOT_VALUES and not isinstance(value, bool)
            if not self._may_be_a_password(name if "fields" in params else target or name, page)
        }
        words = [step.action.replace("_", " "), self._in_words(target, page)]
        for name, joint in (("to", "to"), ("submit", "and click")):
            if params.get(name):
                words.append(f"{joint} {self._in_words(str(params[name]), page)}")
        return " ".join(filter(None, words)), values

    def _element(self, target: str, page: Snapshot) -> Element | None:
        try:
            return self._driver.snapshotter.refs.resolve(target, page) if REF.fullmatch(target) else None
        except Refused:
            return None

    def _in_words(self, target: str, page: Snapshot) -> str:
        if element := self._element(target, page):
            return described(element)
        if REF.fullmatch(target):
            return "a control that has gone"
        return f'"{target}"' if target else ""

    def _may_be_a_password(self, target: str, page: Snapshot) -> bool:
        if target == "password":
            return True
        if not any(each.is_password for each in page.fields):
            return False
        matches = (each.element for each in ground(target, page, "field"))
        field = self._element(target, page) or next(matches, None)
        return not field or field.is_password

    # Commands

    async def stop(self) -> None:
        self._steering.stop()
        if self.question and not self.question.answer.done():
            self.question.answer.set_result(False)

    async def answer(self, number: int, yes: bool, keep: set[int] | None = None) -> None:
        """Answers a question. Its number keeps a double click from answering the next. `keep` lists the approved entries."""
        question = self.question
        if not question or question.number != number or question.answer.done():
            raise UsageError("That has been answered already.")
        if yes and isinstance(question.about, str) and (found := challenge(await self._driver.look())):
            raise UsageError(f"The page still asks for {found.kind}.")
        plan = question.about.changes if isinstance(question.about, Approval) else ()
        kept = [each for at, each in enumerate(plan, 1) if keep is None or at in keep]
        question.answer.set_result(kept if yes and plan else yes)

    async def note(self, text: str, was: str = "") -> None:
        """Adds a note, changes one, or with no text removes it."""
        notes, text = self._driver.notes, self._driver.secrets.redact(text.strip())
        if was and was not in notes:
            raise UsageError("That note has gone.")
        if was and text:
            notes[notes.index(was)] = text
        elif was:
            notes.remove(was)
        elif text:
            notes.append(text)
        self._steering.said.append(f"I have changed your notes: {text or 'one is removed'}")

    async def value(self, name: str, text: str) -> None:
        held = await self.next_step()
        if not (held and self._steering.next and name in held[1]):
            raise UsageError("That step is no longer waiting.")
        await self._steering.change(_values_in(self._steering.next[1]), name, text)

    async def data(self, number: int, text: str) -> None:
        """Replaces the data that a step has read. `number` is that of the step whose data the person has seen."""
        if not (self.can_change_data and number == self.last_read[0] and (step := self._steering.last_read)):
            raise UsageError("The run has gone on with that data, so it can no longer be changed.")
        try:
            data: Any = text if isinstance(step.outcome.data, str) else json.loads(text)
            if step.action == "rows":
                data = [each.model_dump() for each in TypeAdapter(list[_Row]).validate_python(data)]
        except ValidationError as error:
            raise UsageError(f"Those are not rows like the ones that were read: {explain(error)}") from None
        except ValueError as error:
            raise UsageError(f"That is not JSON: {error}") from None
        step.outcome.data = self._driver.secrets.redact_data(data)
        await self._steering.report_change(f"A person changed the data of: {step.outcome.summary}")

    async def dialog(self, accept: bool, text: str | None = None) -> None:
        self._must_be_driving()
        await self._driver.window.tab.answer_dialog(accept, text)

    async def back(self) -> None:
        self._must_be_driving()
        await self._aim(None)
        self._driver.pressed_by_hand = None
        if not await self._driver.window.tab.travel(-1):
            raise UsageError("There is no page to go back to.")

    async def input(self, given: RemoteInput) -> None:
        self._must_be_driving()
        if given.kind == "down":
            await self._aim(self.remote.point_of(given))
        elif (given.kind, given.text) in (("key", "Enter"), ("text", " ")):
            await self._aim(None)
        await self.remote.work(given)

    async def _aim(self, at: Point | None) -> None:
        """Notes the control that a click at this point, or a key, will press, to attribute requests to it."""
        if self._steering.takeover:
            await self._steering.takeover.aim(at)

    def _must_be_driving(self) -> None:
        if self.mode != "driving":
            raise UsageError("Take over first.")


def _values_in(params: dict[str, Any]) -> dict[str, Any]:
    """Returns a step's editable values, which for a form are its fields."""
    fields = params.get("fields")
    return fields if isinstance(fields, dict) else params
