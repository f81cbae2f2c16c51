"""Defines `Run`, which opens the start page, gives the goal to each navigator in turn, verifies the claim, and reports.

A navigator is whatever decides the steps: a recipe, the plain-step compiler, a model or the user's program.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from surefoot.actions.context import PageHistory
from surefoot.actions.driver import Driver
from surefoot.actions.guards.base import Guard
from surefoot.actions.guards.named_sites import NamedSites
from surefoot.agent.brief import Brief
from surefoot.agent.crew import Crew, Roster, is_a_model
from surefoot.agent.human_handoff import handling_challenges
from surefoot.agent.journal import Journal
from surefoot.agent.learning import Learning
from surefoot.agent.memory_updates import load_memories, remember_run, remember_safety_facts
from surefoot.agent.models import arbiter_for, judging_model, referee_for
from surefoot.agent.passes import Passes, open_start
from surefoot.agent.reruns import Claim, key_of, name_of
from surefoot.agent.steering import Steering
from surefoot.agent.verifier import evidence, verified
from surefoot.agent.written_credentials import note_credentials
from surefoot.browser.rewinding import Saved
from surefoot.browser.window import Window
from surefoot.core.approval import Approval
from surefoot.core.budget import Budget
from surefoot.core.errors import LimitReached, PageError, Refused, StoreError, SurefootError
from surefoot.core.events import Event, Events
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion, PlannedStep, Result, Usage
from surefoot.perception.snapshotter import Snapshotter
from surefoot.programs.blocks import Blocks
from surefoot.programs.drafts import Draft
from surefoot.programs.execution import Execution
from surefoot.programs.navigator import Attempted, Navigator, Scripted, Task
from surefoot.recipes.navigator import Replayer
from surefoot.recipes.values import filled
from surefoot.safety.verdict import changes_in, count_changes_made, unresolved_writes, with_changes_reported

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
        self._whole_goal = brief.goal
        self._plan: list[PlannedStep] = []
        self._passes: dict[int, Passes] = {}
        self._answers: dict[tuple[str, int], Any] = {}
        self._usual_limit: int | None = None
        self._saved: Saved | None = None
        self._named_sites: NamedSites | None = None
        self._first_url = ""
        self._is_delegating = False
        self.closes = False
        """This is true if the browser ends with the run, so that nothing can be left for a later command."""
        self.runs_once_at_a_time = run_id is None
        self.guards: list[Guard] = []
        """The caller may add guards, as a batch does for a row's empty cells."""
        self.on_pass: Callable[[Driver], None] = lambda _: None
        """This is called with the driver of each pass, apply's first. Only apply's steps are among the run's events."""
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
            for step in (each for each in driver.steps[-1:] if not each.seconds):  # it is timed only when it ends
                step.outcome.summary = step.outcome.summary or f"tried to {step.action}"
                step.outcome.problem = driver.shown(conclusion.reason)
        finally:
            with contextlib.suppress(SurefootError, TimeoutError):
                await asyncio.wait_for(window.input.rest(), _SECONDS_TO_RELEASE_INPUT)
        self.journal.was_cut_short |= conclusion.status == "needs_human" and self._has_work_left
        if news := self.learning.news(conclusion):
            await self.events.emit(Event("notice", self.brief.secrets.redact(news)))
        return self._result(with_changes_reported(conclusion, driver.ledger))

    @property
    def _has_work_left(self) -> bool:
        """A resumed run that stops before its program runs has as much left as before."""
        return not self.executions or self.executions[-1].stop is not None

    async def _conclude(self) -> Conclusion:
        await self._begin()
        try:
            if self.journal.claim:
                self.journal.claim.refuse_if_taken()
        except Refused as refusal:
            return Conclusion("needs_human", f"Nothing was done: {refusal}.")
        conclusion = await self._pursue()
        store, goal, is_done = self.journal.store, self.brief.template, conclusion.status == "done"
        if not (is_done and self.learning.draft and self.learning.draft.is_approved):
            self.driver.to_remember.clear()
        await remember_run(store, self.driver, goal, self.executions, self.learning.recipe, is_done=is_done)
        await remember_safety_facts(store, self.driver, self.journal.start)
        if is_done and (recipe := self.learning.recipe) and (made := count_changes_made(self.driver.ledger)):
            name = name_of(self.brief, recipe)
            with contextlib.suppress(StoreError):
                await asyncio.to_thread(store.chores.count_changes, name, self.journal.start, made)
        return conclusion

    async def _begin(self) -> None:
        journal = self.journal
        await journal.begin(self.driver)
        self.driver.site_memory.add(await load_memories(journal.store, journal.start))
        if replayer := await self.learning.recall(journal.store, journal.start):
            replayer.gives_way = not all(map(is_a_model, self._crew.navigators))
            self._crew.navigators.insert(0, replayer)
            journal.checkpoints.replayer = replayer
            name = name_of(self.brief, replayer.recipe)
            most = await asyncio.to_thread(journal.store.chores.most_changes, name, journal.start)
            self._usual_limit = replayer.usual_limit(most)
            if left := self._inputs_left_as_learned(replayer):
                self.driver.notes.append(left)
                await self.events.emit(Event("notice", left))
        elif self.learning.passed_over:
            await self.events.emit(Event("notice", self.learning.passed_over))
        journal.checkpoints.executions = self.executions
        self.driver.gate.reads.rulings |= self.driver.site_memory.rulings
        self.driver.secrets.bind_as_passwords(self.driver.site_memory.passwords)
        if self.runs_once_at_a_time and self.brief.start and not self.brief.options.dry_run:
            journal.claim = journal.claim or await asyncio.to_thread(Claim, journal.store, key_of(self.brief), self.id)

    def _inputs_left_as_learned(self, replayer: Replayer) -> str:
        left = self.brief.chosen.left_as_learned if self.brief.chosen else ()
        text = ", ".join(f"{name}={self.brief.secrets.redact(replayer.values[name])}" for name in left)
        return text and f"Left at the values that the recipe was learned with: {text}."

    async def _pursue(self) -> Conclusion:
        if not self._crew.navigators:
            return self._crew.if_empty
        if self.brief.start and not self.learning.replayer and any(map(is_a_model, self._crew.navigators)):
            self._saved = await Saved.of(self.driver.window, whole=True)
        if self.brief.start and (stop := await open_start(self.driver, self.brief.start)):
            return stop
        self._first_url = self.driver.window.tab.url
        if self.brief.options.dry_run:
            return await self._dry_run()
        claim = await handling_challenges(
            self.driver, self.brief.goal, partial(self._try_navigators, self.brief.goal, self._crew)
        )
        claim = await self.steering.pursue_instructions(claim, self._pursue_added_goal)
        conclusion = self.steering.with_corrections(await self._verify(claim))
        return await self.learning.learn(conclusion, self.driver, steered=self.steering.interfered)

    async def _pursue_added_goal(self, goal: str) -> Conclusion:
        """Pursues a goal that a person has added on the live page."""
        crew = self._roster.for_words(goal, self.brief.options.variables, implies=True)
        note_credentials(self.driver.credentials, goal, {}, None)
        self._whole_goal = goal
        return await handling_challenges(self.driver, goal, partial(self._try_navigators, goal, crew))

    async def _verify(self, claim: Conclusion) -> Conclusion:
        return await verified(claim, self.driver, self.brief.options.expect, closes=self.closes)

    async def _delegate(self, words: str, values: Mapping[str, str], beside: Driver | None = None) -> Conclusion:
        """Gives the words of a `do` call to a crew. They may be the whole goal, if the recipe could keep no program."""
        step, values = filled(words, values), {**self.brief.options.variables, **values}
        goal = self._whole_goal if step == self._whole_goal else step
        crew = self._roster.for_words(words, values, implies=goal is self._whole_goal)
        was_delegating, self._is_delegating = self._is_delegating, True
        try:
            if not (beside and crew.navigators):
                return await self._try_navigators(goal, crew)
            first = crew.navigators[0]
            with self._guarding(task := self._read_only_task(self._task(goal, first), beside)):
                return await first.pursue(task)
        finally:
            self._is_delegating = was_delegating

    def _read_only_task(self, task: Task, driver: Driver) -> Task:
        """Returns the task for a pass that only reads. Nothing is verified or mended there."""

        async def as_claimed(claim: Conclusion) -> Conclusion:
            return claim

        self.on_pass(driver)
        delegate = partial(self._delegate, beside=driver)
        task = replace(task, driver=driver, executions=[], blocks=Blocks(), listen=None, call_cache=None)
        return replace(task, delegate=delegate, verify=as_claimed)

    def _in_passes(self, navigator: Navigator) -> Navigator:
        if not isinstance(navigator, Scripted):
            return navigator
        limit = self._usual_limit if navigator is self.learning.replayer else None
        start, blocks = self.brief.start, self.journal.blocks
        passes = Passes(navigator, start, blocks, self._read_only_task, limit, on_unapproved=self._keep_plan)
        return self._passes.setdefault(id(navigator), passes)

    def _keep_plan(self, plan: Approval) -> None:
        self.unapproved = plan

    async def _attempt_in_passes(self, task: Task, written: Attempted, carries_on: bool) -> Conclusion:
        draft, replayer = task.draft, self.learning.replayer
        assert draft
        navigator: Scripted = written
        if draft.mends and replayer:
            navigator = self.learning.repair = replayer.mended(written.program, written.inputs)
        limit = self._usual_limit if draft.mends else None
        passes = Passes(
            navigator, draft.start, task.blocks, self._read_only_task, limit, draft, carries_on, self._keep_plan
        )
        return await (self._preview(passes, task) if task.options.dry_run else passes.pursue(task))

    def _draft_for(self, goal: str) -> Draft:
        """Only the goal itself has a start page to begin from, and only until another navigator has changed something."""
        brief, ledger = self.brief, self.driver.ledger
        if goal is not brief.goal or self._is_delegating:
            return Draft(None, goal, brief.options.variables, first_intent=len(ledger.intents))
        if not self.learning.draft:
            self.learning.begin_draft(ledger, self._saved)
        assert self.learning.draft
        return self.learning.draft

    async def _try_navigators(self, goal: str, crew: Crew) -> Conclusion:
        conclusion, handover, navigators = crew.if_empty, "", crew.navigators
        for index, navigator in enumerate(navigators):
            if conclusion.is_final and not is_a_model(navigator):
                continue
            task = self._task(goal, navigator, handover)
            asker = self.driver.actor
            # What a recipe has worked out with no model is still the recipe's step.
            actor = asker if (asker, navigator.name) == ("recipe", "builtin") else navigator.name
            if goal is self._whole_goal:
                task.listen = self.steering.listen
            if handover:
                notice = f"{navigators[index - 1].name} hands over to {navigator.name}: {handover}"
                await self.events.emit(Event("notice", notice))
            writer = getattr(navigator, "navigator", navigator)
            code = writer.program.code if isinstance(writer, Scripted) and goal is self._whole_goal else ""
            await self.events.emit(Event("navigator", navigator.name, program=self.driver.shown(code)))
            started = self.driver.budget.seconds_used
            try:
                with self.driver.acting_as(actor), self._guarding(task):
                    pursuer = self._in_passes(navigator) if goal is self._whole_goal else navigator
                    conclusion = await pursuer.pursue(task)
            finally:
                task.usage.seconds += self.driver.budget.seconds_used - started
            is_in_doubt = any(each.was_lost for each in unresolved_writes(self.driver.ledger))
            may_be_mended = navigator is self.learning.replayer and self.learning.can_be_mended
            if conclusion.status != "stuck" or (conclusion.is_final and not may_be_mended) or is_in_doubt:
                break
            handover = conclusion.reason
        else:
            had_only_a_recipe = [each.name for each in navigators] == ["recipe"]
            if had_only_a_recipe and crew.needs_model and not self.brief.chosen:
                return replace(conclusion, reason=f"{conclusion.reason} {crew.if_empty.reason}")
        return conclusion

    def _guarding(self, task: Task) -> contextlib.AbstractContextManager[None]:
        if not task.draft:
            return contextlib.nullcontext()
        if not self._named_sites:
            text = " ".join([self.brief.goal, self._whole_goal, *self.brief.options.variables.values()])
            self._named_sites = NamedSites(self.driver, text, [self.brief.start or "", self._first_url])
        return task.driver.guarded_by(self._named_sites)

    def _task(self, goal: str, navigator: Navigator, handover: str = "") -> Task:
        usage = self.usage.navigators.setdefault(navigator.name, Usage())
        whole = goal is self._whole_goal
        verify = partial(verified, driver=self.driver, expect=self.brief.options.expect if whole else ())
        options = self.brief.options
        return Task(
            goal,
            self.driver,
            options,
            self._delegate,
            self._attempt_in_passes,
            verify,
            usage,
            handover,
            whole,
            executions=self.executions,
            answers=self._answers,
            arbiter=arbiter_for(options.grounding_model, options, self.driver.budget, self.usage),
            draft=self._draft_for(goal) if is_a_model(navigator) else None,
            blocks=self.journal.blocks if whole and not self._is_delegating else Blocks(),
            model=judging_model(options, self.driver.budget, self.usage) if "model" in options.crew else None,
        )

    async def _dry_run(self) -> Conclusion:
        """The first navigator's program is previewed. A model has to write one first."""
        navigator = self._crew.navigators[0]
        if is_a_model(navigator):
            return await self._try_navigators(self.brief.goal, self._crew)
        passes = self._in_passes(getattr(navigator, "navigator", navigator))
        assert isinstance(passes, Passes)
        return await self._preview(passes, self._task(self.brief.goal, navigator))

    async def _preview(self, passes: Passes, task: Task) -> Conclusion:
        """Previews the changes. Steps are listed too only for a program with no blocks, whose preview ends at its first write."""
        self._plan = [] if passes.navigator.program.has_blocks else await passes.plan(task)
        return await passes.dry_run(task)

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
