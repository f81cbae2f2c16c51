"""Resumes an interrupted run from its journal, without sending any write (a request that changes something) twice.

A program is run again, and is given the stored results of the calls that it had made (`answered`). Where it starts:

- One with `change` blocks starts from the start page. Its first `for_good` calls reach to the end of its last finished
  block, or into a later one that has written. Of these, only the calls outside blocks are made again (`retraces`).
- Any other starts from the checkpoint of its last write: a `url`, with the number of finished `calls`, or with `model` if
  a model must work out the rest. Older runs stored the `steps` or the `goal` that was left.
- A run that had written nothing starts afresh.

First `--fate` settles each write with an unknown fate. Without it, a lost write outside a block is settled by its
effect on a page, and one in a block by the program's proof. If that fails, or the checkpoint does not say how to go on,
the run ends as `needs_human`. A write's `signs` are texts that a page would have gained or lost if it was kept. The
ledger's `standing` writes are those of the chore, without cookie consent and the like, which are `aside`. A `Brief` is
what a run is asked to do, and its `chosen` is the recipe to replay.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from surefoot.actions.guards.base import Guard
from surefoot.agent.brief import Brief
from surefoot.agent.checkpoints import shows
from surefoot.agent.earlier_runs import FINAL_STATUSES, this_process
from surefoot.agent.passes import HOW_TO_SETTLE
from surefoot.agent.recipe_files import Chosen
from surefoot.agent.reruns import ChoreLock, is_under_way, key_of, was_interrupted
from surefoot.agent.run import Run
from surefoot.browser.cookies import restore_cookies, storage_restored
from surefoot.core.errors import Refused, StoreError, UsageError
from surefoot.core.events import Event
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Fate, Step, Write
from surefoot.core.result import Conclusion, Result, Usage
from surefoot.core.text import map_strings
from surefoot.policy.credentials import restored
from surefoot.policy.secrets import Secrets
from surefoot.programs.source import Program
from surefoot.recipes.files import parsed
from surefoot.safety.verdict import unsettled
from surefoot.store.opening import open_store

if TYPE_CHECKING:
    from surefoot.store.runs import Entry, StoredRun

_SECONDS_TO_CARRY_ON = 12 * 3600


class _NoSteps(Guard):
    """Refuses every step. A program whose page is unknown may still run to its end, if that takes no further step."""

    def __init__(self, why: str) -> None:
        self._why = why

    async def hold_step(self, step: Step, params: dict[str, Any]) -> None:
        raise Refused("needs_human", self._why)


class Resumed(Run):
    """Continues a stored run. `changes` override its options, and `fate` says what became of a write with no response."""

    def __init__(
        self, run_id: str, changes: Mapping[str, Any] = {}, fate: Fate | None = None, *, again: Run | None = None
    ) -> None:
        """Takes the options and events of `again`, if that new run of the same command is given."""
        runs = open_store().runs
        self._stored = stored = runs.named(run_id)
        if stored.status in FINAL_STATUSES:
            raise UsageError(f"the run {stored.id} has ended as {stored.status}: there is nothing to resume")
        if is_under_way(stored):
            raise UsageError(f"the run {stored.id} is still going, in the process {stored.owner}")
        self._fate, self._is_the_same_command = fate, again is not None
        self._is_automatic = again is not None and again.id != stored.id
        self._changed = _raised_limits(stored.options, stored.state.get("spent", {})) | _merged(stored.options, changes)
        given = stored.options | self._changed
        brief = again.brief if again else _brief_of(stored, given)
        program = map_strings(stored.state.get("program", {}), brief.credentials.restored)
        has_blocks = "for_good" in program
        self._checkpoint = None if has_blocks else _last_checkpoint(runs.write_entries(stored.id), fate)
        reuses_results = bool(self._checkpoint) or has_blocks
        self._lacks_a_password = reuses_results and "{SHOWN_PASSWORD" in str(program.get("answered"))
        self._key = stored.state.get("chore") or key_of(brief)
        if has_blocks:
            brief = _from_the_start(brief, program)
        if self._checkpoint:
            brief = _rest_of(brief, self._checkpoint, program)
        super().__init__(brief, again.events if again else None, stored.id)
        self.closes = True

    async def refusal(self) -> Result | None:
        """Never refuses, since the run's writes may have to be settled even if no navigator can continue it."""
        return None

    async def _begin(self) -> None:
        stored, now = self._stored.options, self.journal.request()["options"]
        kept = stored | {name: now[name] for name in self._changed if name in now and name not in ("crew", "save")}
        if not await asyncio.to_thread(open_store().runs.take_over, self._stored, this_process(), kept):
            raise UsageError(f"the run {self.id} has just been resumed by another process")
        state, driver = self._stored.state, self.driver
        spent, budget = {} if self._is_the_same_command else state.get("spent", {}), driver.budget
        budget.steps, budget.cost = spent.get("steps", 0), spent.get("cost", 0.0)
        with budget.paused():
            budget.started -= spent.get("seconds", 0.0)
        self.usage.navigators |= {name: Usage(**each) for name, each in state.get("usage", {}).items()}
        driver.notes += state.get("notes", ())
        self.journal.cookies = state.get("cookies", [])
        self.journal.storage = state.get("storage", {})
        self.journal.program = state.get("program", {})
        await restore_cookies(driver.window, self.journal.cookies)
        self.journal.chore_lock = await asyncio.to_thread(ChoreLock, open_store(), self._key, self.id)
        await super()._begin()
        if self._is_automatic:
            notice = f"The same command was interrupted as the run {self.id}, which this carries on."
            if notice not in driver.notes:
                driver.notes.append(notice)
            await self.events.emit(Event("notice", f"{notice} --afresh would start anew."))

    async def _pursue(self) -> Conclusion:
        async with storage_restored(self.driver.window, self.journal.storage):
            return await self._settle_unknown_writes() or await self._carry_on()

    async def _settle_unknown_writes(self) -> Conclusion | None:
        """Returns why the run cannot go on, if so. Without `--fate`, a write in a block is left for the program's proof."""
        ledger = self.driver.ledger
        for intent in unsettled(ledger) if self._fate else ():
            ledger.settle(intent, is_kept=self._fate == "accepted", why="as a person said")
        outside_blocks = [write for each in ledger.intents if not each.is_a_block for write in each.writes]
        unknown = [each for each in ledger.standing if each.fate == "unknown"]
        for write in [each for each in unknown if self._fate or (each.was_lost and each in outside_blocks)]:
            if not await self._settle(write):
                why = f"The fate of a write is unknown ({write}), and no page shows its effect"
                return Conclusion("needs_human", f"{why}. {HOW_TO_SETTLE}")
        for write in (each for each in outside_blocks if ledger.found(each, "not kept")):
            ledger.note(write, "aside")  # it is to be sent again
        await self.journal.record()
        return None

    async def _carry_on(self) -> Conclusion:
        ledger, checkpoint = self.driver.ledger, self._checkpoint
        sent = "; ".join(str(each) for each in ledger.standing if each.fate != "refused")
        if self._lacks_a_password:
            why = "The program had read a password from a page, and that is not stored, so it cannot go on"
            return Conclusion("needs_human", f"{why}. Check the site, and give --afresh to start anew.")
        if checkpoint is None:
            return await super()._pursue()
        has_nothing_left = checkpoint.get("steps") == [] or checkpoint.get("goal") == ""
        if has_nothing_left and self._stored.status != "stuck":  # if it was, it failed a check that cannot be repeated
            return await self._only_verify(checkpoint, sent)
        lost = f"This went through: {sent}. What is left cannot be done safely from here."
        if "calls" in checkpoint:
            with contextlib.nullcontext() if checkpoint["url"] else self.driver.guarded_by(_NoSteps(lost)):
                return self._excuse_expired_check(await super()._pursue(), sent)
        if not _can_continue(checkpoint):
            return Conclusion("needs_human", lost)
        if checkpoint.get("model"):
            self.driver.notes.append(f"Before this run was interrupted it sent, and must not send again: {sent}")
        return await super()._pursue()

    async def _settle(self, write: Write) -> bool:
        if self._fate:
            self.driver.ledger.note(write, "kept" if self._fate == "accepted" else "not kept", "as a person said")
            return True
        if self.driver.ledger.may_be_doubled(write):  # no page shows whether it was applied once or twice
            return False
        for sign in self.journal.writes[write].get("signs", ()):
            with self.driver.only_looking():
                await self.driver.step("navigate", {"url": sign["url"]}, counted=False)
            if shows(sign, await self.driver.look()):
                self.driver.ledger.note(write, "kept", f"its effect shows at {sign['url']}")
                return True
        return False

    async def _only_verify(self, checkpoint: Entry, sent: str) -> Conclusion:
        await self.driver.step("navigate", {"url": urljoin(self._stored.url, checkpoint["url"])}, counted=False)
        claim = Conclusion("done", f"Nothing was left to do after {sent}.")
        return self._excuse_expired_check(await self._verify(claim), sent)

    def _excuse_expired_check(self, conclusion: Conclusion, sent: str) -> Conclusion:
        if conclusion.status != "failed" or self.driver.steps:
            return conclusion
        # A check may be false only because the message that it looks for has passed.
        return Conclusion("needs_human", f"This went through: {sent}. But now: {conclusion.reason}")

    def _result(self, conclusion: Conclusion) -> Result:
        result = super()._result(conclusion)
        result.evidence[:0] = (each for each in map(str, self.driver.ledger.standing) if each not in result.evidence)
        return result


async def resume_if_interrupted(run: Run) -> Run:
    """Returns the interrupted run of the same command, if that had written; and else the new run itself."""
    brief = run.brief
    if not brief.start or brief.options.dry_run or brief.options.afresh or isinstance(run, Resumed):
        return run
    try:
        store = await run.journal.opened()
        lock = run.journal.chore_lock = await asyncio.to_thread(ChoreLock, store, key_of(brief), run.id)
    except StoreError:  # the run will meet it too, and say so
        return run
    if not (last := lock.last) or not was_interrupted(last) or is_under_way(last):
        return run
    is_recent = time.time() - last.updated < _SECONDS_TO_CARRY_ON
    if is_recent and last.state.get("secrets") == brief.check_digits(last.id):  # a hash, to notice another account
        return await asyncio.to_thread(Resumed, last.id, again=run)
    if not all(each["is_provable"] for each in last.state["changes"]["intents"]):
        when = "with other secrets" if is_recent else f"on {time.strftime('%Y-%m-%d', time.localtime(last.updated))}"
        how = f"finish it with `surefoot resume {last.id}`, or give --afresh to start anew"
        lock.why_barred = f"the same command was interrupted {when}, after it had written; {how}"
    return run


def _last_checkpoint(writes: Mapping[int, Entry], fate: Fate | None) -> Entry | None:
    """Returns the checkpoint of the last write that was neither refused nor aside from the chore, as a login is."""
    counted = [each for each in writes.values() if not each.get("is_aside")]
    refused = ("refused", "unknown") if fate == "refused" else ("refused",)
    sent = [each for each in counted if each["fate"] not in refused]
    return sent[-1].get("bookmark", {}) if sent else None


def _from_the_start(brief: Brief, program: Entry) -> Brief:
    """Returns the brief that restarts a program with blocks, which is given its earlier calls' results again."""
    answered = program["answered"][: program["for_good"]]
    if brief.program:
        return replace(brief, program=replace(brief.program, answered=answered, retraces=True))
    if "recipe" not in program:
        return brief
    path, name = (brief.chosen.path, brief.chosen.name) if brief.chosen else (None, "")
    chosen = Chosen(parsed(program["recipe"], "its recipe"), program["values"], path, answered, name=name)
    return replace(brief, chosen=chosen, is_partial=True)


def _merged(own: Entry, changes: Mapping[str, Any]) -> Entry:
    """Returns the changed options, in which secrets add to the run's own."""
    if isinstance(secrets := changes.get("secrets"), list):
        return {**changes, "secrets": list(dict.fromkeys([*own["secrets"], *secrets]))}
    return {**changes}


def _raised_limits(options: Entry, spent: Entry) -> Entry:
    """Returns higher limits for steps and time that have run out. The cost limit is never raised."""
    more = {}
    for limit, used in (("max_steps", spent.get("steps", 0)), ("timeout", spent.get("seconds", 0))):
        usual = RunOptions.model_fields[limit].default
        if used >= options.get(limit, usual):
            more[limit] = used + usual
    return more


def _can_continue(checkpoint: Entry) -> bool:
    return bool(checkpoint.get("url")) and any(map(checkpoint.get, ("steps", "goal", "model")))


def _brief_of(stored: StoredRun, given: Entry) -> Brief:
    """Rebuilds a stored run's brief. A password or card number in it was not stored, and must be given as a secret."""
    specs, hidden = given["secrets"], given.get("hidden", ())
    if missing := [each for each in hidden if each not in specs]:
        how = f"give it as --secret {missing[0]}, or run the same command again"
        raise UsageError(f"the run was given a value that is not stored: {how}")
    values = {each.name: each.value for each in Secrets(hidden)}
    put_back = partial(restored, values=values)
    options = {name: each for name, each in given.items() if name not in ("recipe", "program", "hidden")}
    options |= {"url": stored.url, "secrets": [each for each in specs if each not in hidden]}
    checked = RunOptions.stored(map_strings(options, put_back))
    if program := stored.options.get("program"):
        brief = Brief.of(Program(put_back(program["code"], in_code=True), program["name"]), checked)
    elif recipe := stored.options.get("recipe"):
        brief = Brief.of(Chosen(parsed(recipe, stored.id), checked.variables), checked)
    else:
        brief = Brief.of(put_back(stored.goal), checked)
    brief.credentials.rename(values)
    return brief


def _rest_of(brief: Brief, checkpoint: Entry, program: Entry) -> Brief:
    """Returns the brief for what is left after the checkpoint. Its rules stay those of the original start URL."""
    if not (_can_continue(checkpoint) or "calls" in checkpoint):
        return brief
    url = urljoin(brief.start or "", checkpoint["url"])
    would_start_over = {"recipe", "builtin"} if checkpoint.get("model") else {"recipe"}
    crew = [each for each in brief.options.crew if each not in would_start_over]
    options = brief.options.model_copy(update={"crew": crew, "save": None})
    rest = replace(brief, start=url, options=options, chosen=None, is_partial=True)
    if goal := checkpoint.get("goal"):
        return replace(rest, goal=goal, template=goal)
    if steps := checkpoint.get("steps"):
        return replace(rest, chosen=Chosen(parsed({"surefoot": 1, "url": url, "steps": steps}, "what is left"), {}))
    if "calls" not in checkpoint:
        return rest
    answered = program["answered"][: checkpoint["calls"]]
    if brief.program:
        return replace(rest, program=replace(brief.program, answered=answered))
    if "recipe" not in program:
        return replace(rest, answered=answered)
    return replace(rest, chosen=Chosen(parsed(program["recipe"], "its recipe"), program["values"], answered=answered))
