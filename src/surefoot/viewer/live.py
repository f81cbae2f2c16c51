"""Serves the live page of `--watch`, which shows a run's browser, steps and changes, and takes a person's commands."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError, validate_call
from pydantic_core import to_jsonable_python
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from surefoot.agent.run import Run
from surefoot.core.approval import Approval, Decision
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.events import Event
from surefoot.core.options import explain
from surefoot.core.result import Result
from surefoot.core.text import clip
from surefoot.grounding.likelihood import likely_targets
from surefoot.perception.refs import REF
from surefoot.perception.snapshotter import Snapshotter
from surefoot.viewer.controls import Controls
from surefoot.viewer.live_changes import LiveChanges
from surefoot.viewer.masked_frames import MaskedFrames
from surefoot.viewer.render import filled, templates
from surefoot.viewer.server import Host, Server

_PLAN_LINE = re.compile(r"^(?:- )?(?:\[([ xX])\] *)?(.+)$", re.M)
_SECONDS_BETWEEN_STATES = 0.15
_SECONDS_TO_SHOW_THE_END = 3.0


class Live:
    """Acts as a run's `watcher`. Its `ask` also serves as the run's `confirm` and `hand_over`."""

    def __init__(
        self, say: Callable[[str], None], *, paused: bool = False, host: Callable[[list[BaseRoute]], Host] = Server
    ) -> None:
        self._say = say
        self._host = host
        self._starts_paused = paused
        self._plan: list[tuple[bool, str]] = []
        self._source = ""
        self._program: list[str] = []
        self._line = 0
        self._steps: list[dict[str, Any]] = []
        self._changes = LiveChanges()
        self._result: Result | None = None
        self._last_seen = -_SECONDS_TO_SHOW_THE_END
        self._end_seen = asyncio.Event()

    async def begin(self, run: Run) -> None:
        self._run, self._controls = run, Controls(run)
        self._snapshotter = Snapshotter(run.driver.window)
        """This is separate from the run's, so that a snapshot during a step leaves the run's element refs alone."""
        self._frames = MaskedFrames(run.driver, self._controls.remote)
        self._unsubscribe = run.events.subscribe(self._hear)
        self._server = self._host(self._routes())
        if self._starts_paused:
            run.steering.pause()
        self._say(f"{'Paused. Go on' if self._starts_paused else 'Watch'} at {self._server.url}")

    async def end(self, result: Result | None) -> None:
        """Stops the server, once an open page has fetched the result and the last picture."""
        self._result = result
        self._unsubscribe()
        try:
            if result and time.monotonic() - self._last_seen < _SECONDS_TO_SHOW_THE_END:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._end_seen.wait(), _SECONDS_TO_SHOW_THE_END)
                    await asyncio.sleep(2 * _SECONDS_BETWEEN_STATES)
        finally:
            await self._server.close()
            await self._controls.remote.close()

    async def ask(self, about: Approval | str) -> Decision:
        self._changes.listed += about.changes if isinstance(about, Approval) else ()
        self._say(f"Waiting for you at {self._server.url}")
        return await self._controls.ask(about)

    async def _hear(self, event: Event) -> None:
        run, step = self._run, event.step
        self._changes.hear(event)
        if event.kind in ("navigator", "program", "line"):
            if (source := event.text if event.kind == "program" else event.program) != self._source:
                self._source, shown = source, (await self._without_refs(source)).rstrip()
                self._program = self._run.driver.shown(shown).split("\n") if shown else []
            self._line = int(event.text) if event.kind == "line" else 0
        elif event.kind == "plan":
            lines, variables = _PLAN_LINE.findall(event.text), run.brief.options.variables
            self._plan = [(tick.lower() == "x", run.driver.shown(filled(words, variables))) for tick, words in lines]
        elif event.kind in ("success", "failure") and step and step in run.driver.steps[-1:]:
            entry = step.to_json() | run.journal.timeline.of(step)
            self._steps.append(entry | {"commits": step.commits, "picture": None})

    async def _without_refs(self, code: str) -> str:
        """Replaces element refs such as `@e12` with names, since a person has not seen the view that defines them."""
        if not REF.search(code):
            return code
        names = {each.ref: each.name or each.role for each in (await self._run.driver.look()).elements}
        return REF.sub(lambda found: clip(" ".join(names.get(found[0], "a control").split()), 40), code)

    def _routes(self) -> list[BaseRoute]:
        return [
            Route("/", self._page),
            Route("/state", self._next_state),
            Route("/overlay", self._overlay),
            Route("/picture/{after:int}", self._picture),
            Route("/do/{command}", self._command, methods=["POST"]),
            Mount("/static", StaticFiles(packages=[("surefoot.viewer", "static")])),
        ]

    async def _page(self, _: Request) -> Response:
        brief = self._run.brief
        page = templates.get_template("live.html").render(goal=brief.credentials.masked(brief.goal))
        return HTMLResponse(page.encode(errors="replace"))

    async def _next_state(self, _: Request) -> Response:
        await asyncio.sleep(_SECONDS_BETWEEN_STATES)  # a timer in the page would all but stop in the background
        return Response(json.dumps(await self._state()), media_type="application/json")

    async def _picture(self, request: Request) -> Response:
        number, image = await self._frames.frame(after := request.path_params["after"])
        if number <= after:
            return Response(status_code=204)
        media_type = "image/png" if image[1:4] == b"PNG" else "image/jpeg"
        return Response(image, media_type=media_type, headers={"X-Frame": str(number)})

    async def _command(self, request: Request) -> Response:
        if not (command := self._controls.command(request.path_params["command"])):
            raise HTTPException(404)
        if self._result:
            raise UsageError("The run has ended.")
        try:
            given = TypeAdapter(dict[str, Any]).validate_json(await request.body() or "{}")
            if pending := validate_call(command)(**given):
                await pending
        except ValidationError as error:
            raise UsageError(explain(error)) from None
        return Response(status_code=204)

    async def _state(self) -> dict[str, Any]:
        controls, driver, result = self._controls, self._run.driver, self._result
        steering, address, way_back, dialog, next_step = self._run.steering, "", "", None, None
        with contextlib.suppress(SurefootError):
            address, dialog, next_step = driver.window.tab.url, driver.window.tab.dialog, await controls.next_step()
            way_back = steering.takeover.way_back if steering.takeover else ""
        shares = self._run.usage.navigators.values()
        read_by, data = controls.last_read
        data = result.data if result and result.data is not None else data
        facts = {
            "mode": result.status if result else controls.mode,
            "result": result and result.to_json(),
            "question": controls.question,
            "current_pass": "" if result else self._changes.current_pass,
            "changed": [each.to_json() for each in result.changes] if result else self._changes.of(self._run),
            "dialog": dialog
            and replace(dialog, message=driver.shown(dialog.message), default=driver.shown(dialog.default)),
            "way_back": way_back,
            "warning": steering.warning,
            "next_step": next_step,
            "instructions": list(map(driver.secrets.redact, steering.instructions)),
            "source": self._program,
            "line": 0 if result and result.status == "done" else self._line,
            "ticks": self._plan,
            "told": self._steps,
            "ending": {"notices": self._run.journal.timeline.ending()["notices"]},
            "noted": list(driver.notes),
            "read": to_jsonable_python(data, fallback=str),
            "read_by": read_by,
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
        return {"mode": facts["mode"], "over": bool(result), "address": driver.shown(address), "parts": parts}

    async def _overlay(self, _: Request) -> Response:
        """Returns the likely targets of the next part of the goal, as boxes in fractions of the picture."""
        held = self._run.steering.next  # the paused step and its parameters
        unticked = (words for ticked, words in self._plan if not ticked)
        params = held[1] if held else {}
        aim = params.get("intent") or params.get("target")
        words = (aim if isinstance(aim, str) and not REF.fullmatch(aim) else "") or next(unticked, self._run.brief.goal)
        page = await self._snapshotter.look()
        width, height = page.viewport.width, page.viewport.height
        boxes = [
            {"x": x / width, "y": y / height, "width": across / width, "height": down / height, "chance": chance}
            for element, chance in likely_targets(words, page).items()
            if not element.has("offscreen")
            for x, y, across, down in [element.box]
        ]
        return JSONResponse(boxes)
