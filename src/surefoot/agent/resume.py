"""Carrying on a run that was cut short: from its last write, or from the start if it made none."""

from __future__ import annotations

import asyncio
import os
import socket
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from surefoot.actions.gather import read_only
from surefoot.agent.brief import Brief
from surefoot.agent.checkpoints import shows
from surefoot.agent.journal import ENDED_FOR_GOOD, this_process
from surefoot.agent.recipe_files import Chosen
from surefoot.agent.run import Run
from surefoot.browser.cookies import restore_cookies
from surefoot.core.errors import UsageError
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Fate, Write
from surefoot.core.result import Conclusion, Result, Usage
from surefoot.navigators.recipe.files import parsed
from surefoot.navigators.recipe.format import VERSION, Recipe
from surefoot.store.opening import open_store

if TYPE_CHECKING:
    from surefoot.store.runs import Entry, StoredRun


def is_alive(run: StoredRun) -> bool | None:
    """Whether its process is still at work. None if that cannot be told from here."""
    host, _, pid = run.owner.rpartition(":")
    if run.status != "running":
        return False
    if host != socket.gethostname() or os.name != "posix":  # on Windows, signal 0 is not a question
        return None
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


class Resumed(Run):
    """`changes` are options that take the place of the run's own. `fate` is a person's word on a write that has none."""

    def __init__(self, run_id: str, changes: Mapping[str, Any] = {}, fate: Fate | None = None) -> None:
        runs = open_store().runs
        self._stored = stored = runs.named(run_id)
        if stored.status in ENDED_FOR_GOOD:
            raise UsageError(f"the run {stored.id} has ended as {stored.status}: there is nothing to resume")
        if is_alive(stored):
            raise UsageError(f"the run {stored.id} is still going, in the process {stored.owner}")
        self._fate = fate
        self._changed = _more_room(stored.options, stored.state.get("spent", {})) | _merged(stored.options, changes)
        given = stored.options | self._changed
        options = RunOptions.of({name: each for name, each in given.items() if name != "recipe"} | {"url": stored.url})
        recipe = stored.options.get("recipe")
        brief = Brief.of(Chosen(parsed(recipe, stored.id), options.variables) if recipe else stored.goal, options)
        counted = (each for each in runs.write_entries(stored.id).values() if not each.get("is_aside"))
        sent = [
            each for each in counted if (fate or "unknown" if each["fate"] == "unknown" else each["fate"]) != "refused"
        ]
        self._bookmark: Entry | None = sent[-1].get("bookmark", {}) if sent else None
        super().__init__(_rest_of(brief, self._bookmark) if self._bookmark else brief, run_id=stored.id)

    async def _begin(self) -> None:
        stored, now = self._stored.options, self.journal.request()["options"]
        kept = stored | {name: now[name] for name in self._changed if name in now and name not in ("crew", "save")}
        if not await asyncio.to_thread(open_store().runs.take_over, self._stored, this_process(), kept):
            raise UsageError(f"the run {self.id} has just been resumed by another process")
        state, driver = self._stored.state, self.driver
        spent, budget = state.get("spent", {}), driver.budget
        budget.steps, budget.cost = spent.get("steps", 0), spent.get("cost", 0.0)
        with budget.paused():
            budget.started -= spent.get("seconds", 0.0)
        self.usage.navigators |= {name: Usage(**each) for name, each in state.get("usage", {}).items()}
        driver.notes += state.get("notes", ())
        self.journal.cookies = state.get("cookies", [])
        await restore_cookies(driver.window, self.journal.cookies)
        await super()._begin()

    async def _pursue(self) -> Conclusion:
        ledger, bookmark = self.driver.ledger, self._bookmark
        for write in [each for each in ledger.writes if each.fate == "unknown"]:
            if not await self._settle(write):
                return Conclusion(
                    "needs_human",
                    f"The fate of a write is unknown ({write}), and no page shows its effect. Check the site, then give "
                    "`surefoot resume` --fate accepted if it went through, or --fate refused if it did not.",
                )
        ledger.writes[:] = (each for each in ledger.writes if each.fate != "refused")
        await self.journal.record()
        sent = "; ".join(map(str, ledger.writes))
        if bookmark is None:
            return await super()._pursue()
        # A run that was stuck with nothing left to do failed a check that cannot be made again.
        if (bookmark.get("steps") == [] or bookmark.get("goal") == "") and self._stored.status != "stuck":
            return await self._only_verify(bookmark, sent)
        if not _leads_on(bookmark):
            return Conclusion(
                "needs_human", f"This went through: {sent}. What is left cannot be done safely from here."
            )
        if bookmark.get("model"):
            self.driver.notes.append(f"Before this run was interrupted it sent, and must not send again: {sent}")
        return await super()._pursue()

    async def _settle(self, write: Write) -> bool:
        if self._fate:
            write.fate, write.remark = self._fate, "as a person said"
            return True
        for sign in self.journal.writes[write].get("signs", ()):
            with read_only(self.driver):
                await self.driver.step("navigate", {"url": sign["url"]}, counted=False)
            if shows(sign, await self.driver.look()):
                write.fate, write.remark = "accepted", f"its effect shows at {sign['url']}"
                return True
        return False

    async def _only_verify(self, bookmark: Entry, sent: str) -> Conclusion:
        await self.driver.step("navigate", {"url": urljoin(self._stored.url, bookmark["url"])}, counted=False)
        conclusion = await self._verify(Conclusion("done", f"Nothing was left to do after {sent}."))
        if conclusion.status != "failed":
            return conclusion
        # A check may be false only because the message that it looks for has passed.
        return Conclusion("needs_human", f"This went through: {sent}. But now: {conclusion.reason}")

    def _result(self, conclusion: Conclusion) -> Result:
        result = super()._result(conclusion)
        result.evidence[:0] = (told for each in self.driver.ledger.writes if (told := str(each)) not in result.evidence)
        return result


def _merged(own: Entry, changes: Mapping[str, Any]) -> Entry:
    """A secret that is given again adds to the run's own."""
    secrets = changes.get("secrets")
    return (
        {**changes, "secrets": list(dict.fromkeys([*own["secrets"], *secrets]))}
        if isinstance(secrets, list)
        else {**changes}
    )


def _more_room(options: Entry, spent: Entry) -> Entry:
    """Steps and time that have run out are granted anew, since the user asks to go on. Money is not."""
    more = {}
    for limit, used in (("max_steps", spent.get("steps", 0)), ("timeout", spent.get("seconds", 0))):
        usual = RunOptions.model_fields[limit].default
        if used >= options.get(limit, usual):
            more[limit] = used + usual
    return more


def _leads_on(bookmark: Entry) -> bool:
    return bool(bookmark.get("url")) and any(map(bookmark.get, ("steps", "goal", "model")))


def _rest_of(brief: Brief, bookmark: Entry) -> Brief:
    """The rules stay those of the run's own start."""
    if not _leads_on(bookmark):
        return brief
    url = urljoin(brief.start or "", bookmark["url"])
    barred = {"recipe", "builtin"} if bookmark.get("model") else {"recipe"}
    crew = [each for each in brief.options.crew if each not in barred]
    options = brief.options.model_copy(update={"crew": crew, "save": None})
    steps, goal = bookmark.get("steps"), bookmark.get("goal") or brief.goal
    chosen = Chosen(Recipe.model_validate({"surefoot": VERSION, "url": url, "steps": steps}), {}) if steps else None
    return replace(brief, goal=goal, template=goal, start=url, options=options, chosen=chosen, is_partial=True)
