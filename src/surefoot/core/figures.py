"""Times, money and data as they are shown to a person, in a terminal or on a page."""

from __future__ import annotations

import json
from typing import Any


def seconds(count: float) -> str:
    return f"{count:.1f} s" if count < 100 else f"{count // 60:.0f} min {int(count % 60)} s"


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def as_text(data: Any, indent: int | None = 1) -> str:
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, indent=indent, default=str)


def as_grid(data: Any) -> list[list[str]]:
    """The column names and then each row's cells. Empty unless the data is a list of records."""
    if not (isinstance(data, list) and all(isinstance(each, dict) for each in data)):
        return []
    names = list(dict.fromkeys(name for row in data for name in row))
    cells = (["" if row.get(name) is None else as_text(row[name], None) for name in names] for row in data)
    return [names, *cells] if names else []
