"""Implements `--out`, which writes a run's data to a file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from surefoot.core.errors import UsageError
from surefoot.core.result import Result
from surefoot.store.data_files import write_data


def write_out(result: Result, out: Path, say: Callable[[str], None]) -> Result:
    """Returns the result, as an error if the file could not be written. It keeps its data, which is then printed."""
    if result.status != "done":
        return result
    data = result.answer if result.data is None else result.data
    if data is None:
        say(f"surefoot: the run gave no data, so {out} was not written")
        return result
    try:
        write_data(data, out)
    except (OSError, ValueError, UsageError) as error:
        return replace(result, status="error", reason=f"The run was done, but {out} was not written: {error}")
    say(f"wrote {out}")
    return result
