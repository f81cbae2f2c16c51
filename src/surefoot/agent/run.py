"""Defines `Run`, which takes one goal from its start page to its `Result`.

A run recalls the goal's recipe, checks that the same chore is not under way elsewhere, and opens the start page. Its
`Dispatcher` then gives the goal to each navigator in turn: a recipe, plain steps, a model or the user's program. A
navigator's `done` is only a claim, which the run verifies before it learns a recipe. A limit or an error ends the run
with a result too, and the journal stores it all as it goes, so that the run can be resumed.

The brief is the validated request, and the crew is the navigators that can take it. The driver carries out the steps,
its gate allows or blocks each write, and its ledger records what became of them. Through `steering`, a person pauses,
corrects or adds to the run, and the watcher is the live page. A draft is the program that a model is writing.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from surefoot.actions.context import PageHistory
from surefoot.actions.driver import Driver
from surefoot.actions.guards.base import Guard
from surefoot.agent.brief import Brief
from surefoot.agent.crew import Roster, is_a_model
from surefoot.agent.dispatch import Dispatcher
from surefoot.agent.journal import Journal
from surefoot.agent.learning import Learning
from surefoot.agent.memory_updates import load_memories, remember_run, remember_safety_facts
from surefoot.agent.models import referee_for
from surefoot.agent.passes import open_start
from surefoot.agent.reruns import ChoreLock, key_of, name_of
from surefoot.agent.steering import Steering
from surefoot.agent.verifier import evidence, verified
from surefoot.browser.rewinding import Saved
from surefoot.browser.window import Window
from surefoot.core.approval import Approval
from surefoot.core.budget import Budget
from surefoot.core.errors import LimitReached, PageError, Refused, StoreError, SurefootError
from surefoot.core.events import Event, Events
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion, PlannedStep, Result, Usage
from surefoot.perception.snapshotter import Snapshotter
from surefoot.programs.execution import Execution
from surefoot.recipes.navigator import Replayer
from surefoot.safety.verdict import changes_in, count_changes_made, with_changes_reported

log = logging.getLogger(__name__)

_SECONDS_TO_RELEASE_INPUT = 2.0


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


class Run:
    """A run is built before a browser starts, so that a bad request is reported at once."""

    def __init__(self, brief: Brief, events: Events | None = None, run_id: str | None = None) -> None:
        self.id = run_id or new_run_id()
        self.brief = brief
        self.events = events or Events()
        self._roster = Roster(brief)
        self._crew = self._roster.for_the_goal()
        self.executions: list[Execution] = []
        self.usage = Usage()
        self.learning = Learning(brief, self.executions)
        self.journal = Journal(self.id, brief, self.usage)
        self.steering = Steering()
        self._plan: list[PlannedStep] = []
        self._recipe_limit: int | None = None
        self.closes = False
        """This is true if the browser ends with the run, so that nothing can be left for a later command."""
        self.runs_once_at_a_time = run_id is None
        """If true, the run takes the chore's lock before it writes."""
        self.guards: list[Guard] = []
        """The caller may add guards, as a batch does for a row's empty cells."""
        self.on_pass: Callable[[Driver], None] = lambda _: None
        """This is called with the run's driver, and with that of each preview or proof, whose steps are not among its events."""
        self.unapproved: Approval | None = None
        """The run stopped at this plan, because it was over the limit or nobody was there to approve it."""

    async def refusal(self) -> Result | None:
        """Returns the result at once if nobody can take the goal, so that no browser need start for it."""
        brief = self.brief
        if self._crew.navigators or brief.options.watcher or not brief.start:
            return None
        if await self.learning.recall(await self.journal.opened(), brief.secrets.redact(brief.start)):
            return None
        ending = self._crew.if_empty
        reason = f"{self.learning.passed_over} {ending.reason}".strip()
        result = Result(self.id, ending.status, brief.credentials.named(brief.secrets.redact(reason)))
        await self.journal.record_refusal(result)
        return result

    async def carry_out(self, window: Window, snapshotter: Snapshotter, earlier_steps: Sequence[Step] = ()) -> Result:
        result, unsubscribe = None, self.events.subscribe(self.journal.hear)
        try:
            result = await self._attempt(window, snapshotter, PageHistory(list(earlier_steps)))
            return result
        finally:
            unsubscribe()
            await self.journal.end(result)
            if watcher := self.brief.options.watcher:
                await watcher.end(result)

    async def _attempt(self, window: Window, snapshotter: Snapshotter, history: PageHistory) -> Result:
        options = self.brief.options
        budget = Budget(options.max_steps, options.timeout, max_cost=options.max_cost)
        self.driver = driver = Driver(
            window,
            snapshotter,
            events=self.events,
            budget=budget,
            rules=self.brief.rules,
            history=history,
            enabled=options.enable,
        )
        driver.gate.limit, driver.credentials = options.max_changes, self.brief.credentials
        driver.gate.reads.referee = referee_for(options, budget, self.usage)
        self.on_pass(driver)
        if options.watcher:
            await options.watcher.begin(self)
        try:
            with self.steering.on(driver), contextlib.ExitStack() as guarding:
                for guard in self.guards:
                    guarding.enter_context(driver.guarded_by(guard))
                if options.screenshots:
                    guarding.enter_context(driver.watched_by(self.journal.timeline))
                async with budget.enforced():
                    conclusion = await self._conclude()
        except TimeoutError:
            conclusion = self._cut_short(f"the limit of {options.timeout:g} s was reached")
        except (LimitReached, PageError) as limit:
            conclusion = self._cut_short(str(limit))
        except (SurefootError, OSError) as error:
            conclusion = Conclusion("error", str(error))
        except Exception as fault:  # the caller must still learn what was done, written and spent
            log.exception("the run %s broke", self.id)
            conclusion = Conclusion("error", f"a fault in Surefoot itself: {type(fault).__name__}: {fault}")
            if driver.steps and not (step := driver.steps[-1]).seconds:  # it broke mid-step: a step is timed at its end
                step.outcome.summary = step.outcome.summary or f"tried to {step.action}"
                step.outcome.problem = driver.shown(conclusion.reason)
        finally:
            with contextlib.suppress(SurefootError, TimeoutError):
                await asyncio.wait_for(window.input.rest(), _SECONDS_TO_RELEASE_INPUT)
        if conclusion.status == "needs_human" and self._has_work_left:
            self.journal.was_cut_short = True  # so the same command resumes it
        if news := self.learning.news(conclusion):
            await self.events.emit(Event("notice", self.brief.secrets.redact(news)))
        return self._result(with_changes_reported(conclusion, driver.ledger))

    @property
    def _has_work_left(self) -> bool:
        """Returns whether the last program stopped short of its end, or none has run yet."""
        return not self.executions or self.executions[-1].stop is not None

    async def _conclude(self) -> Conclusion:
        await self._begin()
        try:
            if self.journal.chore_lock:
                self.journal.chore_lock.refuse_if_taken()
        except Refused as refusal:
            return Conclusion("needs_human", f"Nothing was done: {refusal}.")
        conclusion = await self._pursue()
        await self._remember(is_done=conclusion.status == "done")
        return conclusion

    async def _remember(self, *, is_done: bool) -> None:
        store, goal, draft = self.journal.store, self.brief.template, self.learning.draft
        if not (is_done and draft and draft.is_approved):  # a model's notes are kept only if its program passed review
            self.driver.to_remember.clear()
        await remember_run(store, self.driver, goal, self.executions, self.learning.recipe, is_done=is_done)
        await remember_safety_facts(store, self.driver, self.journal.start)
        if is_done and (recipe := self.learning.recipe) and (made := count_changes_made(self.driver.ledger)):
            name = name_of(self.brief, recipe)
            with contextlib.suppress(StoreError):
                await asyncio.to_thread(store.chores.count_changes, name, self.journal.start, made)

    async def _begin(self) -> None:
        journal = self.journal
        await journal.begin(self.driver)
        self.driver.site_memory.add(await load_memories(journal.store, journal.start))
        if replayer := await self.learning.recall(journal.store, journal.start):
            await self._put_recipe_first(replayer)
        elif self.learning.passed_over:
            await self.events.emit(Event("notice", self.learning.passed_over))
        journal.checkpoints.executions = self.executions
        self.driver.gate.reads.rulings |= self.driver.site_memory.rulings  # how a model has classified requests
        self.driver.secrets.bind_as_passwords(self.driver.site_memory.passwords)
        needs_a_lock = self.runs_once_at_a_time and self.brief.start and not self.brief.options.dry_run
        if needs_a_lock and not journal.chore_lock:
            journal.chore_lock = await asyncio.to_thread(ChoreLock, journal.store, key_of(self.brief), self.id)

    async def _put_recipe_first(self, replayer: Replayer) -> None:
        journal, brief = self.journal, self.brief
        replayer.gives_way = not all(map(is_a_model, self._crew.navigators))  # plain steps can start the goal again
        self._crew.navigators.insert(0, replayer)
        journal.checkpoints.replayer = replayer
        name = name_of(brief, replayer.recipe)
        most = await asyncio.to_thread(journal.store.chores.most_changes, name, journal.start)
        self._recipe_limit = replayer.usual_limit(most)  # the default for --max-changes
        if brief.chosen and (left := brief.chosen.left_as_learned):
            text = ", ".join(f"{each}={brief.secrets.redact(replayer.values[each])}" for each in left)
            self.driver.notes.append(notice := f"Left at the values that the recipe was learned with: {text}.")
            await self.events.emit(Event("notice", notice))

    async def _pursue(self) -> Conclusion:
        brief, crew, first_storage = self.brief, self._crew, None
        if not crew.navigators:
            return crew.if_empty
        if brief.start and not self.learning.replayer and any(map(is_a_model, crew.navigators)):
            first_storage = await Saved.of(self.driver.window, whole=True)  # a model restarts from it, until it writes
        if brief.start and (stop := await open_start(self.driver, brief.start)):
            return stop
        dispatcher = Dispatcher(
            brief=brief,
            driver=self.driver,
            roster=self._roster,
            learning=self.learning,
            steering=self.steering,
            usage=self.usage,
            blocks=self.journal.blocks,
            executions=self.executions,
            plan=self._plan,
            recipe_limit=self._recipe_limit,
            first_storage=first_storage,
            on_pass=self.on_pass,
            on_unapproved=self._keep_plan,
        )
        if brief.options.dry_run:
            return await dispatcher.dry_run(crew)
        claim = await self.steering.pursue_instructions(await dispatcher.pursue(crew), dispatcher.pursue_added_goal)
        conclusion = self.steering.with_corrections(await self._verify(claim))
        return await self.learning.learn(conclusion, self.driver, steered=self.steering.interfered)

    async def _verify(self, claim: Conclusion) -> Conclusion:
        return await verified(claim, self.driver, self.brief.options.expect, closes=self.closes)

    def _keep_plan(self, plan: Approval) -> None:
        self.unapproved = plan

    def _cut_short(self, why: str) -> Conclusion:
        steps, self.journal.was_cut_short = self.driver.steps, True
        last = f"; the last was: {steps[-1].outcome.summary or steps[-1].action}" if steps else ""
        return Conclusion("stuck", f"Stopped because {why}, after {len(steps)} steps{last}.")

    def _result(self, conclusion: Conclusion) -> Result:
        driver, redact, usage = self.driver, self.brief.secrets.redact, self.usage
        usage.seconds = driver.budget.seconds_used
        for figure in ("model_calls", "input_tokens", "output_tokens", "cached_tokens", "cost_usd"):
            setattr(usage, figure, sum(getattr(each, figure) for each in usage.navigators.values()))
        prints = [part for each in self.executions if each.program == self.brief.program for part in each.prints]
        url = ""
        with contextlib.suppress(SurefootError):
            url = driver.window.tab.url
        return Result(
            run_id=self.id,
            status=conclusion.status,
            reason=driver.shown(conclusion.reason),
            evidence=evidence(driver.steps),
            changes=changes_in(driver.ledger),
            answer=conclusion.answer and redact(conclusion.answer),
            data=conclusion.data,
            downloads=[path for step in driver.steps_that_count for path in step.outcome.downloads],
            notes=list(driver.notes),
            url=driver.shown(url),
            steps=driver.steps,
            usage=usage,
            plan=[replace(each, words=driver.shown(each.words), step=driver.shown(each.step)) for each in self._plan],
            learned=self.learning.recipe is not None and not self.learning.why_not,
            not_learned_because=redact(self.learning.why_not),
            printed=redact("".join(text for _, text in prints)),
            prints=prints,
        )
