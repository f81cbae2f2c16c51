"""Converts values as they pass between a sandboxed program and Surefoot."""

from __future__ import annotations

import datetime
from decimal import Decimal
from typing import Any

from pydantic_core import to_jsonable_python

from surefoot.policy.secrets import Secrets
from surefoot.programs.sandbox import Fault

_LOOKED_FOR = ("target", "to", "row", "what", "record", "submit", "old")
"""These parameters are matched against the page and never typed."""


def plain(value: Any, secrets: Secrets | None = None) -> Any:
    """Returns the value as plain data, in which a secret becomes `{NAME}`.

    Give `secrets` for text that will be typed. Other text is then escaped, so that it cannot expand to a secret.
    """
    match value:
        case str():
            return secrets.escaped(value) if secrets else value
        case dict():
            return {str(plain(key)): plain(each, secrets) for key, each in value.items()}
        case list() | tuple() | set() | frozenset():
            return [plain(each, secrets) for each in value]
        case datetime.date() | datetime.time() | Decimal():
            return str(value)
        case None | int() | float():
            return value
    if name := getattr(value, "__name__", ""):  # a function
        return name
    # An object from the sandbox comes as its class's `name` and its `attributes`. The `parts` of a Secret are plain
    # strings and one-item lists that name a secret: "Bearer " + secret("KEY") has ["Bearer ", ["KEY"]].
    kind, held = getattr(value, "name", ""), getattr(value, "attributes", {})
    if kind == "generator":
        raise Fault("a generator, map or zip inside a value has not been run: put list() round it")
    if kind != "Secret":
        return plain(held, secrets) if held else str(value)
    return "".join(
        _named(each[0], secrets) if isinstance(each, list) else str(plain(each, secrets)) for each in held["parts"]
    )


def _named(name: str, secrets: Secrets | None) -> str:
    if secrets is not None and name not in secrets:
        raise Fault(f"there is no secret {name}")
    return f"{{{name}}}"


def as_parameters(given: dict[str, Any], secrets: Secrets) -> dict[str, Any]:
    return {name: plain(each, None if name in _LOOKED_FOR else secrets) for name, each in given.items()}


def for_the_sandbox(data: Any) -> Any:
    return to_jsonable_python(data, fallback=str)
