"""Before a run, the recipe that fits it; after, the recipe that it has taught or repaired."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.models import judging_model
from surefoot.core.errors import StoreError, UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion, Usage
from surefoot.core.settings import settings
from surefoot.policy.passwords import without_passwords
from surefoot.programs.execution import Execution
from surefoot.programs.interpreter import Host
from surefoot.programs.literals import quoted
from surefoot.recipes.files import as_yaml, check_destination, diff, parsed, write_recipe
from surefoot.recipes.format import VERSION, Recipe
from surefoot.recipes.learning.from_plain_steps import of_plain_steps
from surefoot.recipes.learning.from_programs import Lesson, of_the_users_program
from surefoot.recipes.learning.from_steps import login_among, of_recorded_steps
from surefoot.recipes.learning.opening import opening_of, preceded_by
from surefoot.recipes.learning.rehearsal import Untrusted
from surefoot.recipes.learning.timeline import Timeline
from surefoot.recipes.lists import with_lists
from surefoot.recipes.navigator import Replayer
from surefoot.recipes.values import slots_in, values_for
from surefoot.safety.verdict import made_in

if TYPE_CHECKING:
    from surefoot.store.store import Store

log = logging.getLogger(__name__)


class Learning:
    def __init__(self, brief: Brief, executions: list[Execution], usage: Usage) -> None:
        self._brief, self._executions, self._usage = brief, executions, usage
        self._remembers = settings().memory and not (brief.chosen or brief.is_partial)
        self._stored_as, self._is_steered = "", False
        self._rehearsed: dict[tuple[int, str], Recipe | Untrusted] = {}
        self._stand_in: Recipe | None = None
        """For a file, when no program can be trusted: the way to the page, and then the goal in words."""
        self.is_wanted = brief.options.save is not None
        """Whether someone wants the recipe, even if nothing is to be remembered."""
        self.recipe: Recipe | None = None
        """The one that a run that is done has taught, repaired or followed."""
        self.why_not = ""
        """Why a run that is done has none."""
        chosen = brief.chosen
        self.replayer = (
            Replayer(chosen.recipe, chosen.values, is_chosen=True, answered=chosen.answered) if chosen else None
        )
        if brief.options.save:
            check_destination(brief.options.save)

    @property
    def is_worth_a_call(self) -> bool:
        """Whether a model should be asked for a program that can be kept."""
        return self.is_wanted or (self._remembers and "recipe" in self._brief.options.crew)

    async def recall(self, store: Store, start: str) -> Replayer | None:
        """Called before the start page is opened."""
        brief = self._brief
        self._store, self._start = store, start
        if self._remembers and "recipe" in brief.options.crew and not self.replayer:
            await asyncio.to_thread(self._find)
        return self.replayer

    def _find(self) -> None:
        for stored in self._store.recipes.starting_at(self._start):
            with contextlib.suppress(UsageError):  # made by a newer release, or given a date that it cannot write
                recipe = parsed(stored.recipe, stored.id)
                if (values := values_for(recipe, self._brief.template, self._brief.options.variables)) is not None:
                    unnamed = {
                        name: self._brief.options.variables.get(name)
                        for name in recipe.variables.keys() - values.keys()
                    }
                    if None in unnamed.values():
                        continue
                    values |= {name: each or "" for name, each in unnamed.items()}
                    self.replayer, self._stored_as = Replayer(recipe, values, is_chosen=False), stored.id
                    return

    async def learn(self, conclusion: Conclusion, driver: Driver, *, steered: bool = False) -> Conclusion:
        """Nothing is kept, neither a recipe nor a repair, unless the whole run was verified."""
        if steered:  # what a person changed this once must not come back unasked
            self._remembers, self._is_steered, self.why_not = False, True, "A person changed what it did."
            if not self._brief.options.save:
                return conclusion
        replayer, is_done, save = self.replayer, conclusion.status == "done", self._brief.options.save
        served = is_done and replayer is not None and replayer.verdict is not None and replayer.verdict.status == "done"
        teaches = is_done and not served and (self._remembers or self.is_wanted)
        recipe = await self._taught(driver) if teaches else None
        recipe = recipe and with_lists(recipe, self._not_abandoned(driver.steps), driver.secrets.redact)
        recipe = recipe and recipe.model_copy(
            update={"changes": made_in(driver.ledger), "requests": driver.gate.reads.used}
        )
        if is_done and not (served or teaches or self._brief.program):
            self.why_not = self.why_not or (
                "Memory is switched off." if not settings().memory else "It was only a part of its goal."
            )
        if replayer and served and replayer.repaired != replayer.recipe:
            recipe = replayer.repaired
            await self._keep_repair(replayer, driver)
        with contextlib.suppress(StoreError):  # the chore is over, and the user must hear how it went
            await asyncio.to_thread(self._keep, recipe, served)
        self.recipe = recipe = recipe or (replayer.recipe if replayer and served else None)
        if save and (recipe := recipe or self._stand_in):
            try:
                write_recipe(recipe, save)
            except OSError as error:
                return replace(
                    conclusion, status="error", reason=f"The run was done, but {save} was not written: {error}"
                )
            await driver.events.emit(Event("notice", f"saved the recipe as {save}"))
        return conclusion

    def _keep(self, recipe: Recipe | None, served: bool) -> None:
        replayer = self.replayer
        if replayer and self._stored_as:
            # A record or an option that a new value names may well be missing, through no fault of the recipe.
            is_as_learned = all(replayer.values.get(name) == value for name, value in replayer.recipe.variables.items())
            is_stuck = replayer.verdict is not None and replayer.verdict.status == "stuck"
            if served or (replayer.is_at_fault and (is_stuck or is_as_learned)):
                self._store.recipes.score(self._stored_as, served=served)
        if recipe and self._remembers:
            self._store.recipes.keep(recipe.plain())

    async def review(self, driver: Driver) -> str:
        """What keeps a model's programs from being learned, if anything does."""
        if self.replayer and self.replayer.verdict is None:  # the model has only a step of a recipe in hand
            return ""
        try:
            await self._recipe_of(await self._lesson(driver))
        except Untrusted as fault:
            return str(fault)
        except Exception:  # a chore that is done must be reported as done
            log.exception("the programs of this run could not be rehearsed")
        return ""

    async def _taught(self, driver: Driver) -> Recipe | None:
        try:
            if self._brief.program:
                return of_the_users_program(self._executions[-1], self._start, self._brief.options.variables)
            if self._written_by_models:
                return await self._from_programs(driver)
            return self._from_plain_steps(driver)
        except Untrusted as fault:
            self.why_not = without_passwords(str(fault), driver.passwords)
        except Exception:  # a chore that is done must be reported as done
            log.exception("no recipe could be made of this run")
            self.why_not = "No recipe could be made of it."
        return None

    @property
    def _written_by_models(self) -> list[Execution]:
        return [each for each in self._executions if each.by not in ("recipe", "program", "builtin")]

    async def _lesson(self, driver: Driver) -> Lesson:
        brief, executions = self._brief, self._written_by_models
        timeline = Timeline.of(executions, await driver.look(), brief.goal)
        host = Host(driver, brief.options, judging_model(brief.options, driver.budget, self._usage))
        template = without_passwords(brief.template, driver.passwords)
        return Lesson(executions, timeline, host, self._start, template, brief.options.variables)

    async def _recipe_of(self, lesson: Lesson) -> Recipe:
        """The same programs are not rehearsed twice: that takes time, and a model's calls if they judge."""
        programs = len(lesson.executions), lesson.executions[-1].draft
        if programs not in self._rehearsed:
            try:
                self._rehearsed[programs] = await lesson.recipe()
            except Untrusted as fault:
                self._rehearsed[programs] = fault
        if isinstance(taught := self._rehearsed[programs], Untrusted):
            raise taught
        return taught

    async def _from_programs(self, driver: Driver) -> Recipe:
        """What others did before the model's turn, such as logging in, goes before its program."""
        lesson = await self._lesson(driver)
        theirs = {step for each in lesson.executions for step in each.steps}
        before = self._not_abandoned([*takewhile(lambda each: each not in theirs, driver.steps)])
        opening = opening_of(before, driver.passwords)
        try:
            return preceded_by(opening, await self._recipe_of(lesson), driver.passwords)
        except Untrusted:
            given = {name: each for name, each in lesson.given.items() if name in slots_in(lesson.template)}
            program = f"{lesson.way_there()}do({quoted(lesson.template)})\n"
            in_words = Recipe(
                surefoot=VERSION, goal=lesson.template, url=self._start, variables=dict(given), program=program
            )
            self._stand_in = preceded_by(opening, in_words, driver.passwords)
            raise

    def _not_abandoned(self, steps: list[Step]) -> list[Step]:
        abandoned = self.replayer.abandoned if self.replayer else []
        login = login_among(abandoned)
        return [each for each in steps if each not in abandoned or each.action == "log_in" or each in login]

    def _from_plain_steps(self, driver: Driver) -> Recipe:
        """Where a person has added steps, the goal no longer tells them all, so they are kept as they were taken."""
        executions, brief = [each for each in self._executions if each.by == "builtin"], self._brief
        if len({each.program for each in executions}) != 1 or self._is_steered:
            return of_recorded_steps(self._not_abandoned(driver.steps), self._start)
        calls = [call for each in executions for call in each.calls if call.outcome and not call.error]
        variables = brief.options.variables
        return of_plain_steps(executions[0].program, calls, self._start, brief.template, variables, driver.passwords)

    async def _keep_repair(self, replayer: Replayer, driver: Driver) -> None:
        told = f"the recipe was repaired:\n{diff(replayer.recipe, replayer.repaired)}"
        path = self._brief.chosen and self._brief.chosen.path
        if path and not self._brief.options.save and not _rewritten(path, replayer):
            told += (
                f"\n{path} is left as it is, since writing it would lose its comments or layout: --save FILE keeps this"
            )
        await driver.events.emit(Event("notice", told))


def _rewritten(path: Path, replayer: Replayer) -> bool:
    with contextlib.suppress(OSError, UnicodeError):
        if path.read_text("utf-8") == as_yaml(replayer.recipe):
            write_recipe(replayer.repaired, path)
            return True
    return False
