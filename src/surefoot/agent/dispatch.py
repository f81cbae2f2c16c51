"""Gives a goal to each navigator of a crew in turn, until one of them ends as anything but `stuck`.

A navigator is whatever decides the steps. A crew lists them cheapest first: a recipe, plain steps (`builtin`), then
models. One that is stuck hands over to the next, with its reason. A model that takes over from a recipe may mend it:
it corrects the recipe's program and goes on, where any other navigator would start again.

A program for a whole goal runs in `Passes`: a preview, the real run and a proof. A recipe may also call
`do("some words")`, which comes back here as a goal of its own, with a crew of its own.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from surefoot.actions.driver import Driver
from surefoot.actions.guards.named_sites import NamedSites
from surefoot.agent.brief import Brief
from surefoot.agent.crew import Crew, Roster, is_a_model
from surefoot.agent.human_handoff import handling_challenges
from surefoot.agent.learning import Learning
from surefoot.agent.models import arbiter_for, judging_model
from surefoot.agent.passes import Passes
from surefoot.agent.second_opinion import unwrapped
from surefoot.agent.steering import Steering
from surefoot.agent.verifier import verified
from surefoot.agent.written_credentials import note_credentials
from surefoot.browser.rewinding import Saved
from surefoot.core.approval import Approval
from surefoot.core.events import Event
from surefoot.core.result import Conclusion, PlannedStep, Usage
from surefoot.programs.blocks import Blocks
from surefoot.programs.drafts import Draft
from surefoot.programs.execution import Execution
from surefoot.programs.navigator import Attempted, Navigator, Scripted, Task
from surefoot.recipes.values import filled
from surefoot.safety.verdict import unresolved_writes


@dataclass(frozen=True)
class _Goal:
    text: str
    source: Literal["request", "live page", "do"]
    is_whole: bool = True
    """This is false for one step among others, which gets no proof, no implied Save and none of the user's checks."""


@dataclass(kw_only=True)
class Dispatcher:
    """Serves one run, from the moment that its start page is open. The run reads `executions` and `plan` afterwards."""

    brief: Brief
    driver: Driver
    roster: Roster
    learning: Learning
    steering: Steering
    usage: Usage
    blocks: Blocks
    executions: list[Execution]
    plan: list[PlannedStep]
    recipe_limit: int | None
    """The recipe may make this many changes unasked."""
    first_storage: Saved | None
    on_pass: Callable[[Driver], None]
    on_unapproved: Callable[[Approval], None]
    _passes: dict[int, Passes] = field(default_factory=dict)
    _answers: dict[tuple[str, int], Any] = field(default_factory=dict)
    _named_sites: NamedSites | None = None

    def __post_init__(self) -> None:
        self._whole_goal, self._first_url = self.brief.goal, self.driver.window.tab.url

    async def pursue(self, crew: Crew) -> Conclusion:
        return await self._past_captchas(_Goal(self.brief.goal, "request"), crew)

    async def pursue_added_goal(self, text: str) -> Conclusion:
        crew = self.roster.for_words(text, self.brief.options.variables, implies_saving=True)
        note_credentials(self.driver.credentials, text, {}, None)
        self._whole_goal = text
        return await self._past_captchas(_Goal(text, "live page"), crew)

    async def dry_run(self, crew: Crew) -> Conclusion:
        """Previews the first navigator's program. A model has to write one first."""
        goal, navigator = _Goal(self.brief.goal, "request"), crew.navigators[0]
        if is_a_model(navigator):
            return await self._try_navigators(goal, crew)
        passes = self._in_passes(unwrapped(navigator))
        assert isinstance(passes, Passes)
        return await self._preview(passes, self._task(goal, navigator))

    async def _past_captchas(self, goal: _Goal, crew: Crew) -> Conclusion:
        return await handling_challenges(self.driver, goal.text, partial(self._try_navigators, goal, crew))

    async def _try_navigators(self, goal: _Goal, crew: Crew) -> Conclusion:
        conclusion, handover, navigators = crew.if_empty, "", crew.navigators
        previous = ""
        for navigator in navigators:
            if conclusion.is_final and not is_a_model(navigator):
                continue  # it would start again, and could repeat what the recipe has written
            conclusion = await self._give_turn(goal, navigator, handover, previous=previous)
            if not self._may_hand_over(navigator, conclusion):
                return conclusion
            handover, previous = conclusion.reason, navigator.name
        had_only_a_recipe = [each.name for each in navigators] == ["recipe"]
        if had_only_a_recipe and crew.needs_model and not self.brief.chosen:  # the user is told how to get a model
            return replace(conclusion, reason=f"{conclusion.reason} {crew.if_empty.reason}")
        return conclusion

    def _may_hand_over(self, navigator: Navigator, conclusion: Conclusion) -> bool:
        if conclusion.status != "stuck":
            return False
        if any(each.was_lost for each in unresolved_writes(self.driver.ledger)):
            return False  # a write got no response, and the next navigator might send it a second time
        if conclusion.is_final:  # nobody may start again, which leaves only mending
            return navigator is self.learning.replayer and self.learning.can_be_mended
        return True

    async def _give_turn(self, goal: _Goal, navigator: Navigator, handover: str, *, previous: str) -> Conclusion:
        driver, task = self.driver, self._task(goal, navigator, handover)
        # The plain steps of a recipe's `do` need no model, so they still count as the recipe's.
        actor = "recipe" if (driver.actor, navigator.name) == ("recipe", "builtin") else navigator.name
        if goal.is_whole:
            task.listen = self.steering.listen
        if handover:
            await driver.events.emit(Event("notice", f"{previous} hands over to {navigator.name}: {handover}"))
        inner = unwrapped(navigator)
        code = inner.program.code if isinstance(inner, Scripted) and goal.is_whole else ""
        await driver.events.emit(Event("navigator", navigator.name, program=driver.shown(code)))
        started = driver.budget.seconds_used
        try:
            with driver.acting_as(actor), self._keeping_a_model_to_named_sites(task):
                return await (self._in_passes(navigator) if goal.is_whole else navigator).pursue(task)
        finally:
            task.usage.seconds += driver.budget.seconds_used - started

    def _task(self, goal: _Goal, navigator: Navigator, handover: str = "") -> Task:
        driver, options = self.driver, self.brief.options
        return Task(
            goal.text,
            driver,
            options,
            delegate=self._do,
            attempt=self._run_a_models_program,
            verify=partial(verified, driver=driver, expect=options.expect if goal.is_whole else ()),
            usage=self.usage.navigators.setdefault(navigator.name, Usage()),
            handover=handover,
            saves=goal.is_whole,
            executions=self.executions,
            answers=self._answers,
            arbiter=arbiter_for(options.grounding_model, options, driver.budget, self.usage),
            draft=self._draft_for(goal) if is_a_model(navigator) else None,
            blocks=Blocks() if goal.source == "do" else self.blocks,
            model=judging_model(options, driver.budget, self.usage) if "model" in options.crew else None,
        )

    def _draft_for(self, goal: _Goal) -> Draft:
        """Returns a model's program in progress. Only that for the request has a start page, and may become a recipe."""
        ledger = self.driver.ledger
        if goal.source != "request":
            return Draft(None, goal.text, self.brief.options.variables, first_intent=len(ledger.intents))
        return self.learning.draft or self.learning.begin_draft(ledger, self.first_storage)

    def _keeping_a_model_to_named_sites(self, task: Task) -> contextlib.AbstractContextManager[None]:
        if not task.draft:
            return contextlib.nullcontext()
        if not self._named_sites:
            text = " ".join([self.brief.goal, self._whole_goal, *self.brief.options.variables.values()])
            self._named_sites = NamedSites(self.driver, text, [self.brief.start or "", self._first_url])
        return task.driver.guarded_by(self._named_sites)

    async def _do(self, words: str, values: Mapping[str, str], *, pass_driver: Driver | None = None) -> Conclusion:
        """Carries out a recipe's `do(words)`. The words may be the whole goal, if the recipe could keep no program.

        `pass_driver` is given during a preview or a proof. There only the first navigator has a turn, and it only reads.
        """
        text = filled(words, values)
        goal = _Goal(text, "do", is_whole=text == self._whole_goal)
        crew = self.roster.for_words(words, {**self.brief.options.variables, **values}, implies_saving=goal.is_whole)
        if not (pass_driver and crew.navigators):
            return await self._try_navigators(goal, crew)
        first = crew.navigators[0]
        task = self._read_only_task(self._task(goal, first), pass_driver)
        with self._keeping_a_model_to_named_sites(task):
            return await first.pursue(task)

    def _read_only_task(self, task: Task, driver: Driver) -> Task:
        """Returns the task for a preview or a proof, which has its own driver. Nothing is verified or mended there."""

        async def unverified(conclusion: Conclusion) -> Conclusion:
            return conclusion

        self.on_pass(driver)
        task = replace(task, driver=driver, executions=[], blocks=Blocks(), listen=None, call_cache=None)
        return replace(task, delegate=partial(self._do, pass_driver=driver), verify=unverified)

    def _in_passes(self, navigator: Navigator) -> Navigator:
        """Wraps a navigator that has a program. The wrapper is kept, so a second try after a CAPTCHA does not plan again."""
        if not isinstance(navigator, Scripted):
            return navigator
        limit = self.recipe_limit if navigator is self.learning.replayer else None
        passes = Passes(navigator, self.brief.start, self.blocks, self._read_only_task, self.on_unapproved, limit)
        return self._passes.setdefault(id(navigator), passes)

    async def _run_a_models_program(self, task: Task, written: Attempted, has_made_changes: bool) -> Conclusion:
        """Runs one version of the program in passes. If it mends the recipe, it runs as a recipe, within the same limit."""
        draft, replayer = task.draft, self.learning.replayer
        assert draft
        navigator: Scripted = written
        if draft.mends and replayer:
            navigator = self.learning.repair = replayer.mended(written.program, written.inputs)
        limit = self.recipe_limit if draft.mends else None
        passes = Passes(navigator, draft.start, task.blocks, self._read_only_task, self.on_unapproved, limit, draft)
        passes.has_begun = has_made_changes  # it is then too late for a preview
        return await (self._preview(passes, task) if task.options.dry_run else passes.pursue(task))

    async def _preview(self, passes: Passes, task: Task) -> Conclusion:
        """Previews the changes. Steps are listed too only for a program with no blocks, whose preview ends at its first write."""
        self.plan[:] = [] if passes.navigator.program.has_blocks else await passes.plan(task)
        return await passes.dry_run(task)
