"""The live page of one run."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import to_jsonable_python

from surefoot.agent.run import Run
from surefoot.core.approval import Approval
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.events import Event
from surefoot.core.options import explain
from surefoot.core.outcome import Step
from surefoot.core.result import Result
from surefoot.grounding.likelihood import likely_targets
from surefoot.perception.snapshotter import Snapshotter
from surefoot.viewer.controls import Controls
from surefoot.viewer.render import static, templates
from surefoot.viewer.server import Reply, Server

_STATIC = {"viewer.css": "text/css", "live.css": "text/css", "live.js": "text/javascript"}
_PLAN_LINE = re.compile(r"^(?:- )?(?:\[([ xX])\] *)?(.+)$", re.M)
_SECONDS_BETWEEN_STATES = 0.15
_SECONDS_TO_SHOW_THE_END = 3.0


class Live:
    """A run's `watcher`. Its `ask` also serves as the run's `confirm` and `hand_over`."""

    def __init__(self, say: Callable[[str], None], *, paused: bool = False) -> None:
        self._say = say
        self._starts_paused = paused
        self._plan: list[tuple[bool, str]] = []
        self._steps: list[dict[str, Any]] = []
        self._result: Result | None = None
        self._last_seen = -_SECONDS_TO_SHOW_THE_END
        self._end_seen = asyncio.Event()

    async def begin(self, run: Run) -> None:
        self._run, self._controls = run, Controls(run)
        self._snapshotter = Snapshotter(run.driver.window)
        """Its own, so that looking while a step is under way leaves the run's refs alone."""
        self._unsubscribe = run.events.subscribe(self._hear)
        self._server = Server(self._respond)
        if self._starts_paused:
            run.steering.pause()
        self._say(f"{'Paused. Go on' if self._starts_paused else 'Watch'} at {self._server.url}")

    async def end(self, result: Result | None) -> None:
        """A page that is open is given the verdict and the last picture before the server goes."""
        self._result = result
        self._unsubscribe()
        if result and time.monotonic() - self._last_seen < _SECONDS_TO_SHOW_THE_END:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._end_seen.wait(), _SECONDS_TO_SHOW_THE_END)
                await asyncio.sleep(2 * _SECONDS_BETWEEN_STATES)
        await self._server.close()
        await self._controls.remote.close()

    async def ask(self, about: Approval | str) -> bool:
        self._say(f"Waiting for you at {self._server.url}")
        return await self._controls.ask(about)

    def _hear(self, event: Event) -> None:
        if event.kind == "plan":
            self._plan = [(tick.lower() == "x", words) for tick, words in _PLAN_LINE.findall(event.text)]
        elif event.kind in ("success", "failure") and event.step and event.step in self._run.driver.steps[-1:]:
            self._steps.append(self._told(event.step))

    def _told(self, step: Step) -> dict[str, Any]:
        return step.to_json() | self._run.journal.timeline.of(step) | {"commits": step.commits, "picture": None}

    async def _respond(self, route: str, given: dict[str, Any]) -> Reply:
        match route.split(" ", 1):
            case "GET", "":
                return Reply(templates.get_template("live.html").render(goal=self._run.brief.goal), "text/html")
            case "GET", name if name in _STATIC:
                return Reply(static(name), _STATIC[name])
            case "GET", "state":
                await asyncio.sleep(_SECONDS_BETWEEN_STATES)  # a timer in the page would all but stop in the background
                return Reply(json.dumps(await self._state()), "application/json")
            case "GET", "overlay":
                return Reply(json.dumps(await self._overlay()), "application/json")
            case "GET", "picture":
                after = int(given.get("after", 0))
                number, jpeg = await self._controls.remote.frame(after)
                return (
                    Reply(jpeg, "image/jpeg", headers={"X-Frame": str(number)}) if number > after else Reply(status=204)
                )
            case "POST", name if name in (f"do/{each}" for each in Controls.COMMANDS):
                await self._command(name.removeprefix("do/"), given)
                return Reply(status=204)
        return Reply("There is no such page.", status=404)

    async def _command(self, name: str, given: dict[str, Any]) -> None:
        if self._result:
            raise UsageError("The run has ended.")
        try:
            await validate_call(getattr(self._controls, name))(**given)
        except ValidationError as error:
            raise UsageError(explain(error)) from None

    async def _state(self) -> dict[str, Any]:
        controls, driver, result = self._controls, self._run.driver, self._result
        address, dialog, next_step = "", None, None
        with contextlib.suppress(SurefootError):
            address, dialog, next_step = driver.window.tab.url, driver.window.tab.dialog, await controls.next_step()
        shares = self._run.usage.navigators.values()
        data = (
            result.data
            if result and result.data is not None
            else controls.last_read and controls.last_read.outcome.data
        )
        facts = {
            "mode": result.status if result else controls.mode,
            "result": result and result.to_json(),
            "question": controls.question,
            "dialog": dialog,
            "next_step": next_step,
            "instructions": list(map(driver.secrets.redact, self._run.steering.instructions)),
            "ticks": self._plan,
            "told": self._steps,
            "ending": {"notices": self._run.journal.timeline.ending()["notices"]},
            "noted": list(driver.notes),
            "read": to_jsonable_python(data, fallback=str),
            "can_change_data": controls.can_change_data,
            "usage": {
                "seconds": result.usage.seconds if result else driver.budget.seconds_used,
                "model_calls": sum(each.model_calls for each in shares),
                "cost_usd": sum(each.cost_usd for each in shares),
            },
        }
        template = templates.get_template("live-parts.html")
        context = template.new_context(facts | {"parts": templates.get_template("parts.html").module})
        parts = {name: "".join(block(context)).strip() for name, block in template.blocks.items()}
        self._last_seen = time.monotonic()
        if result:
            self._end_seen.set()
        return {"mode": facts["mode"], "over": bool(result), "address": driver.secrets.redact(address), "parts": parts}

    async def _overlay(self) -> list[dict[str, float]]:
        """Boxes as fractions of the picture, for the part of the goal that comes next."""
        held = self._run.steering.next
        unticked = (words for ticked, words in self._plan if not ticked)
        words = (held and held[1].get("intent")) or next(unticked, self._run.brief.goal)
        page = await self._snapshotter.look()
        _, _, width, height = page.viewport
        return [
            {"x": x / width, "y": y / height, "width": across / width, "height": down / height, "chance": chance}
            for element, chance in likely_targets(words, page).items()
            if not element.has("offscreen")
            for x, y, across, down in [element.box]
        ]
