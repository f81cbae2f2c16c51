"""Runs the programs that a model sends to its two tools, each from the right state of the browser.

A `look` explores and cannot write. An `exec` is an attempt at the whole chore, and a reviewing model must approve it
before it writes. A corrected attempt must repeat no write. So it either goes on in place, with the results of the calls
that were already made, or restarts from the start page, where guards skip the changes that were made.

A guard is the `if` that decides whether a `change` block is reached, and a heading is the source of the block's label.
The draft is the program in progress, which may be kept as a recipe (`is_wanted`) or may repair one (`mends`).
An `Intent` is the record of one change. It `is_provable` if it is a block without `prove=False`, whose guard can tell
that it was made. The gate lets writes through or holds them back, and `ledger.intents` lists the run's changes.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from surefoot.browser.rewinding import Saved, rewind
from surefoot.core.errors import Refused, UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion
from surefoot.models.client import LanguageModel
from surefoot.models.untrusted import fenced
from surefoot.perception.refs import REF
from surefoot.planners.model.inputs import split_inputs
from surefoot.planners.model.interpreter import AttemptRunner, ModelInterpreter
from surefoot.planners.model.reviewer import Reviewer
from surefoot.programs import structure
from surefoot.programs.drafts import CallCache, Diverged, has_stray_steps, untried_blocks
from surefoot.programs.execution import Execution
from surefoot.programs.navigator import Task
from surefoot.programs.source import Program
from surefoot.safety.intents import Intent


@dataclass
class Attempt:
    execution: Execution | None = None
    steps: list[Step] = field(default_factory=list)
    """These steps were really taken, and not reused from the previous attempt."""
    conclusion: Conclusion | None = None
    """It is None if the program stopped and the model may correct it."""
    objection: str = ""
    """It says why the program is sent back to the model."""


class Attempts:
    def __init__(
        self, task: Task, model: LanguageModel, look_interpreter: ModelInterpreter, reviewer: Reviewer
    ) -> None:
        assert task.draft
        self._task, self._draft, self._driver = task, task.draft, task.driver
        self._model, self._look_interpreter, self._reviewer = model, look_interpreter, reviewer
        self._sent_back: set[str] = set()
        self._has_moved = bool(self._driver.steps) and not task.draft.execution
        """This is true if steps that are in no attempt, such as a look's, may have changed the page."""
        self._steps_before = self._driver.budget.steps
        self._last_change: Saved | None = None
        self._objection = ""
        self._made_before: list[str] = []

    @contextlib.contextmanager
    def guarding(self) -> Iterator[None]:
        """Holds back every write outside an attempt's blocks, even one that the page sends while the model thinks."""
        gate = self._driver.gate
        before = gate.only_reads, gate.needs_blocks
        unsubscribe = self._driver.events.subscribe(self._save_after_block)
        self._is_read_only = gate.only_reads
        mends_a_recipe_without_blocks = self._draft.mends and not self._draft.mends.has_blocks
        self._needs_blocks = gate.needs_blocks or not mends_a_recipe_without_blocks
        gate.only_reads = gate.needs_blocks = True
        try:
            yield
        finally:
            unsubscribe()
            gate.only_reads, gate.needs_blocks = before

    async def _save_after_block(self, event: Event) -> None:
        """Saves the browser's storage after each block, so that a restart can begin from it."""
        if event.kind == "change" and not self._driver.block:
            self._last_change = await Saved.of(self._driver.window, whole=False)
            self._driver.gate.has_held_back = False

    @property
    def made(self) -> list[Intent]:
        """Returns the changes that this goal's programs have begun, and that the site may have accepted."""
        return [each for each in self._driver.ledger.intents[self._draft.first_intent :] if each.may_have_changed]

    async def look(self, code: str) -> Attempt:
        program, driver = Program(code), self._driver
        if program.has_blocks:
            raise UsageError("look cannot change anything: give the whole chore to exec")
        first, held, remembered = len(driver.steps), len(driver.gate.held), len(driver.to_remember)
        with driver.only_looking():
            execution = await self._look_interpreter.run(program)
        del driver.gate.held[held:], driver.to_remember[remembered:]
        self._has_moved |= any(each.action not in ("read", "exists") for each in driver.steps[first:])
        return Attempt(execution, driver.steps[first:])

    async def exec(self, code: str) -> Attempt:
        draft, made = self._draft, self.made
        program, named = split_inputs(code, draft.template, draft.given)
        await self._look_interpreter.check(program, {**draft.given, **named}, draft.functions)
        self._check_program(program, made)
        earlier, previous = draft.execution, draft.program
        draft.code, draft.named, draft.program = code, named, program
        draft.is_approved, draft.why_not_kept, self._objection = False, "", ""
        can_restart = self._can_restart(program, made)
        if earlier and self._goes_on_in_place(made, can_restart=can_restart):
            with contextlib.suppress(Diverged):  # its calls differ from the earlier ones, so it has to restart
                return await self._run(program, CallCache(earlier, must_repeat_all=can_restart))
        if self._restart_may_repeat(made):
            draft.program = previous
            raise UsageError("a change has been made, so every call up to the last write must be as it was")
        if draft.start:
            await self._restart(draft.start, has_written=bool(made))
        if made and earlier:  # finished blocks are `spent`, so a rewritten guard cannot run them on other records
            self._task.blocks.spent = structure.finished_blocks(
                program.tree, _headings(made), has_ended=not earlier.stop
            )
        return await self._run(program)

    def _goes_on_in_place(self, made: Sequence[Intent], *, can_restart: bool) -> bool:
        """Returns False to restart, given a start page: if no change was made, or to leave a doubtful page safely."""
        if not self._draft.start:
            return True
        if not made:
            return False
        if self._driver.gate.has_held_back and not self._restart_may_repeat(made):
            return False  # the page may have kept a write that was held back, and would send it with the next
        return not (can_restart and self._has_moved)

    def _can_restart(self, program: Program, made: Sequence[Intent]) -> bool:
        """Returns whether tested guards would skip every change made so far, so that the rest runs as in a replay."""
        is_guarded = all(each.is_provable and each.is_finished for each in made)
        is_tried = not _headings(made) & untried_blocks(program, self._task.executions)
        return bool(self._draft.start) and is_guarded and is_tried

    def _restart_may_repeat(self, made: Sequence[Intent]) -> bool:
        """Returns whether a restart could repeat one of these changes, because no guard can tell that it was made."""
        return any(not each.is_a_block or not (each.is_provable or each.is_finished) for each in made)

    def _check_program(self, program: Program, made: Sequence[Intent]) -> None:
        draft = self._draft
        if self._driver.block and program.has_blocks:
            raise UsageError("this step is inside a change already: write no block")
        if lost := _headings(made) - structure.headings_of(program.tree):
            raise UsageError(f"the block `with change({min(lost)})` has run: keep it, with its label as it is")
        if draft.start and (line := structure.unguarded_block(program.tree)):
            raise UsageError(f"line {line}: put the block under an `if` that reads whether it is still needed")
        if draft.is_wanted and REF.search(program.code) and self._is_first_objection("refs"):
            raise UsageError("a ref means nothing another day: name the target as the page's line does, less the ref")

    def _is_first_objection(self, fault: str) -> bool:
        """Returns True only the first time, so that the model hears each objection once."""
        is_new = fault not in self._sent_back
        self._sent_back.add(fault)
        return is_new

    async def _restart(self, start: str, *, has_written: bool) -> None:
        """Restores the browser's storage and opens the start page.

        Cookies are kept after a write, and where logging in again would need a person or a one-time code.
        """
        driver, draft = self._driver, self._draft
        if self._has_moved or draft.execution or driver.gate.has_held_back:
            if (await driver.look()).dialog:
                await driver.step("dialog", {"accept": False}, counted=False)
            saved = (self._last_change if has_written else draft.saved) or await Saved.of(driver.window, whole=False)
            needs_a_person = bool(driver.rules.hand_over) or any(each.totp for each in driver.secrets)
            await rewind(
                driver.window, saved, keeps_cookies=has_written or needs_a_person, is_tainted=driver.gate.has_held_back
            )
            driver.start_afresh()
            await driver.step("navigate", {"url": start}, counted=False)
            self._look_interpreter.forget_views()
        self._has_moved, draft.first_step = False, len(driver.steps)

    async def _run(self, program: Program, call_cache: CallCache | None = None) -> Attempt:
        task, draft, driver = self._task, self._draft, self._driver
        first, known = len(driver.steps), len(task.executions)
        for intent in driver.ledger.intents[draft.first_intent :]:
            intent.withdraw()  # this drops only the earlier attempts' blocks that did nothing
        before = driver.ledger.intents[: draft.first_intent if call_cache else None]
        self._made_before = [label for each in before if each.may_have_changed for label in each.labels]
        driver.gate.held.clear()
        driver.to_remember.clear()
        driver.budget.steps = min(driver.budget.steps, self._steps_before)  # each attempt has the whole limit
        driver.gate.only_reads, driver.gate.needs_blocks = self._is_read_only, self._needs_blocks
        review, task.blocks.review = task.blocks.review, self._review
        try:
            if driver.block or not self._needs_blocks:  # it can write without entering a block, which would ask
                await self._review(())
            written = AttemptRunner(program, {**draft.given, **draft.named}, self._model, self._look_interpreter.views)
            conclusion = await task.attempt(replace(task, call_cache=call_cache), written, bool(self.made))
        except Refused:
            conclusion = Conclusion("stuck", self._objection)
        except Diverged:
            del task.executions[known:]
            raise
        finally:
            driver.gate.only_reads = driver.gate.needs_blocks = True
            task.blocks.review, task.blocks.spent = review, set()
        execution = next(iter(task.executions[known:]), None)
        draft.execution = execution or draft.execution
        if self._objection or (execution and _can_be_corrected(execution)):
            return Attempt(execution, driver.steps[first:], objection=self._objection)
        if not execution and conclusion.status == "stuck":  # its preview stopped
            return Attempt(objection=fenced(conclusion.reason))
        return Attempt(execution, driver.steps[first:], conclusion)

    async def _review(self, labels: Sequence[str]) -> None:
        """Asks the reviewer about the program unless it is approved already. Raises `Refused` if there is an objection."""
        draft = self._draft
        if draft.is_approved or not draft.program:
            return
        goal = " ".join([self._task.goal, *(await self._task.listen(False) if self._task.listen else ())])
        if draft.mends:
            goal += f"\nThe user's program for it, of which this may only be a repair:\n{draft.mends.code.strip()}"
        inputs = {**draft.given, **draft.named}
        verdict = await self._reviewer.verdict(goal, draft.program, inputs, labels, self._made_before)
        if not verdict.approve:
            self._objection = f"The reviewer, who sees only the goal and the program, refused it: {verdict.reason}"
        elif draft.is_wanted and not verdict.reusable and self._is_first_objection("not reusable"):
            self._objection = (
                f"This would not be kept for other days: {verdict.reason} Work that out by code, "
                "or send it again as it is to run it this once."
            )
        if self._objection:
            raise Refused("invalid", "it was not approved")
        draft.is_approved = True
        draft.why_not_kept = draft.why_not_kept or ("" if verdict.reusable else verdict.reason)

    async def objection_to_done(self) -> str:
        """Returns why the model should look at its program again, or "", and records any reason not to keep it.

        A program that has only read is reviewed here, if it or its memories are to be kept.
        """
        draft, execution = self._draft, self._draft.execution
        if not (execution and draft.program) or self._task.options.dry_run or self._driver.rules.read_only:
            return ""
        reached = {each.line for each in execution.calls if each.function == "change"}
        idle = structure.unreached_blocks(draft.program.tree, reached, _headings(self.made))
        if idle and not draft.mends and self._is_first_objection(_logic_of(draft.program)):
            return (
                f"The block at line {idle[0]} was not reached, so its change was not made. If its guard is wrong, mend it. "
                "If nothing was needed there, look with done()."
            )
        has_entered = any(each.function == "change" and each.result for each in execution.calls)
        if draft.program.has_blocks and not (has_entered or self.made):
            draft.why_not_kept = "No change was needed, so its blocks have never run."
        elif REF.search(draft.program.code):
            draft.why_not_kept = "It uses a ref, which is valid only on the page that showed it."
        elif _headings(self.made) & untried_blocks(draft.program, self._task.executions):
            draft.why_not_kept = "A block or its guard was rewritten after its change was made, and has not run since."
        elif has_stray_steps(self._driver.steps[draft.first_step :], execution.steps):
            draft.why_not_kept = "It went on from a page that other steps than its own had changed."
        if (draft.is_wanted and not draft.why_not_kept) or self._driver.to_remember:
            self._objection = ""
            with contextlib.suppress(Refused):
                await self._review(())
            return self._objection
        return ""


def _headings(intents: Sequence[Intent]) -> set[str]:
    return {each.heading for each in intents if each.heading}


def _logic_of(program: Program) -> str:
    return ast.dump(structure.without_output(program.tree))


def _can_be_corrected(execution: Execution) -> bool:
    """Returns whether the program stopped at a fault of its own. One that fails at `change` was refused that change."""
    status = execution.stop.status if execution.stop else None
    was_declined = bool(execution.calls) and execution.calls[-1].function == "change"
    return status == "stuck" or (status == "failed" and not was_declined)
