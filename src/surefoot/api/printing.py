"""Formats outcomes and extracted data in few tokens, for the session commands and the MCP tools."""

from __future__ import annotations

import csv
import io
from typing import Any

from surefoot.api.follow import Followed
from surefoot.core.figures import as_grid, as_text
from surefoot.core.outcome import Outcome


def with_data(outcome: Outcome) -> str:
    """Returns the outcome as text, followed by the data that it read or by how to answer the dialog that it opened."""
    if outcome.dialog:
        return f"{outcome}\nanswer it with act: accept, dismiss, or type TEXT"
    reads = outcome.data is not None and outcome.action in ("extract", "act")
    return f"{outcome}\n{compact(outcome.data)}" if reads else str(outcome)


def account_of(followed: Followed) -> str:
    return "\n".join(
        [followed.summary, *([f"problem: {followed.problem}"] if followed.problem else []), *followed.remarks]
    )


def compact(data: Any) -> str:
    """Returns text unchanged, flat rows as CSV, which does not repeat column names, and anything else as JSON."""
    if not ((grid := as_grid(data)) and all(map(_is_flat, data))):
        return as_text(data, indent=None)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(grid)
    return text.getvalue().rstrip("\n")


def _is_flat(row: dict[str, Any]) -> bool:
    return not any(isinstance(cell, dict | list) for cell in row.values())
