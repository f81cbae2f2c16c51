"""Taking one step of a recipe: finding its target, acting, and seeing its effect again."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from surefoot.actions.gestures.fields import holds_same
from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Conclusion, Status
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.results import main_records
from surefoot.navigators.protocol import Task
from surefoot.navigators.recipe import seeking
from surefoot.navigators.recipe.effects import shortfall
from surefoot.navigators.recipe.format import Act, Effect, Target
from surefoot.navigators.recipe.healing import as_recorded, has_likeness, has_record, renamed
from surefoot.navigators.recipe.healing_guard import HealingGuard
from surefoot.perception.signature import fields_sent_by, held_by, label

_SECONDS_FOR_A_LATE_EFFECT = 3
_WAITS = 3
_IN_WORDS = {
    "click": 'click "{name}"',
    "hover": 'hover over "{name}"',
    "download": 'download "{name}"',
    "fill": 'type "{text}" into "{name}"',
    "select": 'choose "{option}" in "{name}"',
    "upload": 'upload {file} to "{name}"',
    "check": '{tick} "{name}"',
}


class Halt(Exception):
    """Ends the replay."""

    def __init__(self, status: Status, reason: str, *, is_our_fault: bool = False) -> None:
        super().__init__(reason)
        self.conclusion = Conclusion(status, reason)
        self.is_our_fault = is_our_fault or status == "stuck"


@dataclass
class Replay:
    task: Task
    act: Act
    all_writes: Sequence[str]
    """Those of the whole recipe. A healed step may send no others."""
    healed: bool = False
    """Whether the recipe no longer says what it took."""
    steps: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._driver = self.task.driver
        self._strict = self.task.options.strict
        self._is_sure = True

    async def take(self) -> None:
        """Raises `Halt` unless the step has its effect, or rightly is left out."""
        first, target = len(self._driver.steps), self.act.target
        try:
            if not isinstance(target, Target):
                await self._as_written(target)
            elif element := await self._find(target):
                await self._on(element, target)
            elif not self.act.optional:
                await self._hand_to_the_crew(target)
        finally:
            self.steps = self._driver.steps[first:]

    async def _as_written(self, target: str | None) -> None:
        if self.act.action == "dialog" and not (await self._driver.look()).dialog and not self.act.optional:
            await seeking.wait_for_change(self._driver)
        outcome = await self._do(target)
        if not (self.act.optional and outcome.refusal == "not_found"):
            await self._see_effect(outcome)

    # Finding

    def _on_the_page(self, target: Target, page: Snapshot) -> Element | None:
        self._found_on = page
        if (element := as_recorded(target, page)) or self._strict or self.act.optional:
            return element
        element = renamed(target, page, writes=bool(self.act.effect and self.act.effect.writes), goal=self.task.goal)
        self.healed, self._is_sure = element is not None, element is None
        return element

    async def _find(self, target: Target) -> Element | None:
        driver = self._driver
        page = await driver.look()
        if page.dialog:
            raise Halt("stuck", f"a dialog that the recipe does not know is open: {page.dialog}")
        if (element := self._on_the_page(target, page)) or self.act.optional:
            return element
        await seeking.clear_the_way(driver, None)
        for _ in range(_WAITS):
            page = await driver.look()
            if element := self._on_the_page(target, page):
                return element
            if (target.record and len(main_records(page)) > 1) or not await seeking.wait_for_change(driver):
                break
        if not target.record or has_record(target, page):
            return self._on_the_page(target, await driver.look())
        return await self._further_on(target, page)

    async def _further_on(self, target: Target, page: Snapshot) -> Element | None:
        in_doubt, turned = has_likeness(target, page), 0
        async for page in seeking.further_pages(self._driver):
            if has_record(target, page):
                return self._on_the_page(target, page)
            in_doubt, turned = in_doubt or has_likeness(target, page), turned + 1
        if await seeking.wait_for_change(self._driver) and has_record(target, page := await self._driver.look()):
            return self._on_the_page(target, page)
        record = " | ".join(target.record)
        is_a_label = target.record == (target.name,) and target.name.replace(" ", "").isalpha()
        if in_doubt or is_a_label or turned == seeking.MOST_PAGES or not seeking.is_a_list(page):
            raise Halt("stuck", f'no record is exactly "{record}"')
        raise Halt("failed", f'The record "{record}" is not there.', is_our_fault=True)

    # Acting

    async def _on(self, element: Element, target: Target) -> None:
        if self._is_so_already(element):
            return
        element = await self._made_ready(element, target)
        if target.holds is not None and not holds_same(target.holds, element.value or ""):
            raise Halt("stuck", f'{target} holds "{element.value}", and the step was built on "{target.holds}"')
        if self.act.sends:
            self._check_the_form(element, await self._driver.look())
        healing_guard = HealingGuard(target, self.all_writes, self.task.goal)
        with contextlib.nullcontext() if self._is_sure else self._driver.guarded_by(healing_guard):
            outcome = await self._do(element)
            if outcome.refusal in ("covered", "stale") and not healing_guard.stopped:
                outcome = await self._again(target) or outcome
        if healing_guard.stopped:
            raise Halt("stuck", healing_guard.stopped)
        if not (outcome.ok and self._changed_nothing(element, outcome)):
            await self._see_effect(outcome, target)

    def _is_so_already(self, element: Element) -> bool:
        """A click that opens a section or presses a button in would undo that the second time."""
        state = self.act.effect.state if self.act.effect else None
        is_pressed = self.act.effect is not None and element.has("checked") and not element.is_toggle
        return self.act.action == "click" and (element.has(state) if state else is_pressed)

    def _changed_nothing(self, element: Element, outcome: Outcome) -> bool:
        """A field that saves itself has nothing to save if it held the value already."""
        if self.act.action == "check":
            return element.has("checked") == (outcome.value == "on")
        return self.act.action in ("fill", "select") and bool(element.value) and element.value == outcome.value

    async def _made_ready(self, element: Element, target: Target) -> Element:
        is_barred = element.has("covered") or self._found_on.behind_modal(element)
        if (is_barred and await seeking.clear_the_way(self._driver, element)) or (
            element.has("disabled") and await seeking.wait_for_change(self._driver)
        ):
            return self._on_the_page(target, await self._driver.look()) or element
        return element

    async def _again(self, target: Target) -> Outcome | None:
        """Only for a step that has sent nothing."""
        element = self._on_the_page(target, await self._driver.look())
        return await self._do(await self._made_ready(element, target)) if element else None

    def _check_the_form(self, button: Element, page: Snapshot) -> None:
        fields = fields_sent_by(button, page) if self.act.sends else []
        for name, wanted in self.act.sends.items():
            named = [each for each in fields if label(each.name) == label(name)]
            if isinstance(wanted, bool):
                is_right = all(held_by(each) == wanted for each in named)
            else:
                is_right = any(holds_same(wanted, each.value or "") for each in named or fields)
            if not is_right:
                raise Halt("stuck", f'"{name}" should be "{wanted}" before the form is sent, and is not')

    async def _do(self, target: Element | str | None) -> Outcome:
        act = self.act
        params: dict[str, Any] = act.params | {"target": target, "to": act.to, "intent": act.intent or None}
        if act.action == "extract" and act.params.get("form", "rows") == "rows":
            params.setdefault("schema", self.task.options.output_schema)
        if isinstance(act.to, Target):
            if not (destination := as_recorded(act.to, await self._driver.look())):
                raise Halt("stuck", f"{act.to} is not on the page")
            params["to"] = destination
        return await self._driver.do(act.action, **{name: each for name, each in params.items() if each is not None})

    # Checking

    async def _see_effect(self, outcome: Outcome, target: Target | None = None) -> None:
        self._judge(outcome)
        outcomes, effect = [outcome], self.act.effect or Effect()
        lenient = self._is_sure and not self._strict
        if not shortfall(effect, outcomes, lenient=False):
            return
        if shortfall(effect, outcomes, lenient=lenient) and not outcome.writes:
            outcomes += await self._late_effects(outcome, target)
        if missing := shortfall(effect, outcomes, lenient=lenient):
            raise Halt("stuck", f"{outcome.summary}, but {missing}")
        self.healed = self.healed or bool(effect.writes and shortfall(effect, outcomes, lenient=False))

    async def _late_effects(self, outcome: Outcome, target: Target | None) -> list[Outcome]:
        """The page may ask "are you sure?" where it did not before, be slow to react, or not have been listening yet."""
        driver, expected = self._driver, self.act.effect.writes if self.act.effect else ()
        if expected and not self._strict and (yes := seeking.new_confirmation(await driver.look())):
            self.healed = True
            healing_guard = HealingGuard(
                Target(role="button", name=yes.name if isinstance(yes, Element) else ""), expected, ""
            )
            with driver.guarded_by(healing_guard):
                later = [await (driver.do("click", target=yes) if isinstance(yes, Element) else driver.do("dialog"))]
            if healing_guard.stopped:
                raise Halt("stuck", healing_guard.stopped)
        else:
            later = [await driver.do("wait", seconds=_SECONDS_FOR_A_LATE_EFFECT)]
            if target and self._is_sure and outcome.no_effect and later[0].no_effect:
                later += filter(None, [await self._again(target)])
        for each in later:
            self._judge(each)
        return later

    def _judge(self, outcome: Outcome) -> None:
        """`failed` is for the site's own no, an option that it lacks, a guard's no, or a check that is false."""
        if outcome.refusal == "needs_human":
            raise Halt("needs_human", outcome.summary)
        if outcome.refusal == "absent":
            raise Halt("failed", f"Not done: {outcome.summary}.", is_our_fault=True)
        if outcome.refusal == "blocked":
            raise Halt("failed", f"Not done: {outcome.summary}.")
        if outcome.refusal:
            raise Halt("stuck", outcome.summary)
        if outcome.problem and self.act.action == "assert":
            raise Halt("failed", f"The check did not hold: {outcome.problem}.")
        complains = outcome.invalid or any(each.tone == "error" for each in outcome.messages)
        # A form that has come to want more than the recipe gives is no refusal of the goal.
        if outcome.problem and any('= ""' in each for each in outcome.invalid) and "" not in self.act.sends.values():
            raise Halt("stuck", f"the form says: {outcome.problem}")
        if outcome.problem and (outcome.writes or (complains and (self.act.sends or self.act.login))):
            raise Halt("failed", f'The site refused: "{outcome.problem}"')
        if outcome.problem:
            raise Halt("stuck", f"{outcome.summary}, but {outcome.problem}")

    # Handing over

    async def _hand_to_the_crew(self, target: Target) -> None:
        act, missing = self.act, f"{target} is not on the page"
        if self._strict or not target.name or act.action not in _IN_WORDS:
            raise Halt("stuck", missing)
        page = await self._driver.look()
        self._check_the_form(page.root, page)
        tick = "tick" if act.params.get("on", True) else "untick"
        words = _IN_WORDS[act.action].format_map({"file": "the file", **act.params, "name": target.name, "tick": tick})
        words += "".join(f' in the row of "{each}"' for each in target.record[:1] if each != target.name)
        words += f' under "{target.section}"' if target.section else ""
        first, healing_guard = (
            len(self._driver.steps),
            HealingGuard(target, act.effect.writes if act.effect else (), self.task.goal),
        )
        with self._driver.guarded_by(healing_guard):
            conclusion = await self.task.delegate(words)
        outcomes = [each.outcome for each in self._driver.steps[first:]]
        if conclusion.status != "done" and not healing_guard.stopped and any(each.writes for each in outcomes):
            raise Halt(conclusion.status, conclusion.reason)
        if conclusion.status != "done" or healing_guard.stopped or not outcomes:
            raise Halt("stuck", f"{missing}, and {healing_guard.stopped or 'nothing else answers to it'}")
        if lacking := shortfall(act.effect or Effect(), outcomes, lenient=False):
            raise Halt("stuck", f"{missing}; what was tried in its place fell short: {lacking}")
        self.healed = True
