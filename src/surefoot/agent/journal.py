"""Writing a run down as it goes: each step before and after, and each write before it leaves."""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.story import Story
from surefoot.browser.cookies import cookies_of
from surefoot.core.errors import StoreError
from surefoot.core.events import Event
from surefoot.core.outcome import Step, Write
from surefoot.core.result import Result, Usage
from surefoot.extraction.schema import json_schema
from surefoot.store.opening import open_in_background

if TYPE_CHECKING:
    from surefoot.store.runs import Entry

_NO_WAY_BACK = ("done", "failed")


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


class Journal:
    """A listener. If it cannot write, the run stops, and a write that is waiting is not sent."""

    def __init__(self, run_id: str, brief: Brief, usage: Usage) -> None:
        self._run_id = run_id
        self._brief = brief
        self._usage = usage
        self._opening = open_in_background()
        self._in_order = asyncio.Lock()
        self._steps: dict[Step, int] = {}
        self._last_step = self._last_write = 0
        self._writes: dict[Write, tuple[int, Entry]] = {}
        self._cookies: list[Entry] = []
        self._begun = False
        self.story = Story()

    async def begin(self, driver: Driver) -> None:
        """A run that has been begun before takes up its earlier writes, so that none is sent again."""
        self._driver, brief = driver, self._brief
        self.store = await asyncio.wrap_future(self._opening)
        runs, start = self.store.runs, brief.secrets.redact(brief.start or driver.window.tab.url)
        if not await asyncio.to_thread(runs.begin, self._run_id, brief.template, start, _kept(brief), this_process()):
            await asyncio.to_thread(self._take_up)
        self._begun = True
        if brief.options.screenshots:
            driver.guards.append(self.story)

    def _take_up(self) -> None:
        from surefoot.store.runs import write_from

        self._last_step = max(self.store.runs.step_entries(self._run_id), default=0)
        for number, entry in self.store.runs.write_entries(self._run_id).items():
            write, self._last_write = write_from(entry), number
            self._writes[write] = (number, entry)
            if write.fate != "refused":
                self._driver.ledger.writes.append(write)

    async def hear(self, event: Event) -> None:
        step = event.step
        self.story.hear(event)
        if event.kind == "write" and event.write:
            self._last_write += 1
            entry = asdict(event.write) | {"step": self._last_step}
            self._writes[event.write] = (self._last_write, entry)
            await self._record(write_entries={self._last_write: entry})
        elif not step or event.depth or not (step in self._steps or step in self._driver.steps[-1:]):
            return
        elif event.kind == "start":
            await self._record(step_entries=self._entry(step, ended=False))
        elif event.kind in ("success", "failure"):
            if step.outcome.requests or step.outcome.navigated:
                self._cookies = await cookies_of(self._driver.window)
            await self._record(
                step_entries=self._entry(step, ended=True), write_entries=self._new_fates(), state=self._state()
            )

    async def end(self, result: Result | None) -> None:
        """None is for a run that was interrupted. Cookies are kept only while there is something to resume."""
        if not self._begun:
            return
        told = {"status": result.status, "reason": result.reason, "result": result.to_json()} if result else {}
        state = {} if result and result.status in _NO_WAY_BACK else self._state()
        if result and self._brief.options.screenshots:
            await self.story.take_picture(self._driver)
        state["ending"] = self.story.ending()
        with contextlib.suppress(StoreError):  # the work is over, and its result must not be lost for this
            await self._record(write_entries=self._new_fates(), state=state, **told or {"status": "interrupted"})

    async def _record(self, **what: Any) -> None:
        async with self._in_order:
            await asyncio.to_thread(self.store.runs.record, self._run_id, **what)

    def _entry(self, step: Step, *, ended: bool) -> dict[int, Entry]:
        if step not in self._steps:
            self._steps[step] = self._last_step = self._last_step + 1
        more = {"started_on": step.started_on, "target": step.target, "commits": step.commits, "ended": ended}
        return {self._steps[step]: to_jsonable_python(step.to_json() | more | self.story.of(step), fallback=str)}

    def _new_fates(self) -> dict[int, Entry]:
        """An answer may come long after its step, so every write is looked at."""
        changed: dict[int, Entry] = {}
        for write, (number, entry) in list(self._writes.items()):
            if (now := entry | asdict(write)) != entry:
                changed[number], self._writes[write] = now, (number, now)
        return changed

    def _state(self) -> Entry:
        driver = self._driver
        return {
            "cookies": self._cookies,
            "notes": list(driver.notes),
            "steps": driver.budget.steps,
            "seconds": driver.budget.seconds_used,
            "usage": {name: each.to_json() for name, each in self._usage.navigators.items()},
        }


def _kept(brief: Brief) -> Entry:
    """The options that were given, as JSON, with secrets by name only."""
    options = brief.options
    given = {name: getattr(options, name) for name in options.model_fields_set - {"output_schema"}}
    given |= {"secrets": list(options.secrets), "files": [each.absolute() for each in options.files]}
    given.pop("watcher", None)
    given["folder"] = options.folder and options.folder.absolute()
    given["confirm"] = bool(options.confirm)  # a callback cannot be kept, but the need to ask is
    if options.output_schema is not None:
        given["schema"] = json_schema(options.output_schema)
    if options.url:
        given["url"] = brief.secrets.redact(options.url)
    return dict(to_jsonable_python(given, fallback=lambda _: None))
