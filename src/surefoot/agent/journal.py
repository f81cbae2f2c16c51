"""Writing a run down as it goes: each step before and after, and each write before it leaves."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from surefoot.actions.driver import Driver
from surefoot.agent import change_record
from surefoot.agent.brief import Brief
from surefoot.agent.checkpoints import Checkpoints
from surefoot.agent.earlier_runs import ENDED_FOR_GOOD, EarlierRuns, this_process
from surefoot.agent.reruns import SECONDS_BETWEEN_SIGNS_OF_LIFE, Claim, name_of
from surefoot.agent.timeline import Timeline
from surefoot.browser.cookies import cookies_of, local_storage_of
from surefoot.core.errors import StoreError
from surefoot.core.events import Event
from surefoot.core.outcome import Step, Write
from surefoot.core.result import Result, Usage
from surefoot.core.text import with_texts
from surefoot.extraction.schema import json_schema
from surefoot.programs.blocks import Blocks
from surefoot.store.lock_patience import waiting_at_most
from surefoot.store.opening import open_in_background

if TYPE_CHECKING:
    from surefoot.store.runs import Entry
    from surefoot.store.store import Store

_SECONDS_UNSAVED = 0.25
"""A step that sends nothing does not wait for the store. It is saved this much later, or with the next write."""


def _entry_of(write: Write, kept: Entry) -> Entry:
    """To a resumed run more is beside the job than to this one: a login, which it will need again."""
    return kept | asdict(write) | {"is_aside": write.is_aside or kept.get("is_aside", False)}


class Journal:
    """A listener. If it cannot write, the run stops, and a write that is waiting is not sent."""

    def __init__(self, run_id: str, brief: Brief, usage: Usage) -> None:
        self._run_id = run_id
        self._brief = brief
        self._usage = usage
        with waiting_at_most(brief.options.timeout):
            self._opening = open_in_background()
        self._in_order = asyncio.Lock()
        self.timeline = Timeline()
        self.checkpoints = Checkpoints()
        self.writes: dict[Write, Entry] = {}
        """Each with what is kept beside it."""
        self.cookies: list[Entry] = []
        self.storage: Entry = {}
        self.program: Entry = {}
        """How far the program of a resumed run had come, until it runs again."""
        self._stored: dict[int, Entry] = {}
        self._steps: dict[Step, int] = {}
        self._unsaved: dict[int, Entry] = {}
        self._saving: asyncio.Task[None] | None = None
        self._is_ending = asyncio.Event()
        self._last_step = 0
        self._in_hand: Step | None = None
        self._unplanned: Write | None = None
        """The last write, until the program's next line has said what is left after it."""
        self._urls: set[str] = set()
        self._credentials_stored = 0
        self._change_rows: dict[int, Entry] = {}
        self.blocks = Blocks()
        self.claim: Claim | None = None
        """Set for a run that may not write while the same chore does."""
        self._signs_of_life: asyncio.Task[None] | None = None
        self.prunes = True
        """Whether it prunes the store as it ends. A batch does so once, for all its rows."""
        self.pictures_a_failure = False
        """Whether a run that is not done keeps a picture of its last page, even without `screenshots`."""
        self.was_cut_short = False
        self._begun = False

    async def opened(self) -> Store:
        self.store = await asyncio.wrap_future(self._opening)
        return self.store

    async def record_refusal(self, result: Result) -> None:
        """For a run that ends before it has a browser. It can still be shown, and resumed with a model."""
        runs = self.store.runs
        start = self._brief.secrets.redact(self._brief.start or "")
        await asyncio.to_thread(runs.begin, self._run_id, start, this_process(), **self.request())
        await asyncio.to_thread(
            runs.record, self._run_id, status=result.status, reason=result.reason, result=result.to_json()
        )

    async def begin(self, driver: Driver) -> None:
        """A run that has been begun before takes up its earlier writes, so that none is sent again."""
        self._driver, brief = driver, self._brief
        await self.opened()
        self._earlier_runs = EarlierRuns(self.store.runs, self._run_id)
        self.start = brief.secrets.redact(brief.start or driver.window.tab.url)
        self._credentials_stored = len(brief.credentials)
        if not await self._in_time(self.store.runs.begin, self._run_id, self.start, this_process(), **self.request()):
            await asyncio.to_thread(self._take_up)
        self._begun = True

    def _take_up(self) -> None:
        from surefoot.store.runs import write_from

        self._last_step = max(self.store.runs.step_entries(self._run_id), default=0)
        self._stored = self.store.runs.write_entries(self._run_id)
        self.writes = {write_from(each): each for each in self._stored.values()}
        self._change_rows = self.store.runs.change_rows(self._run_id)
        state = with_texts(self.store.runs.named(self._run_id).state.get("changes"), self._brief.credentials.restored)
        change_record.take_up(state, dict(enumerate(self.writes, 1)), self._driver.ledger, self.blocks)

    async def hear(self, event: Event) -> None:
        self.timeline.hear(event)
        step, driver = event.step, self._driver
        if event.kind == "change" or (event.write and not event.write.is_aside):
            await self._hold_the_chore()
        if event.kind == "change":
            await self.record(state=self._state())
        elif event.kind == "write" and event.write and step:
            is_guarded = driver.block and driver.block.is_provable  # its guard has just found it still needed
            if not (event.write.is_draft or event.write.method == "PUT" or is_guarded or self._brief.options.afresh):
                await self._in_time(self._earlier_runs.refuse_repeat, event.write)
            self.writes[event.write] = {"step": self._last_step} | self.checkpoints.at_write(
                self._in_hand or step, event.write
            )
            await self.record(state=self._state())
        elif event.kind == "write" and event.write:  # a person's, after which nobody knows what is left to do
            self.writes[event.write] = {"step": self._last_step, "bookmark": {}}
            await self.record(state=self._state())
        elif event.kind == "line":
            checkpoint = self.checkpoints.at_line(self._url())
            if checkpoint and self._unplanned:
                self.writes[self._unplanned]["bookmark"], self._unplanned = checkpoint, None
                await self.record(state=self._state())
        elif step and not event.depth and (step in self._steps or step in driver.steps[-1:]):
            await (self._before(step) if event.kind == "start" else self._after(step))

    async def _hold_the_chore(self) -> None:
        async def give_signs_of_life() -> None:
            while True:
                await asyncio.sleep(SECONDS_BETWEEN_SIGNS_OF_LIFE)
                with contextlib.suppress(StoreError):  # the next write will meet it too
                    await self.record()

        if self.claim and not self.claim.is_held:
            await self.claim.make()
            self._signs_of_life = self._signs_of_life or asyncio.create_task(give_signs_of_life())

    async def _before(self, step: Step) -> None:
        self._in_hand = step
        if self.checkpoints.wants_to_see(step) and not self._driver.window.tab.posted:
            self.checkpoints.see(await self._driver.look())
        self.checkpoints.note_start(step)
        await self._note(step, ended=False)

    async def _after(self, step: Step) -> None:
        self._in_hand = None
        self.checkpoints.note_end(step)
        for write in (each for each in step.outcome.writes if each in self.writes):
            self.writes[write]["bookmark"], self._unplanned = self.checkpoints.after_step(step, self._url()), write
        self._urls |= {step.started_on, step.outcome.url}
        if step.outcome.requests or step.outcome.navigated:
            self.cookies = await cookies_of(self._driver.window, self._urls)
        if step.outcome.writes or step.outcome.navigated:
            self.storage |= await local_storage_of(self._driver.window)
        await self._note(step, ended=True)

    async def _note(self, step: Step, *, ended: bool) -> None:
        self._unsaved |= self._entry(step, ended=ended)
        if self._saving and self._saving.done():
            saving, self._saving = self._saving, None
            saving.result()
        if step.commits or step.outcome.writes:
            await self.record(state=self._state())
        elif not self._saving:
            self._saving = asyncio.create_task(self._save_soon())

    async def _save_soon(self) -> None:
        while self._unsaved:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._is_ending.wait(), _SECONDS_UNSAVED)
                return
            await self.record(state=self._state())

    def _url(self) -> str:
        """The answer to a POST cannot be opened again."""
        tab = self._driver.window.tab
        return "" if tab.posted else self._driver.secrets.redact(tab.url)

    async def end(self, result: Result | None) -> None:
        """None is for a run that was interrupted. Cookies are kept only while there is something to resume."""
        if not self._begun:
            return
        self._is_ending.set()
        if self._signs_of_life:
            self._signs_of_life.cancel()
        if self._saving:  # what it could not save is tried again below
            await asyncio.gather(self._saving, return_exceptions=True)
        if result and (self._brief.options.screenshots or (self.pictures_a_failure and result.status != "done")):
            await self.timeline.take_picture(self._driver)
        told = {"status": result.status, "reason": result.reason, "result": result.to_json()} if result else {}
        state = {} if result and result.status in ENDED_FOR_GOOD else self._state()
        state["ending"] = self.timeline.ending()
        with contextlib.suppress(StoreError):  # the work is over, and its result must not be lost for this
            await self.record(state=state, **told or {"status": "interrupted"})
            if result and self.prunes:
                await self._in_time(self.store.prune_by_age)

    async def reopen_logged_out(self) -> None:
        """Lets a run that ended because its login ran out be resumed, without the cookies of that login."""
        self.cookies, self.storage = [], {}
        await self.record(state=self._state(), status="interrupted")

    async def record(self, **what: Any) -> None:
        """With it go the steps and writes that are new or have changed: an answer may come long after its step."""
        async with self._in_order:
            now = {number: _entry_of(write, kept) for number, (write, kept) in enumerate(self.writes.items(), 1)}
            what["write_entries"] = {number: each for number, each in now.items() if each != self._stored.get(number)}
            what["step_entries"] = steps = dict(self._unsaved)
            rows, kept = (
                change_record.rows_of(self._driver.ledger, name_of(self._brief), self.start, self._change_rows),
                self._change_rows,
            )
            what["change_rows"] = {each: rows.get(each) for each in rows | kept if rows.get(each) != kept.get(each)}
            what["held_by"] = this_process() if self.claim and self.claim.is_held else None
            if self._credentials_stored != len(self._brief.credentials):  # one was known only once it was typed
                self._credentials_stored = len(self._brief.credentials)
                what |= self.request()
            await self._in_time(self.store.runs.record, self._run_id, **self._without_credentials(what))
            self._stored, self._change_rows = now, rows
            self._unsaved = {number: each for number, each in self._unsaved.items() if each is not steps.get(number)}

    async def _in_time(self, write: Callable[..., Any], *args: Any, **named: Any) -> Any:
        """A locked store is said to be locked before the run's own time is up."""
        with waiting_at_most(self._driver.budget.seconds_left):
            return await asyncio.to_thread(write, *args, **named)

    def _without_credentials(self, what: Entry) -> Entry:
        credentials = self._brief.credentials
        return dict(with_texts(what, credentials.named)) if credentials else what

    def _entry(self, step: Step, *, ended: bool) -> dict[int, Entry]:
        if step not in self._steps:
            self._steps[step] = self._last_step = self._last_step + 1
        more = {"started_on": step.started_on, "target": step.target, "commits": step.commits, "ended": ended}
        return {self._steps[step]: to_jsonable_python(step.to_json() | more | self.timeline.of(step), fallback=str)}

    def _state(self) -> Entry:
        budget = self._driver.budget
        return {
            "cookies": self.cookies,
            "storage": self.storage,
            "program": self.checkpoints.program_state() or self.program,
            "changes": change_record.state_of(
                self._driver.ledger, self.blocks, {each: at for at, each in enumerate(self.writes, 1)}
            ),
            "chore": self.claim and self.claim.key,
            "cut_short": self.was_cut_short,
            "secrets": self._brief.check_digits(self._run_id),
            "notes": list(self._driver.notes),
            "spent": {"steps": budget.steps, "seconds": budget.seconds_used, "cost": budget.cost},
            "usage": {name: each.to_json() for name, each in self._usage.navigators.items()},
        }

    def request(self) -> Entry:
        """The goal and the options that were given, with secrets by name only."""
        brief, options = self._brief, self._brief.options
        given = {
            name: getattr(options, name) for name in options.model_fields_set - {"output_schema", "url", "watcher"}
        }
        given = {name: each for name, each in given.items() if not callable(each)}
        given |= {"secrets": list(options.secrets), "files": [each.absolute() for each in options.files]}
        given |= {"confirm": bool(brief.rules.confirm), "folder": options.folder and options.folder.absolute()}
        if options.output_schema is not None:
            given["schema"] = json_schema(options.output_schema)
        if brief.chosen:
            given["recipe"] = brief.chosen.recipe.plain()
        if brief.program:
            given["program"] = {"code": brief.secrets.redact(brief.program.code), "name": brief.program.name}
        request = {"goal": brief.template, "options": to_jsonable_python(given, fallback=str)}
        stored = self._without_credentials(request)
        if stored != request:
            names = brief.credentials.given.values()
            stored["options"]["hidden"] = [each for each in names if f"{{{each}}}" in str(stored)]
        return stored
