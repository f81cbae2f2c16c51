"""Parses JSON that a user wrote. Bad syntax, non-finite numbers and very deep nesting raise `UsageError`."""

from __future__ import annotations

import json
import math
from typing import Any

from surefoot.core.errors import UsageError, not_json

_MAX_DEPTH = 200


def parse_json(text: str | bytes, what: str) -> Any:
    def finite(written: str) -> float:
        if not math.isfinite(number := float(written)):
            raise UsageError(f"{what} holds {written[:30]}, which is not a finite number")
        return number

    try:
        parsed = json.loads(text, parse_float=finite, parse_constant=finite)
    except (ValueError, RecursionError) as error:
        raise not_json(what, error) from None
    level = [parsed]
    for _ in range(_MAX_DEPTH):
        level = [inner for each in level for inner in _children(each)]
    if level:
        raise UsageError(f"{what} is nested too deeply: the limit is {_MAX_DEPTH} levels")
    return parsed


def _children(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
