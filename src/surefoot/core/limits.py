"""Sets the size limits on inputs. They are well above normal use, and are checked before any work is done."""

from surefoot.core.errors import UsageError

GOAL_CHARACTERS = 100_000
MEMORY_CHARACTERS = 500
SCHEMA_BYTES = 200_000
SCHEMA_DEPTH = 100
RECIPE_BYTES = 1_000_000
SHEET_BYTES = 200_000_000
"""This applies to a workbook's unpacked size."""
SHEET_CELLS = 10_000_000
"""Cells are counted from A1 to a sheet's last row and column."""
DOWNLOAD_BYTES = 4_000_000_000


def refuse_past(limit: int, size: int, what: str, unit: str = "bytes") -> None:
    if size > limit:
        raise UsageError(f"{what} has {size:,} {unit}, and the limit is {limit:,}")
