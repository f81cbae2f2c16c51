"""How large things may be: well above what people bring, and refused before any work is spent on them."""

from surefoot.core.errors import UsageError

GOAL_CHARACTERS = 100_000
SCHEMA_BYTES = 200_000
SCHEMA_DEPTH = 100
RECIPE_BYTES = 1_000_000
SHEET_BYTES = 200_000_000
"""Of a workbook, once it is unpacked."""
SHEET_CELLS = 10_000_000
"""In a sheet of a workbook, from A1 to its last row and column."""
DOWNLOAD_BYTES = 4_000_000_000


def refuse_past(limit: int, size: int, what: str, unit: str = "bytes") -> None:
    if size > limit:
        raise UsageError(f"{what} has {size:,} {unit}, and the limit is {limit:,}")
