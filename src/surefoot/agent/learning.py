"""Finds the stored recipe for a goal before a run, and afterwards saves the recipe that the run has learned or repaired.

A run that is done leaves one of three: the recipe that it replayed, which may have healed itself, as after a renamed
button; a model's repair of a recipe that had stopped; or a new one, made from the program or the steps that ran. That
goes to the `--save` file if there is one, and to the store if memory is on. A draft is a model's program in progress.
The `crew` option lists who may take the goal: recipes, plain steps ("builtin") and models. A replay's `abandoned` steps
are those that it gave up by going back to the start page.
"""

from __future__ import annotations

import asyncio
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.recall import Found, recipe_for
from surefoot.browser.rewinding import Saved
from surefoot.core.errors import StoreError, UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion
from surefoot.core.settings import settings
from surefoot.programs.drafts import Draft
from surefoot.programs.execution import Execution
from surefoot.programs.source import Program
from surefoot.recipes.files import check_destination, diff, write_recipe, write_repair
from surefoot.recipes.format import Recipe
from surefoot.recipes.homes import pointer_to
from surefoot.recipes.interpreter import recipe_functions
from surefoot.recipes.learning.from_plain_steps import recipe_from_plain_steps
from surefoot.recipes.learning.from_programs import recipe_from_program, with_seen_entries
from surefoot.recipes.learning.from_steps import login_among, recipe_from_recorded_steps
from surefoot.recipes.learning.hiding import without_private_values
from surefoot.recipes.learning.taken import NotKept
from surefoot.recipes.lists import with_lists
from surefoot.recipes.navigator import Replayer
from surefoot.safety.ledger import Ledger
from surefoot.safety.verdict import count_changes_made

if TYPE_CHECKING:
    from surefoot.store.store import Store

log = logging.getLogger(__name__)


class Learning:
    def __init__(self, brief: Brief, executions: list[Execution]) -> None:
        self._brief, self._executions = brief, executions
        self._remembers = settings().memory and not (brief.chosen or brief.is_partial)
        """The store is left out if the user named the recipe, or the run is only the rest of an interrupted one."""
        self._found: Found | None = None
        self._kept = ""
        self.passed_over = ""
        """This explains why the file that this goal's recipe was saved as is not replayed."""
        self.draft: Draft | None = None
        """This is a model's program for the goal, once a model has had a turn."""
        self.repair: Replayer | None = None
        """This is the recipe as a model last repaired it."""
        self.is_wanted = brief.options.save is not None
        """This is true if the caller wants the recipe, even if memory is off."""
        self.recipe: Recipe | None = None
        """A run that is done has learned, repaired or replayed this recipe."""
        self.why_not = ""
        """This explains why a run that is done has no recipe."""
        self.replayer: Replayer | None = None
        if chosen := brief.chosen:
            self.replayer = Replayer(chosen.recipe, chosen.values, is_chosen=True, answered=chosen.answered)
        if brief.options.save:
            check_destination(brief.options.save)

    @property
    def can_be_mended(self) -> bool:
        """Returns whether the recipe is stuck, with the browser still where it stopped, so that a model can go on."""
        replayer, last = self.replayer, self._executions[-1] if self._executions else None
        if not replayer or self._replay_status != "stuck" or self._brief.options.strict:
            return False
        return last is replayer.execution and not replayer.abandoned

    @property
    def _replay_status(self) -> str | None:
        return self.replayer.verdict.status if self.replayer and self.replayer.verdict else None

    def begin_draft(self, ledger: Ledger, saved: Saved | None) -> Draft:
        """Starts a model's draft, which repairs the recipe that has stopped, or else writes the chore anew.

        A draft that `is_wanted` is to be kept as a recipe, and one with no `start` goes on from the current page.
        """
        brief, replayer = self._brief, self.replayer
        self.draft = draft = Draft(brief.start, brief.template, brief.options.variables, saved=saved)
        if replayer and self.can_be_mended:
            draft.given, draft.functions = {**draft.given, **replayer.values}, recipe_functions()
            draft.program = draft.mends = Program(replayer.recipe.program)
            draft.code, draft.execution, draft.is_wanted = draft.mends.code, replayer.execution, True
            draft.first_step = replayer.execution.first_step if replayer.execution else 0
        elif ledger.count:  # another navigator has written, so the model does only what is left
            draft.start, draft.first_intent = brief.start if brief.is_partial else None, len(ledger.intents)
        else:
            draft.is_wanted = self.is_wanted or (self._remembers and "recipe" in brief.options.crew)
        return draft

    async def recall(self, store: Store, start: str) -> Replayer | None:
        """Returns the replayer for the goal's recipe, if it has one. It is called before the start page is opened."""
        brief = self._brief
        self._store, self._start = store, start
        if self._remembers and "recipe" in brief.options.crew and not self.replayer:
            if isinstance(found := await asyncio.to_thread(self._find), str):
                self.passed_over = found
            else:
                self._found, self.replayer = found, Replayer(found.recipe, found.values, is_chosen=False)
        return self.replayer

    def _find(self) -> Found | str:
        return recipe_for(self._brief, self._store.recipes.starting_at(self._start))

    async def learn(self, conclusion: Conclusion, driver: Driver, *, steered: bool = False) -> Conclusion:
        """Saves the recipe or repair of a run that is done, unless a person `steered` it. Scores a stored recipe."""
        if steered:  # what a person changed this once must not come back unasked
            self.why_not = "A person changed what it did."
            return conclusion
        replayer, is_done, save = self.replayer, conclusion.status == "done", self._brief.options.save
        served = is_done and self._replay_status == "done"  # the recipe did it all, with no model's repair
        recipe = None
        if replayer and served:
            recipe = replayer.repaired if replayer.repaired != replayer.recipe else None
        elif is_done:
            recipe = self._new_recipe(driver)
        if replayer and recipe and (served or self.repair):
            await self._keep_repair(replayer.recipe, recipe, driver)
        is_new = recipe is not None
        self.recipe = recipe = recipe or (replayer.recipe if replayer and served else None)
        if save and recipe:
            try:
                self._save(recipe, save)
            except OSError as error:
                self.recipe = None
                reason = f"The run was done, but {save} was not written: {error}"
                return replace(conclusion, status="error", reason=reason)
        try:
            await asyncio.to_thread(self._score, served)
            if recipe and self._remembers and (save or is_new):
                await asyncio.to_thread(self._keep, recipe, is_a_repair=served or bool(self.repair))
        except StoreError as error:  # the chore is over, and the user must hear how it went
            if not (self.why_not or save or served):
                self.why_not = f"The store could not take it: {error}."
        return conclusion

    def _new_recipe(self, driver: Driver) -> Recipe | None:
        if not (self._remembers or self.is_wanted or self.repair):
            if not (self._brief.program or self.why_not):
                self.why_not = "It was only a part of its goal." if settings().memory else "Memory is switched off."
            return None
        if not (recipe := self._learned_recipe(driver)):
            return None
        made = count_changes_made(driver.ledger)
        return recipe.model_copy(update={"changes": made, "requests": driver.gate.reads.used})

    def news(self, conclusion: Conclusion) -> str:
        """Returns what became of the recipe, if the user has asked for one or has paid a model for it."""
        options, is_done = self._brief.options, conclusion.status == "done"
        if self._kept and (options.save or self.draft):
            return self._kept
        why = "A dry run keeps none." if options.dry_run else self.why_not if is_done else "The run was not done."
        if options.save:
            return f"{options.save} was not written, since there is no recipe. {why}"
        return f"no recipe was kept. {why}" if self.draft and is_done and why else ""

    def _save(self, recipe: Recipe, path: Path) -> None:
        """Writes the recipe, unless the file holds it already, in which case its comments and layout stay."""
        found = self._found
        if found and found.file and found.file.resolve() == path.resolve() and recipe == found.recipe:
            self._kept = f"{path} holds the recipe already, and is left as it is"
        else:
            write_recipe(recipe, path)
            self._kept = f"saved the recipe as {path}"
        self.why_not = ""

    def _score(self, served: bool) -> None:
        """Counts a success, or a failure if the recipe no longer fits the site. A refusal by the site is neither."""
        if (replayer := self.replayer) and self._found:
            # A record or an option that a new value names may well be missing, through no fault of the recipe.
            is_as_learned = all(replayer.values.get(name) == value for name, value in replayer.recipe.variables.items())
            if served or (replayer.is_at_fault and (self._replay_status == "stuck" or is_as_learned)):
                self._store.recipes.score(self._found.stored_as, served=served)

    def _keep(self, recipe: Recipe, *, is_a_repair: bool) -> None:
        """Stores the recipe, or a pointer to its file. Once a goal's recipe has a file, only --save replaces or moves it."""
        if save := self._brief.options.save:
            self._store.recipes.keep(pointer_to(save, recipe))
            return
        try:
            found = self._found or self._find()
        except UsageError as broken:
            self.why_not = f"It would hide the user's file: {broken}."
            return
        if not (isinstance(found, Found) and found.file):
            kept_as = self._store.recipes.keep(recipe.plain())
            self._kept = f"kept the recipe as {kept_as}, so this goal now needs no model"
        elif not is_a_repair:
            self.why_not = f"This goal's recipe is {found.file}, which only --save replaces."

    def _learned_recipe(self, driver: Driver) -> Recipe | None:
        try:
            execution = self.draft and self.draft.execution
            steps = execution.steps if execution else self._not_abandoned(driver.steps)
            recipe = with_lists(self._recipe_of_the_run(driver), steps, driver.secrets.redact)
            return without_private_values(recipe, driver.secrets, driver.credentials)
        except NotKept as fault:
            self.why_not = driver.credentials.named(str(fault))
        except Exception:  # a chore that is done must be reported as done
            log.exception("no recipe could be made of this run")
            self.why_not = "No recipe could be made of it."
        return None

    def _recipe_of_the_run(self, driver: Driver) -> Recipe:
        brief, draft = self._brief, self.draft
        if brief.program:
            return recipe_from_program(self._executions[-1], self._start, brief.options.variables, driver.credentials)
        if not draft:
            return self._from_plain_steps(driver)
        if draft.why_not_kept or not (draft.is_approved and draft.execution):
            raise NotKept(draft.why_not_kept or "The model did only a part of it.")
        if draft.mends and self.repair:
            return with_seen_entries(self.repair.repaired, draft.execution, self.repair.values)
        return recipe_from_program(
            draft.execution, self._start, draft.given, driver.credentials, brief.template, draft.named
        )

    def _not_abandoned(self, steps: list[Step]) -> list[Step]:
        """Leaves out the steps of a replay that gave up, except its login, on which the later steps rely."""
        abandoned = self.replayer.abandoned if self.replayer else []
        login = login_among(abandoned)
        return [each for each in steps if each not in abandoned or each.action == "log_in" or each in login]

    def _from_plain_steps(self, driver: Driver) -> Recipe:
        """Returns the recipe of the compiled steps, or a recording of the steps if they came from several programs."""
        executions, brief = [each for each in self._executions if each.by == "builtin"], self._brief
        if len({each.program for each in executions}) != 1:
            return recipe_from_recorded_steps(self._not_abandoned(driver.steps), self._start)
        calls = [call for each in executions for call in each.calls if call.outcome and not call.error]
        variables = brief.options.variables
        return recipe_from_plain_steps(
            executions[0].program, calls, self._start, brief.template, variables, driver.credentials
        )

    async def _keep_repair(self, old: Recipe, new: Recipe, driver: Driver) -> None:
        notice = f"the recipe was repaired:\n{diff(old, new)}"
        path = self._brief.chosen.path if self._brief.chosen else self._found and self._found.file
        if path and not self._brief.options.save and not write_repair(path, old, new):
            why = "writing it would lose its comments or layout"
            notice += f"\n{path} is left as it is, since {why}: --save FILE keeps this"
        await driver.events.emit(Event("notice", notice))
