"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

from surefoot.core.result import Usage

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Page text must not be able to steer a terminal."""
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def say_aside(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(told: Any) -> None:
    print(json.dumps(told), flush=True)


def say_error(reason: str, as_json: bool) -> None:
    """With `--json` there is exactly one object, in the shape of a run's result, whatever happens."""
    reason = " ".join(reason.split())
    say_aside(f"surefoot: {reason}")
    if as_json:
        empty: dict[str, Any] = {name: [] for name in ("evidence", "downloads", "notes", "steps")}
        nothing = {"answer": None, "data": None, "url": "", "usage": Usage().to_json()}
        say_json({"run_id": "", "status": "error", "reason": reason, **empty, **nothing})
