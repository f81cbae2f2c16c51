"""Writes a stored run as one file for `surefoot report`: a self-contained HTML page, or a GIF."""

from __future__ import annotations

import base64
import io
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from PIL import Image

from surefoot.core.errors import UsageError
from surefoot.core.result import Result, Usage
from surefoot.store.runs import Runs, StoredRun
from surefoot.viewer.animation import animation
from surefoot.viewer.render import filled, static, templates


def write_report(runs: Runs, run_id: str, out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm", ".gif"):
        raise UsageError(f"cannot write {out}: its name must end in .html or .gif")
    if out.is_dir() or not out.parent.is_dir():
        raise UsageError(f"cannot write {out}: it is not a file in a folder that exists")
    run = runs.named(run_id)
    steps, ending = list(runs.step_entries(run.id).values()), run.state.get("ending", {})
    result = run.result if run.result and run.result["status"] == run.status else _so_far(run, runs)
    if out.suffix.lower() == ".gif":
        out.write_bytes(animation(steps, ending, result))
        return
    goal = filled(run.goal, run.options.get("variables", {}))
    _write_page(out, datetime.fromtimestamp(run.started), run=run, goal=goal, result=result, steps=steps, ending=ending)


def write_steps_report(out: Path, title: str, result: Result, png: bytes | None) -> None:
    """Reports steps that the journal does not hold as one run, such as a test's. `png` shows the final page."""
    data, webp = result.to_json(), io.BytesIO()
    if png:
        Image.open(io.BytesIO(png)).save(webp, "webp")
    run, ending = {"id": result.run_id, "url": result.url}, {"picture": base64.b64encode(webp.getvalue()).decode()}
    began = datetime.now() - timedelta(seconds=result.usage.seconds)
    _write_page(out, began, run=run, goal=title, result=data, steps=data["steps"], ending=ending)


def _write_page(out: Path, began: datetime, **facts: object) -> None:
    when = began.astimezone().strftime("%d %b %Y, %H:%M %Z")
    page = templates.get_template("report.html").render(facts, began=when, style=static("viewer.css"))
    out.write_bytes(page.encode(errors="replace"))


def _so_far(run: StoredRun, runs: Runs) -> dict[str, Any]:
    """Returns a stand-in result for a run that has not ended."""
    shares = run.state.get("usage", {})
    totals = {name: sum(each[name] for each in shares.values()) for name in Usage().to_json()}
    return {
        "status": "unfinished",
        "reason": "The run has not ended: it was interrupted, or it is still going.",
        "evidence": list(map(str, runs.writes(run.id))),
        "changes": [row for _, row in sorted(runs.change_rows(run.id).items())],
        "data": None,
        "notes": run.state.get("notes", []),
        "usage": totals | {"seconds": run.state.get("spent", {}).get("seconds", 0), "navigators": shares},
    }
