"""One run: open the start page, give the goal to each navigator in turn, check the claim, and report."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from surefoot.actions.context import PageHistory
from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.crew import Crew, Roster
from surefoot.agent.human_handoff import with_people
from surefoot.agent.journal import Journal
from surefoot.agent.learning import Learning
from surefoot.agent.memory_updates import recollect, remember_run
from surefoot.agent.models import arbiter_for, judging_model
from surefoot.agent.steering import Steering
from surefoot.agent.verifier import evidence, unknown_write, verified, with_its_writes
from surefoot.browser.window import Window
from surefoot.core.budget import Budget
from surefoot.core.errors import LimitReached, PageError, SurefootError
from surefoot.core.events import Event, Events
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion, PlannedStep, Result, Usage
from surefoot.perception.challenges import challenge
from surefoot.perception.snapshotter import Snapshotter
from surefoot.policy.passwords import passwords_in, without_passwords
from surefoot.programs.execution import Execution
from surefoot.programs.navigator import Navigator, Task
from surefoot.recipes.values import filled

log = logging.getLogger(__name__)

_SECONDS_TO_LET_GO = 2.0


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


class Run:
    """Made before a browser starts, so that whatever is wrong with the request is said at once."""

    def __init__(self, brief: Brief, events: Events | None = None, run_id: str | None = None) -> None:
        self.id = run_id or new_run_id()
        self.brief = brief
        self.events = events or Events()
        self._roster = Roster(brief)
        self._crew = self._roster.for_the_goal()
        self.executions: list[Execution] = []
        """The programs that have been run, whoever wrote them."""
        self.usage = Usage()
        self.learning = Learning(brief, self.executions, self.usage)
        self.journal = Journal(self.id, brief, self.usage)
        self.steering = Steering()
        self._whole_goal = brief.goal
        self._plan: list[PlannedStep] = []

    async def refusal(self) -> Result | None:
        """Returns the result at once if nobody can take the goal, so that no browser need start for it."""
        brief = self.brief
        if self._crew.navigators or brief.options.watcher or not brief.start:
            return None
        if await self.learning.recall(await self.journal.opened(), brief.secrets.redact(brief.start)):
            return None
        ending, passwords = self._crew.if_empty, passwords_in(brief.goal)
        result = Result(self.id, ending.status, without_passwords(brief.secrets.redact(ending.reason), passwords))
        await self.journal.record_refusal(result, passwords)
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
        if options.watcher:
            await options.watcher.begin(self)
        try:
            pictures = driver.watched_by(self.journal.timeline) if options.screenshots else contextlib.nullcontext()
            with self.steering.on(driver), pictures:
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
                await asyncio.wait_for(window.input.rest(), _SECONDS_TO_LET_GO)
        return self._result(with_its_writes(conclusion, driver))

    async def _conclude(self) -> Conclusion:
        await self._begin()
        conclusion = await self._pursue()
        store, goal, is_done = self.journal.store, self.brief.template, conclusion.status == "done"
        await remember_run(store, self.driver, goal, self.executions, self.learning.recipe, is_done=is_done)
        return conclusion

    async def _begin(self) -> None:
        journal = self.journal
        self.driver.passwords |= passwords_in(self.brief.goal)
        await journal.begin(self.driver)
        self.driver.site_memory.add(await recollect(journal.store, journal.start))
        if replayer := await self.learning.recall(journal.store, journal.start):
            self._crew.navigators.insert(0, replayer)
            journal.checkpoints.replayer = replayer
        journal.checkpoints.executions = self.executions

    async def _pursue(self) -> Conclusion:
        if not self._crew.navigators:
            return self._crew.if_empty
        if self.brief.start:
            opened = (await self.driver.step("navigate", {"url": self.brief.start}, counted=False)).outcome
            if not opened.ok and not await self._asks_for_login():
                return Conclusion("failed", opened.problem or opened.summary)
        if self.brief.options.dry_run:
            return await self._dry_run()
        claim = await with_people(self.driver, self.brief.goal, partial(self._hand_round, self.brief.goal, self._crew))
        conclusion = await self._verify(await self.steering.see_through(claim, self._also))
        return await self.learning.learn(conclusion, self.driver, steered=self.steering.interfered)

    async def _also(self, goal: str) -> Conclusion:
        """A goal that a person has added."""
        crew = self._roster.for_words(goal, self.brief.options.variables, implies=True)
        self.driver.passwords |= passwords_in(goal)
        self._whole_goal = goal
        return await with_people(self.driver, goal, partial(self._hand_round, goal, crew))

    async def _asks_for_login(self) -> bool:
        """Some sites answer 401 or 403 with their login form, or with a CAPTCHA."""
        page = await self.driver.look()
        asks = any(each.is_password for each in page.fields) or challenge(page) is not None
        return self.driver.window.tab.asks_for_credentials or (asks and page.http_status in (401, 403, 429, 503))

    async def _verify(self, claim: Conclusion) -> Conclusion:
        return await verified(claim, self.driver, self.brief.options.expect)

    async def _delegate(self, words: str, values: Mapping[str, str]) -> Conclusion:
        """A recipe that could keep no program hands over its whole goal."""
        step, values = filled(words, values), {**self.brief.options.variables, **values}
        goal = self._whole_goal if step == self._whole_goal else step
        return await self._hand_round(goal, self._roster.for_words(words, values, implies=goal is self._whole_goal))

    async def _ask_a_model(self, errand: str) -> Conclusion:
        return await self._hand_round(errand, self._roster.only_models())

    async def _hand_round(self, goal: str, crew: Crew) -> Conclusion:
        conclusion, handover, navigators = crew.if_empty, "", crew.navigators
        for index, navigator in enumerate(navigators):
            task = self._task(goal, navigator, handover)
            asker = self.driver.actor
            # What a recipe has worked out with no model is still the recipe's step.
            actor = asker if (asker, navigator.name) == ("recipe", "builtin") else navigator.name
            if goal is self._whole_goal:
                task.listen = self.steering.listen
            if handover:
                await self.events.emit(
                    Event("notice", f"{navigators[index - 1].name} hands over to {navigator.name}: {handover}")
                )
            await self.events.emit(Event("navigator", navigator.name))
            started = self.driver.budget.seconds_used
            try:
                with self.driver.acting_as(actor):
                    conclusion = await navigator.pursue(task)
            finally:
                task.usage.seconds += self.driver.budget.seconds_used - started
            if conclusion.status != "stuck" or conclusion.is_final or unknown_write(self.driver):
                break
            handover = conclusion.reason
        else:
            if [each.name for each in navigators] == ["recipe"] and crew.is_in_need_of_a_model:
                return replace(conclusion, reason=f"{conclusion.reason} {crew.if_empty.reason}")
        return conclusion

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
            self._ask_a_model,
            verify,
            usage,
            handover,
            whole,
            executions=self.executions,
            arbiter=arbiter_for(options.grounding_model, options, self.driver.budget, self.usage),
            review=partial(self.learning.review, self.driver) if whole and self.learning.is_worth_a_call else None,
            model=judging_model(options, self.driver.budget, self.usage) if "model" in options.crew else None,
        )

    async def _dry_run(self) -> Conclusion:
        for navigator in self._crew.navigators:
            if plan := await navigator.plan(self._task(self.brief.goal, navigator)):
                self._plan = plan
                seconds = sum(each.seconds for each in plan)
                return Conclusion("done", f"Planned {len(plan)} steps, to take about {seconds:.0f} s; none was run.")
        return Conclusion("stuck", "No navigator can plan this goal without running it.")

    def _cut_short(self, why: str) -> Conclusion:
        steps = self.driver.steps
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
            answer=conclusion.answer and redact(conclusion.answer),
            data=conclusion.data,
            downloads=[path for step in driver.steps for path in step.outcome.downloads],
            notes=list(driver.notes),
            url=driver.shown(url),
            steps=driver.steps,
            usage=usage,
            plan=self._plan,
            learned=self.learning.recipe is not None,
            not_learned_because=redact(self.learning.why_not),
            printed=redact("".join(text for _, text in prints)),
            prints=prints,
        )
