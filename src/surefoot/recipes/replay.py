"""Replays one call of a recipe against `Seen`, the recording of its target and its effect.

It finds the target: as recorded, renamed, late to load, in a closed menu or further down a list. Failing that, it makes
the call by its words. It then requires the recorded effect, such as a write (a request that changes data). A record is a
row or card. A call is healed if a changed site made it run differently, which `strict` forbids. A guard then refuses
whatever the recording did not do.

In `Seen`, an `optional` call is skipped if its target is absent, `submit` is the button that sent a form, and `sends`
has the values that the form must hold first. A target's `holds` is the old value on which a field's new one was built.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from surefoot.actions.driver import Driver
from surefoot.actions.gestures.values import holds_same
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion, Status
from surefoot.core.snapshot import Element, NativeDialog, Snapshot
from surefoot.extraction.choose import lists_of
from surefoot.grounding.results import main_records
from surefoot.perception.page_state import is_loading
from surefoot.programs.execution import Call
from surefoot.programs.functions import Function
from surefoot.programs.navigator import Task
from surefoot.programs.statuses import status_of
from surefoot.programs.steps import take_step
from surefoot.recipes.effects import is_the_learned_message, missing_effect
from surefoot.recipes.format import Effect, Seen, Target
from surefoot.recipes.healing import as_recorded, has_moved, has_record, has_similar_record, renamed, shows_a_list
from surefoot.recipes.replay_guards import HealingGuard, StateGuard, SubmitGuard, fault_in_the_form
from surefoot.skills.covers import uncover
from surefoot.skills.dialogs import confirm, covering_element, pending_question
from surefoot.skills.hidden_targets import reveal_target
from surefoot.skills.walker import ListWalker

_SECONDS_FOR_A_LATE_EFFECT = 3
_SECONDS_WHILE_LOADING = 5
_SECONDS_FOR_A_CHANGE = 2
_WAITS = 3
_START_OF_A_MESSAGE = 150
_SETTERS = ("fill", "select", "check", "choose_option")


class Halt(Exception):
    """Ends the replay with a status and a reason. `is_our_fault` means that the recipe may no longer fit the site."""

    def __init__(self, status: Status, reason: str, *, is_our_fault: bool = False) -> None:
        super().__init__(reason)
        self.conclusion = Conclusion(status, reason)
        self.is_our_fault = is_our_fault or status == "stuck"


async def wait_for_change(driver: Driver) -> bool:
    loading = is_loading(await driver.look()) or driver.window.traffic.in_flight
    return await driver.wait_for_change(_SECONDS_WHILE_LOADING if loading else _SECONDS_FOR_A_CHANGE)


@dataclass
class Replay:
    task: Task
    function: Function
    call: Call
    seen: Seen
    all_writes: Sequence[str]
    """These are the writes recorded for the whole recipe. A healed step may send no others."""
    healed: bool = False
    """This is True if the call was made differently from the recording, so that the recipe needs updating."""

    def __post_init__(self) -> None:
        self._driver, self._action = self.task.driver, self.call.function
        self._strict = self.task.options.strict
        self._effect = self.seen.effect or Effect()
        self._is_exact_match = True
        """This is False once the target has been found renamed or moved."""

    async def take(self) -> Outcome:
        """Makes the call. Raises `Halt` unless it has its recorded effect or can safely be skipped."""
        if self.seen.submit:
            return await self._submit_form(self.seen.submit)
        target, row = self.seen.target, self.call.params.get("row")
        if not target:
            return await self._verify_effect(await self._call_as_written())
        if row and not target.record:  # The program works out the record, so the recording is only a fallback.
            outcome = await self._call_as_written()
            if outcome.refusal != "not_found" or self._strict:
                return await self._verify_effect(outcome)
            target = target.model_copy(update={"record": tuple(_cells_of(row).values())})
        if isinstance(row, dict):
            target = target.model_copy(update={"record_by_column": _cells_of(row)})
        if element := await self._find(target):
            return await self._act_on(element, target)
        return self._skipped("its target is absent") if self.seen.optional else await self._heal(target)

    def _skipped(self, why: str) -> Outcome:
        return Outcome(self._action, f"left out, since {why}")

    async def _call_as_written(self) -> Outcome:
        if self._action == "dialog" and not (await self._driver.look()).dialog and not self.seen.optional:
            await wait_for_change(self._driver)
        with self._driver.guarded_by(guard := StateGuard(self._effect.state)):
            outcome = await self._do()
        if guard.is_already_in_state or (self.seen.optional and outcome.refusal == "not_found"):
            self._effect = Effect()
            return self._skipped("it is so already" if guard.is_already_in_state else "its target is absent")
        return outcome

    async def _submit_form(self, button: Target) -> Outcome:
        """Replays a call that submits a form. The call finds its own button, and is only given the button's current name."""
        call, goal = self.call, self.task.goal
        if call.params.get("submit") and not self._strict:
            page = await self._driver.look()
            found = as_recorded(button, page) or renamed(button, page, writes=True, goal=goal)
            if found and found.name != button.name:
                call = replace(call, params=call.params | {"submit": found.name})
        with self._driver.guarded_by(guard := SubmitGuard(self.seen, self.all_writes, goal, may_heal=not self._strict)):
            outcome = await take_step(self._driver, self.function, call)
        if guard.stopped:
            raise Halt("stuck", guard.stopped)
        self.healed, self._is_exact_match = not guard.is_exact_match, guard.is_exact_match
        return await self._verify_effect(outcome)

    def _match_target(self, target: Target, page: Snapshot) -> Element | None:
        """Returns the target as recorded or else renamed, and notes which of the two it was."""
        if (element := as_recorded(target, page)) or self._strict or self.seen.optional:
            self._is_exact_match = not (element and has_moved(element, target))
            return element
        element = renamed(target, page, writes=bool(self._effect.writes), goal=self.task.goal)
        self.healed, self._is_exact_match = element is not None, element is None
        return element

    async def _find(self, target: Target) -> Element | None:
        driver = self._driver
        page = await driver.look()
        if page.dialog:
            raise Halt("stuck", f"a dialog that the recipe does not know is open: {page.dialog}")
        if (element := self._match_target(target, page)) or self.seen.optional:
            return element
        if covering_element(page) is not page.modal:  # a dialog may be the recipe's own
            await uncover(driver)
        for _ in range(_WAITS):
            page = await driver.look()
            if element := self._match_target(target, page):
                return element
            has_list_loaded = target.record and len(main_records(page)) > 1
            if has_list_loaded or not await wait_for_change(driver):
                break
        if not target.record and target.name and self.function.action:
            await reveal_target(driver, target.name, self.function.action.wants)
        if not target.record or has_record(target, page):
            return self._match_target(target, await driver.look())
        return await self._search_list(target, page)

    async def _search_list(self, target: Target, page: Snapshot) -> Element | None:
        """Searches the rest of a paged or scrolling list for the target's record. Raises `Halt` if it is not found."""
        driver, in_doubt = self._driver, has_similar_record(target, page)
        for table in lists_of(page.modal or page.root)[:1]:
            walker = ListWalker(driver, table)
            async for _ in walker.parts():
                if has_record(target, page := await driver.look()):
                    return self._match_target(target, page)
                in_doubt |= has_similar_record(target, page)
            in_doubt |= bool(walker.short)  # a part of the list was not reached
        if await wait_for_change(driver) and has_record(target, page := await driver.look()):
            return self._match_target(target, page)
        record = " | ".join(target.record)
        # `failed` says that the record is gone, which must be certain. A lone name in words may be a renamed control.
        is_a_label = target.record == (target.name,) and target.name.replace(" ", "").isalpha()
        if in_doubt or is_a_label or not shows_a_list(page):
            raise Halt("stuck", f'no record is exactly "{record}"')
        raise Halt("failed", f'The record "{record}" is not there.', is_our_fault=True)

    async def _act_on(self, element: Element, target: Target) -> Outcome:
        if self._is_already_in_state(element):
            return self._skipped("it is so already")
        if target.holds is not None and not holds_same(target.holds, element.value or ""):
            raise Halt("stuck", f'{target} holds "{element.value}", and the step was built on "{target.holds}"')
        if self.seen.sends:
            self._check_the_form(element, await self._driver.look())
        guard = HealingGuard(target, self.all_writes, self.task.goal, self._effect.url)
        with contextlib.nullcontext() if self._is_exact_match else self._driver.guarded_by(guard):
            outcome = await self._do(element)
            if outcome.refusal == "stale" and not guard.stopped:  # closing a banner may have loaded the page again
                outcome = await self._retry(target) or outcome
        if guard.stopped:
            raise Halt("stuck", guard.stopped)
        return await self._verify_effect(outcome, target)

    def _is_already_in_state(self, element: Element) -> bool:
        """Returns True if the element is already in the state that the click produced, which a second click would undo."""
        if self._action != "click" or not self.seen.effect:
            return False
        state = self._effect.state
        return StateGuard.has(element, state) if state else element.has("checked") and not element.is_toggle

    async def _retry(self, target: Target) -> Outcome | None:
        """Finds the target again and repeats the action. This is safe only for a step that has sent nothing.

        After an exact match no `HealingGuard` is in place, so only another exact match will do.
        """
        page = await self._driver.look()
        element = as_recorded(target, page) if self._is_exact_match else self._match_target(target, page)
        if not element or (self._is_exact_match and has_moved(element, target)):
            return None
        return await self._do(element)

    def _check_the_form(self, button: Element, page: Snapshot) -> None:
        if fault := fault_in_the_form(self.seen.sends, button, page, self._driver):
            raise Halt("stuck", fault)

    async def _do(self, element: Element | None = None) -> Outcome:
        params, refs = self.call.params | {"intent": self.seen.intent or None}, self._driver.snapshotter.refs
        if element:
            params |= {"target": refs.of(element), "row": None}
        if self.seen.to:
            if not (destination := as_recorded(self.seen.to, await self._driver.look())):
                raise Halt("stuck", f"{self.seen.to} is not on the page")
            params["to"] = refs.of(destination)
        return await take_step(self._driver, self.function, replace(self.call, params=params))

    async def _verify_effect(self, outcome: Outcome, target: Target | None = None) -> Outcome:
        self._halt_on_failure(outcome)
        outcomes, effect = [outcome], self._effect
        for message in (each.text for each in outcome.messages if is_the_learned_message(effect, each.text)):
            self._driver.ledger.expected(message[:_START_OF_A_MESSAGE], outcome.writes)
        # A control that is certainly the recorded one may have its effect at a new address, which counts as healing.
        lenient = self._is_exact_match and not self._strict
        if not missing_effect(effect, outcomes, lenient=False) or self._changed_nothing(outcome):
            return outcome
        if missing_effect(effect, outcomes, lenient=lenient) and not outcome.writes:
            outcomes += await self._late_effects(outcome, target)
        if missing := missing_effect(effect, outcomes, lenient=lenient):
            raise Halt("stuck", f"{outcome.summary}, but {missing}")
        self.healed = self.healed or bool(effect.writes and missing_effect(effect, outcomes, lenient=False))
        return outcome

    def _changed_nothing(self, outcome: Outcome) -> bool:
        """Returns True if the field already held the value, in which case an autosaving field sends no write."""
        if self._action not in _SETTERS:
            return False
        before = self._driver.steps[-1].signature if self._driver.steps else None  # the field as the step found it
        if not before:
            return not (outcome.change or outcome.requests)
        if outcome.value in ("on", "off") and not before.held:
            return ("checked" in before.states) == (outcome.value == "on")
        return bool(before.held) and before.held == outcome.value

    async def _late_effects(self, outcome: Outcome, target: Target | None) -> list[Outcome]:
        """Recovers a missing effect: confirms a new "are you sure?", waits for a slow page, or retries a harmless step."""
        driver, expected = self._driver, self._effect.writes
        yes = await pending_question(driver) if expected and not self._strict else None
        if yes and (yes.kind == "confirm" if isinstance(yes, NativeDialog) else (await driver.look()).modal):
            self.healed = True
            guard = HealingGuard(Target(role="button", name=yes.name if isinstance(yes, Element) else ""), expected, "")
            with driver.guarded_by(guard):
                later = [await driver.do(confirm)]
            if guard.stopped:
                raise Halt("stuck", guard.stopped)
        else:
            later = [await driver.do("wait", seconds=_SECONDS_FOR_A_LATE_EFFECT)]
            is_harmless = not (expected or driver.steps[-2].commits)  # the step before the wait: never press Save twice
            if target and self._is_exact_match and is_harmless and outcome.no_effect and later[0].no_effect:
                later += filter(None, [await self._retry(target)])
        for each in later:
            self._halt_on_failure(each)
        return later

    def _halt_on_failure(self, outcome: Outcome) -> None:
        if outcome.ok:
            return
        status, why = status_of(outcome, self._driver.steps), outcome.problem or outcome.summary
        if outcome.problem and outcome.action == "assert":
            why = f"The check did not hold: {why}"
        elif outcome.problem and outcome.action != "log_in":
            why = f'The site refused: "{why}"' if status == "failed" else f"{outcome.summary}, but {why}"
        raise Halt(status, why, is_our_fault=outcome.refusal == "absent")

    async def _heal(self, target: Target) -> Outcome:
        """Makes the call by its arguments when the recorded target is gone, and requires the recorded effect."""
        driver, missing = self._driver, f"{target} is not on the page"
        if self._strict or not target.name:
            raise Halt("stuck", missing)
        page = await driver.look()
        self._check_the_form(page.root, page)
        row = self.call.params.get("row") or next((each for each in target.record if each != target.name), None)
        params = self.call.params | ({"row": row} if row else {})
        first, guard = len(driver.steps), HealingGuard(target, self._effect.writes, self.task.goal, self._effect.url)
        with driver.guarded_by(guard):
            outcome = await take_step(driver, self.function, replace(self.call, params=params))
        outcomes = [each.outcome for each in driver.steps[first:]]
        if not (outcome.ok or guard.stopped) and any(each.writes for each in outcomes):
            raise Halt(status_of(outcome, driver.steps), outcome.problem or outcome.summary)
        if not outcome.ok or guard.stopped:
            raise Halt("stuck", f"{missing}, and {guard.stopped or 'nothing else answers to it'}")
        if lacking := missing_effect(self._effect, outcomes, lenient=False):
            raise Halt("stuck", f"{missing}; what was tried in its place fell short: {lacking}")
        self.healed = True
        return outcome


def _cells_of(row: object) -> dict[str, str]:
    """Returns the cells of a `row=` argument that can be found as text, which its link and its tick boxes cannot."""
    cells = row if isinstance(row, dict) else {"": row}
    return {name: str(each) for name, each in cells.items() if name != "url" and each not in ("", "true", "false")}
