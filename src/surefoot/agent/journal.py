"""Saves a run to the store as it goes: each step before and after it runs, and each write before it leaves the browser.

A write is a request that may change something. Each is stored with a checkpoint (`bookmark`), which says where a resumed
run would go on without repeating it. The run's first write also takes the chore's lock, unless it is aside from the
chore, as a login is. The state is all else that a resume needs, and of its long lists only the new tails are saved.

A checkpoint is guessed as the write leaves, and improved when its step ends and at the program's next `line` event.
A `change` event marks either end of a `change` block. A write that a recent, unfinished run sent with no response is
refused, unless a repeat is safe or `--afresh` is given. Passwords and card numbers are stored by name, and `edition`
changes when another is found.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic_core import to_jsonable_python

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.change_record import ChangeRecord
from surefoot.agent.checkpoints import Checkpoints
from surefoot.agent.earlier_runs import FINAL_STATUSES, EarlierRuns, this_process
from surefoot.agent.reruns import SECONDS_BETWEEN_HEARTBEATS, ChoreLock, name_of
from surefoot.agent.timeline import Timeline
from surefoot.browser.cookies import cookies_of, local_storage_of
from surefoot.core.errors import StoreError
from surefoot.core.events import Event
from surefoot.core.outcome import Step, Write
from surefoot.core.result import Result, Usage
from surefoot.core.text import map_strings
from surefoot.extraction.schema import json_schema
from surefoot.programs.blocks import Blocks
from surefoot.store.lock_patience import waiting_at_most
from surefoot.store.opening import open_in_background

if TYPE_CHECKING:
    from surefoot.store.runs import Entry, Tail
    from surefoot.store.store import Store

_SECONDS_UNSAVED = 0.25
"""A step that sends nothing does not wait for the store. It is saved this much later, or with the next write."""


def _outcome(result: Result | None) -> Entry:
    if not result:
        return {"status": "interrupted"}
    return {"status": result.status, "reason": result.reason, "result": result.to_json()}


def _take_long_lists(state: Entry) -> dict[str, list[Any]]:
    """Empties the state's lists that grow with the run, and returns them by path."""
    lists = {}
    for part, name in (("program", "answered"), ("changes", "intents")):
        lists[f"{part}.{name}"] = state.get(part, {}).get(name, [])
        if lists[f"{part}.{name}"]:
            state[part] = state[part] | {name: []}
    return lists


class Journal:
    """Listens to a run's events. If it cannot save, the run stops, and a write that is waiting is not sent."""

    def __init__(self, run_id: str, brief: Brief, usage: Usage) -> None:
        self._run_id = run_id
        self._brief = brief
        self._usage = usage
        with waiting_at_most(brief.options.timeout):
            self._opening = open_in_background()
        self._lock = asyncio.Lock()
        self.timeline = Timeline()
        self.checkpoints = Checkpoints()
        self.writes: dict[Write, Entry] = {}
        """This maps each write to its step's number and its checkpoint."""
        self.cookies: list[Entry] = []
        self.storage: Entry = {}
        self.program: Entry = {}
        """This holds the progress of a resumed run's program, until that runs again."""
        self._steps: dict[Step, int] = {}
        self._unsaved: dict[str, dict[int, Any]] = {"step_entries": {}, "write_entries": {}, "change_rows": {}}
        self._noted: set[Write] = set()
        """These writes have a new entry in `writes`."""
        self._saved_lists: dict[str, list[Any]] = {}
        self._saving: asyncio.Task[None] | None = None
        self._is_ending = asyncio.Event()
        self._last_step = 0
        self._current_step: Step | None = None
        self._awaiting_checkpoint: Write | None = None
        """This is the last write, until the program's next line has shown what is left after it."""
        self._url_by_host: dict[str | None, str] = {}
        self._credentials_hidden: object = None
        self.blocks = Blocks()
        self.chore_lock: ChoreLock | None = None
        """This is set for a run that may not write while another run of the same chore does."""
        self._heartbeat: asyncio.Task[None] | None = None
        self.prunes = True
        """A batch turns this off, and prunes the store once for all its rows."""
        self.pictures_a_failure = False
        """If true, a run that is not done keeps a picture of its last page, even without `screenshots`."""
        self.was_cut_short = False
        self._begun = False

    async def opened(self) -> Store:
        self.store = await asyncio.wrap_future(self._opening)
        return self.store

    async def record_refusal(self, result: Result) -> None:
        """Saves a run that ends before it has a browser, so that it can still be shown, and resumed with a model."""
        runs = self.store.runs
        start = self._brief.secrets.redact(self._brief.start or "")
        await asyncio.to_thread(runs.begin, self._run_id, start, this_process(), **self.request())
        await asyncio.to_thread(runs.record, self._run_id, **_outcome(result))

    async def begin(self, driver: Driver) -> None:
        """Starts the journal. A run that has begun before loads its earlier writes, so that none is sent again."""
        self._driver, brief = driver, self._brief
        runs = (await self.opened()).runs
        self._earlier_runs = EarlierRuns(runs, self._run_id)
        self.start = brief.secrets.redact(brief.start or driver.window.tab.url)
        self._changes = ChangeRecord(driver.ledger, self.start)
        self._credentials_hidden = brief.credentials.edition
        if not await self._call_store(runs.begin, self._run_id, self.start, this_process(), **self.request()):
            await asyncio.to_thread(self._load_earlier_writes)
        self._begun = True

    def _load_earlier_writes(self) -> None:
        from surefoot.store.runs import write_from

        runs = self.store.runs
        self._last_step = max(runs.step_entries(self._run_id), default=0)
        self.writes = {write_from(each): each for each in runs.write_entries(self._run_id).values()}
        self._changes.rows = runs.change_rows(self._run_id)
        state = map_strings(runs.named(self._run_id).state.get("changes"), self._brief.credentials.restored)
        self._changes.restore(state, self.writes, self.blocks)

    async def hear(self, event: Event) -> None:
        self.timeline.hear(event)
        step, write, driver = event.step, event.write, self._driver
        if event.kind == "change" or (write and not write.is_aside):
            await self._lock_the_chore()
        if event.kind == "change":
            await self.record(with_state=True)
        elif event.kind == "write" and write:
            if step and not self._is_allowed_to_repeat(write):
                await self._call_store(self._earlier_runs.refuse_repeat, write)
            # A write with no step is a person's, and nobody knows what is left to do after it.
            checkpoint = self.checkpoints.at_write(self._current_step or step, write) if step else {"bookmark": {}}
            self._note_write(write, step=self._last_step, **checkpoint)
            await self.record(with_state=True)
        elif event.kind == "line":
            if self._awaiting_checkpoint and (bookmark := self.checkpoints.at_line(self._url())):
                self._note_write(self._awaiting_checkpoint, bookmark=bookmark)
                self._awaiting_checkpoint = None
                await self.record(with_state=True)
        elif step and not event.depth and (step in self._steps or step in driver.steps[-1:]):  # not a part of a step
            await (self._before(step) if event.kind == "start" else self._after(step))

    def _is_allowed_to_repeat(self, write: Write) -> bool:
        is_harmless_twice, block = write.is_draft or write.method == "PUT", self._driver.block
        was_found_needed = bool(block and block.is_provable)  # the `if` before its block has just read the site
        return is_harmless_twice or was_found_needed or self._brief.options.afresh

    def _note_write(self, write: Write, **entry: Any) -> None:
        self.writes[write] = entry if "step" in entry else self.writes[write] | entry
        self._changes.numbers.setdefault(write, len(self.writes))
        self._noted.add(write)

    async def _lock_the_chore(self) -> None:
        async def send_heartbeats() -> None:
            while True:
                await asyncio.sleep(SECONDS_BETWEEN_HEARTBEATS)
                with contextlib.suppress(StoreError):  # the next write will meet it too
                    await self.record()

        if self.chore_lock and not self.chore_lock.is_held:
            await self.chore_lock.acquire()
            self._heartbeat = self._heartbeat or asyncio.create_task(send_heartbeats())

    async def _before(self, step: Step) -> None:
        self._current_step = step
        if self.checkpoints.needs_page(step) and not self._driver.window.tab.posted:
            self.checkpoints.see(await self._driver.look())
        self.checkpoints.note_start(step)
        await self._note(step, ended=False)

    async def _after(self, step: Step) -> None:
        self._current_step = None
        self.checkpoints.note_end(step)
        for write in (each for each in step.outcome.writes if each in self.writes):
            self._note_write(write, bookmark=self.checkpoints.after_step(step, self._url()))
            self._awaiting_checkpoint = write
        self._url_by_host |= {urlsplit(each).hostname: each for each in (step.started_on, step.outcome.url)}
        if step.outcome.requests or step.outcome.navigated:
            self.cookies = await cookies_of(self._driver.window, self._url_by_host.values())
        if step.outcome.writes or step.outcome.navigated:
            self.storage = self.storage | await local_storage_of(self._driver.window)
        await self._note(step, ended=True)

    async def _note(self, step: Step, *, ended: bool) -> None:
        if step not in self._steps:
            self._steps[step] = self._last_step = self._last_step + 1
        more = {"started_on": step.started_on, "target": step.target, "commits": step.commits, "ended": ended}
        entry = to_jsonable_python(step.to_json() | more | self.timeline.of(step), fallback=str)
        self._unsaved["step_entries"][self._steps[step]] = entry
        if self._saving and self._saving.done():
            saving, self._saving = self._saving, None
            saving.result()
        if step.commits or step.outcome.writes:
            await self.record(with_state=ended)  # a write that the step sends saves the state before it leaves
        elif not self._saving:
            self._saving = asyncio.create_task(self._save_soon())

    async def _save_soon(self) -> None:
        while self._unsaved["step_entries"]:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._is_ending.wait(), _SECONDS_UNSAVED)
                return
            await self.record(with_state=True)

    def _url(self) -> str:
        """Returns the tab's URL, or nothing for the response to a POST, which cannot be opened again."""
        tab = self._driver.window.tab
        return "" if tab.posted else self._driver.secrets.redact(tab.url)

    async def end(self, result: Result | None) -> None:
        """Saves the result, which is None after an interrupt. Cookies are kept only if the run can be resumed."""
        if not self._begun:
            return
        self._is_ending.set()
        if self._heartbeat:
            self._heartbeat.cancel()
        if self._saving:  # what it could not save is tried again below
            await asyncio.gather(self._saving, return_exceptions=True)
        if result and (self._brief.options.screenshots or (self.pictures_a_failure and result.status != "done")):
            await self.timeline.take_picture(self._driver)
        can_resume = not (result and result.status in FINAL_STATUSES)
        with contextlib.suppress(StoreError):  # the work is over, and its result must not be lost for this
            await self.record(with_state=can_resume, state={"ending": self.timeline.ending()}, **_outcome(result))
            if result and self.prunes:
                await self._call_store(self.store.prune_by_age)

    async def reopen_logged_out(self) -> None:
        """Lets a run that ended because its login ran out be resumed, without the cookies of that login."""
        self.cookies, self.storage = [], {}
        await self.record(with_state=True, status="interrupted")

    async def record(self, *, with_state: bool = False, **columns: Any) -> None:
        """Saves the columns with every step, write and change that is new or has changed, as after a late response."""
        async with self._lock:
            self._collect_changes()
            entries = {table: dict(each) for table, each in self._unsaved.items()}
            if self._credentials_hidden != self._brief.credentials.edition:  # one was known only once it was typed
                self._credentials_hidden = self._brief.credentials.edition
                columns |= self.request()
                self._saved_lists = {}
            if with_state:
                columns["state"] = self._state() | columns.get("state", {})
            lists = _take_long_lists(columns["state"]) if "state" in columns else {}
            columns = self._without_credentials(columns | entries) | {"tails": self._unsaved_tails(lists)}
            held_by = this_process() if self.chore_lock and self.chore_lock.is_held else None
            await self._call_store(self.store.runs.record, self._run_id, held_by=held_by, **columns)
            self._saved_lists |= lists
            now = self._unsaved["step_entries"]  # a step may have begun or ended meanwhile
            steps = {at: each for at, each in now.items() if each is not entries["step_entries"].get(at)}
            self._unsaved = {"step_entries": steps, "write_entries": {}, "change_rows": {}}

    def _collect_changes(self) -> None:
        writes, rows = self._changes.update(self._noted, name_of(self._brief))
        self._noted = set()
        self._unsaved["change_rows"] |= rows
        for write in (each for each in writes if each in self.writes):
            entry, number = self.writes[write], self._changes.numbers[write]
            is_aside = write.is_aside or entry.get("is_aside", False)  # a resumed run may repeat a login
            self._unsaved["write_entries"][number] = entry | asdict(write) | {"is_aside": is_aside}

    async def _call_store(self, write: Callable[..., Any], *args: Any, **named: Any) -> Any:
        """Calls the store in a thread, and reports a locked store before the run's own timeout is reached."""
        with waiting_at_most(self._driver.budget.seconds_left):
            return await asyncio.to_thread(write, *args, **named)

    def _without_credentials(self, data: Any) -> Any:
        credentials = self._brief.credentials
        return map_strings(data, credentials.named) if credentials else data

    def _unsaved_tails(self, lists: dict[str, list[Any]]) -> dict[str, Tail]:
        """Returns each list that differs from what was saved, from its first difference on."""
        from surefoot.store.runs import Tail

        tails = {}
        for path, now in lists.items():
            if now != (saved := self._saved_lists.get(path)):
                pairs = enumerate(zip(now, saved or (), strict=False))
                start = next((at for at, (new, old) in pairs if new != old), min(len(now), len(saved or ())))
                tails[path] = Tail(start, self._without_credentials(now[start:]))
        return tails

    def _state(self) -> Entry:
        budget = self._driver.budget
        return {
            "cookies": self.cookies,
            "storage": self.storage,
            "program": self.checkpoints.program_state() or self.program,
            "changes": self._changes.state(self.blocks),
            "chore": self.chore_lock and self.chore_lock.key,
            "cut_short": self.was_cut_short,
            "secrets": self._brief.check_digits(self._run_id),
            "notes": list(self._driver.notes),
            "spent": {"steps": budget.steps, "seconds": budget.seconds_used, "cost": budget.cost},
            "usage": {name: each.to_json() for name, each in self._usage.navigators.items()},
        }

    def request(self) -> Entry:
        """Returns the goal and the options that were given, with secrets by name only."""
        brief, options = self._brief, self._brief.options
        names = options.model_fields_set - {"output_schema", "url", "watcher"}
        given = {name: each for name in names if not callable(each := getattr(options, name))}
        given |= {"secrets": list(options.secrets), "files": [each.absolute() for each in options.files]}
        given |= {"confirm": bool(brief.rules.confirm), "folder": options.folder and options.folder.absolute()}
        if options.output_schema is not None:
            given["schema"] = json_schema(options.output_schema)
        if brief.chosen:
            given["recipe"] = brief.chosen.recipe.plain()
        if brief.program:
            given["program"] = {"code": brief.secrets.redact(brief.program.code), "name": brief.program.name}
        request = {"goal": brief.template, "options": to_jsonable_python(given, fallback=str)}
        stored: Entry = self._without_credentials(request)
        if stored != request:
            stored["options"]["hidden"] = [
                each for each in brief.credentials.given.values() if f"{{{each}}}" in str(stored)
            ]
        return stored
