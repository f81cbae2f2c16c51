"""Formats durations, money and tables for a person to read, in a terminal or on a page."""

from __future__ import annotations

import json
import re
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Removes control characters, so that a page's text cannot send commands to a terminal."""
    return _CONTROL.sub("", text)


def on_one_line(text: str) -> str:
    """Returns printable text on one line, so that a page's text cannot forge a row of a table or a plan."""
    return printable(" ".join(text.split()))


def as_lines(grid: list[list[str]]) -> list[str]:
    """Returns a table in plain text. One very long cell does not widen its column."""
    grid = [list(map(on_one_line, line)) for line in grid]
    widths = [min(max(map(len, column)), 60) for column in zip(*grid, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]


def seconds(count: float) -> str:
    return f"{count:.1f} s" if count < 100 else f"{count // 60:.0f} min {int(count % 60)} s"


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def as_text(data: Any, indent: int | None = 1) -> str:
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, indent=indent, default=str)


def as_grid(data: Any) -> list[list[str]]:
    """Returns the column names and then each row's cells. The grid is empty unless the data is a list of dicts."""
    if not (isinstance(data, list) and all(isinstance(each, dict) for each in data)):
        return []
    names = list(dict.fromkeys(name for row in data for name in row))
    cells = (["" if row.get(name) is None else as_text(row[name], None) for name in names] for row in data)
    return [names, *cells] if names else []
