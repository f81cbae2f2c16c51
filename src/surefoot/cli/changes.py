"""Implements `surefoot changes`, which lists what runs have changed on sites."""

from __future__ import annotations

import contextlib
import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from surefoot.cli.flags import JsonFlag
from surefoot.cli.output import say, say_json, say_to_stderr
from surefoot.core.changes import tally
from surefoot.core.errors import UsageError
from surefoot.core.figures import as_lines, on_one_line
from surefoot.core.text import clip

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


def changes(
    *,
    since: str | None = None,
    recipe: str | None = None,
    site: str | None = None,
    status: list[Literal["proved", "accepted", "refused", "lost", "unknown"]] | None = None,
    out: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """List what was changed, where and by which run, with the values that were sent.

    Parameters
    ----------
    since
        Start from today, yesterday, a weekday, a span such as 90m, 12h, 3d or 2w, or a date such as 2031-12-31.
    recipe
        List only those of this recipe's or program's file, or of this goal.
    site
        List only those on this host or URL, and its subdomains.
    status
        List only those with this status. It may be given several times.
    out
        Write them to this file: .csv, .xlsx, .json or .jsonl.
    """
    from surefoot.policy.addresses import full_url
    from surefoot.store.data_files import write_data
    from surefoot.store.memory import site_of
    from surefoot.store.opening import open_store

    rows = open_store().changes.since(
        0 if since is None else parse_since(since, datetime.now()),
        recipes=() if recipe is None else (recipe, Path(recipe).stem),
        site="" if site is None else site_of(full_url(site)),
        statuses=status or (),
    )
    listed = list(map(_entry, rows))
    if out:
        is_a_sheet = out.suffix.lower() in (".csv", ".xlsx")
        write_data([each | {"writes": "\n".join(_write_lines(each))} for each in listed] if is_a_sheet else listed, out)
        say_to_stderr(f"wrote {out}: {_totals(listed)}")
    if json:
        say_json({"changes": listed})
    elif not out:
        say("\n".join([*_lines(listed), _totals(listed)]))


def parse_since(typed: str, now: datetime) -> float:
    """Returns a timestamp. A day starts at local midnight, and a weekday is the latest one, which may be today."""
    word = typed.strip().lower()
    days_back = {"today": 0, "yesterday": 1}
    days_back |= {name: (now.weekday() - at) % 7 for at, day in enumerate(_WEEKDAYS) for name in (day, day[:3])}
    if word in days_back:
        return datetime.combine(now.date() - timedelta(days_back[word]), datetime.min.time()).timestamp()
    if span := re.fullmatch(r"(\d{1,6}) ?([mhdw])", word):
        return now.timestamp() - int(span[1]) * _SECONDS[span[2]]
    with contextlib.suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(word.upper()).timestamp()
    forms = "today, yesterday, a weekday, a span such as 12h or 3d, or a date such as 2031-12-31"
    raise UsageError(f"--since takes {forms}, not '{clip(typed, 40)}'")


def _entry(row: dict[str, Any]) -> dict[str, Any]:
    at = datetime.fromtimestamp(row["at"]).astimezone().isoformat(" ", "seconds")
    return {"at": at} | {
        name: row[name] for name in ("label", "status", "reason", "site", "recipe", "run_id", "writes")
    }


def _write_lines(change: dict[str, Any]) -> list[str]:
    from surefoot.store.runs import write_from

    def describe(write: dict[str, Any]) -> str:
        values = ", ".join(f"{name}={value}" for name, value in write["fields"].items())
        return on_one_line(f"{write_from(write)}{values and ': '}{values}")

    return list(map(describe, change["writes"]))


def _lines(listed: list[dict[str, Any]]) -> list[str]:
    """Returns a table, with each change's reason and requests indented under its row."""
    grid = [
        [each["at"][:16], each["status"], each["label"], each["site"], clip(each["recipe"], 40), each["run_id"]]
        for each in listed
    ]
    head, *firsts = as_lines([["when", "status", "change", "site", "recipe", "run"], *grid])
    lines = [head] * bool(listed)
    for first, each in zip(firsts, listed, strict=True):
        lines += [first, *(f"    {clip(line, 300)}" for line in (each["reason"], *_write_lines(each)) if line)]
    return lines


def _totals(listed: list[dict[str, Any]]) -> str:
    return tally(each["status"] for each in listed) or "no changes were found"
