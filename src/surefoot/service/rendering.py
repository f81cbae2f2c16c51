"""Renders the service's pages, from its own templates and those of the live page."""

from __future__ import annotations

import secrets
import time
from datetime import datetime
from typing import Any
from urllib.parse import quote

from babel.dates import format_timedelta
from fastapi import Request
from jinja2 import ChoiceLoader, PackageLoader
from starlette.responses import HTMLResponse, RedirectResponse

from surefoot.service.jobs import Job
from surefoot.viewer import render


def relative(moment: float | datetime) -> str:
    seconds = (moment.timestamp() if isinstance(moment, datetime) else moment) - time.time()
    return (
        "just now"
        if -60 < seconds <= 0
        else format_timedelta(int(seconds), add_direction=True, threshold=1, locale="en")
    )


def clock(moment: float | datetime) -> str:
    """A schedule's time stays in its own zone, and any other is in the server's."""
    when = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment).astimezone()
    return when.strftime("%a %d %b %Y, %H:%M %Z")


def shown_status(job: Job) -> str:
    if job.has_ended and job.outcome.get("by_a_person"):
        return "stopped"
    if job.is_stopping and not job.has_ended:
        return "stopping"
    return "previewed" if job.dry_run and job.status == "done" else job.status


def segment(text: str) -> str:
    return quote(text, safe="")


_templates = render.templates.overlay(
    loader=ChoiceLoader([PackageLoader("surefoot.service"), PackageLoader("surefoot.viewer")])
)
_templates.filters = _templates.filters | {each.__name__: each for each in (relative, clock, shown_status, segment)}
_templates.globals = _templates.globals | {"form_key": lambda: secrets.token_hex(12)}


def page(request: Request, template: str, status: int = 200, /, **facts: Any) -> HTMLResponse:
    """This reads the store, so it blocks."""
    is_inside = template != "login" and status != 503 and not request.url.path.startswith(("/login", "/static/"))
    waiting = request.app.state.service.records.jobs.count("waiting") if is_inside else 0
    facts |= {"path": request.url.path, "is_inside": is_inside, "waiting": waiting}
    return HTMLResponse(_templates.get_template(f"{template}.html").render(facts).encode(errors="replace"), status)


def see(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
