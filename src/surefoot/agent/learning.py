"""Before a run, the recipe that fits it; after, the recipe that it has taught or repaired."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.core.errors import StoreError, UsageError
from surefoot.core.events import Event
from surefoot.core.result import Conclusion
from surefoot.core.settings import settings
from surefoot.navigators.recipe.distil import distil
from surefoot.navigators.recipe.files import as_yaml, check_destination, diff, parsed, write_recipe
from surefoot.navigators.recipe.format import Recipe, Words
from surefoot.navigators.recipe.navigator import Replayer
from surefoot.navigators.recipe.values import values_for

if TYPE_CHECKING:
    from surefoot.store.database import Store

log = logging.getLogger(__name__)


class Learning:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._remembers = settings().memory and not (brief.chosen or brief.is_partial)
        self._stored_as = ""
        self.is_wanted = brief.options.save is not None
        """Whether someone wants the recipe, even if nothing is to be remembered."""
        self.recipe: Recipe | None = None
        """The one that a run that is done has taught, repaired or followed."""
        chosen = brief.chosen
        self.replayer = Replayer(chosen.recipe, chosen.values, is_chosen=True) if chosen else None
        if brief.options.save:
            check_destination(brief.options.save)

    async def recall(self, store: Store, start: str) -> Replayer | None:
        """Called before the start page is opened."""
        brief = self._brief
        self._store, self._start = store, start
        if self._remembers and "recipe" in brief.options.crew:
            await asyncio.to_thread(self._find)
        return self.replayer

    def _find(self) -> None:
        for stored in self._store.recipes.starting_at(self._start):
            with contextlib.suppress(UsageError):  # made by a newer release, or given a date that it cannot write
                recipe = parsed(stored.recipe, stored.id)
                if (values := values_for(recipe, self._brief.template, self._brief.options.variables)) is not None:
                    self.replayer, self._stored_as = Replayer(recipe, values, is_chosen=False), stored.id
                    return

    async def learn(self, conclusion: Conclusion, driver: Driver, *, steered: bool = False) -> Conclusion:
        """Nothing is kept, neither a recipe nor a repair, unless the whole run was verified."""
        if steered:  # what a person changed this once must not come back unasked
            self._remembers = False
            if not self._brief.options.save:
                return conclusion
        replayer, is_done, save = self.replayer, conclusion.status == "done", self._brief.options.save
        served = is_done and replayer is not None and replayer.verdict is not None and replayer.verdict.status == "done"
        teaches = is_done and not served and (self._remembers or self.is_wanted)
        recipe = self._taught(conclusion, driver) if teaches else None
        if replayer and served and replayer.repaired != replayer.recipe:
            recipe = replayer.repaired
            await self._keep_repair(replayer, driver)
        with contextlib.suppress(StoreError):  # the chore is over, and the user must hear how it went
            await asyncio.to_thread(self._keep, recipe, served)
        self.recipe = recipe = recipe or (replayer.recipe if replayer and served else None)
        if save and recipe:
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

    def _taught(self, conclusion: Conclusion, driver: Driver) -> Recipe | None:
        brief, abandoned = self._brief, self.replayer.abandoned if self.replayer else []
        steps = [each for each in driver.steps if each not in abandoned or each.params.get("intent") == "log in"]
        answered = conclusion.answer is not None or conclusion.data is not None
        if answered and steps and steps[-1].action == "extract" and steps[-1].by not in ("builtin", "recipe"):
            answered = conclusion.data != steps[-1].outcome.data
        try:
            variables = brief.options.variables
            recipe = distil(
                steps, self._start, brief.template, variables, answered=answered, passwords=driver.passwords
            )
        except Exception:  # a chore that is done must be reported as done
            log.exception("no recipe could be made of this run")
            return None
        says_nothing = len(recipe.steps) == 1 and isinstance(recipe.steps[0], Words) and not recipe.steps[0].effect
        return None if says_nothing and not brief.options.save else recipe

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
