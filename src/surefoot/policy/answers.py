"""Whether the JSON that answers a write says no. Many services do so with the status 200, and a socket has no status."""

from __future__ import annotations

import json
from typing import Any

CALL_IDS = ("ref", "seq", "requestId", "request_id", "msgId", "messageId", "callId", "id")

_FAILED = ("error", "err", "fail", "failed", "failure", "denied", "rejected", "forbidden", "unauthorized", "nack")
_WORDS = ("message", "msg", "detail", "reason", "error", "errors", "userErrors", "payload")
_DEEPEST = 5
_WRAPPERS = ("data", "result", "payload", "response")


def parsed(body: str) -> Any:
    """Socket libraries put a number before the JSON."""
    try:
        return json.loads(body.lstrip("0123456789"))
    except (ValueError, RecursionError):
        return None


def call_id(message: str) -> object:
    """What ties a socket's answer to its call, if the protocol has such a thing."""
    said = parsed(message)
    return next((said[name] for name in CALL_IDS if name in said), None) if isinstance(said, dict) else None


def said_in(body: str) -> str:
    return _words(_in_lower_case(parsed(body)))


def refusal_in(body: str) -> str | None:
    """What the refusal says; None if there is none."""
    return _refusal(_in_lower_case(parsed(body)))


def is_partial(body: str) -> bool:
    """GraphQL gives errors beside data when a field could not be read, and the mutation may well have run."""
    said = parsed(body)
    data = said.get("data") if isinstance(said, dict) and said.get("errors") else None
    return isinstance(data, dict) and any(each is not None for each in data.values())


def _in_lower_case(said: Any, depth: int = 0) -> Any:
    """Some platforms begin every key with a capital."""
    if isinstance(said, dict) and depth < _DEEPEST:
        return {name[:1].lower() + name[1:]: _in_lower_case(each, depth + 1) for name, each in said.items()}
    return [_in_lower_case(each, depth + 1) for each in said] if isinstance(said, list) and depth < _DEEPEST else said


def _refusal(said: Any, depth: int = 0) -> str | None:
    if isinstance(said, list) and not depth:  # a batch of calls, or an event's name and its arguments
        is_an_error = any(each in _FAILED for each in said[:1])
        found = (_refusal(each, 1) for each in said)
        return (
            (_words(said[1:]) or "the answer says that it failed") if is_an_error else next(filter(None, found), None)
        )
    if not isinstance(said, dict) or depth > 2:
        return None
    # A record's own "error" or "status" is about the record, so deeper down only a bare envelope counts.
    if (_says_no(said) and not (depth and "id" in said)) or _is_a_failed_envelope(said):
        return _words(said) or "the answer says that it failed"
    inner = (each for name, each in said.items() if depth or name in _WRAPPERS)
    return next(filter(None, (_refusal(each, depth + 1) for each in inner)), None)


def _says_no(said: dict[str, Any]) -> bool:
    faults = (said.get(name) for name in ("error", "errors", "userErrors", "errcode"))
    return said.get("ok") is False or said.get("success") is False or any(faults)


def _is_a_failed_envelope(said: dict[str, Any]) -> bool:
    if len(said) > 4:
        return False
    is_a_record = "id" in said
    names = ("type", "event") if is_a_record else ("type", "event", "status", "result")
    codes = (str(said.get(name)) for name in ("code", "status", "statusCode"))
    has_an_http_error = any(each.isdecimal() and 400 <= int(each) < 600 for each in codes)
    return any(str(said.get(name)).lower() in _FAILED for name in names) or (
        has_an_http_error and not is_a_record and bool(_words(said))
    )


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return next(filter(None, (_words(value.get(key)) for key in _WORDS)), "")
    if isinstance(value, list):
        return _words(value[0]) if value else ""
    return value if isinstance(value, str) else ""
