"""A run from the journal as one file: a page that needs nothing else, or an animation."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Any

from surefoot.core.errors import UsageError
from surefoot.core.result import Usage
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
    page = templates.get_template("report.html").render(
        run=run,
        goal=filled(run.goal, run.options.get("variables", {})),
        began=datetime.fromtimestamp(run.started).astimezone().strftime("%d %b %Y, %H:%M %Z"),
        result=result,
        steps=steps,
        ending=ending,
        style=static("viewer.css"),
    )
    out.write_bytes(page.encode(errors="replace"))


def _so_far(run: StoredRun, runs: Runs) -> dict[str, Any]:
    """In the shape of a result, for a run that has none."""
    shares = run.state.get("usage", {})
    totals = {name: sum(each[name] for each in shares.values()) for name in Usage().to_json()}
    return {
        "status": "unfinished",
        "reason": "The run has not ended: it was interrupted, or it is still going.",
        "evidence": list(map(str, runs.writes(run.id))),
        "data": None,
        "notes": run.state.get("notes", []),
        "usage": totals | {"seconds": run.state.get("spent", {}).get("seconds", 0), "navigators": shares},
    }
