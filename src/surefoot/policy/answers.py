"""Detects errors in the JSON body of a response to a write.

Many services report a failure with the status 200, and a WebSocket message has no status at all. A failure is an object
such as `{"ok": false}` or `{"errors": [...]}`, or an envelope: a small object whose type or status says so, such as
`{"status": "error", "message": "Locked"}`. It may lie under "data" or the like. An object with an "id" is a record,
whose "status" does not count.
"""

from __future__ import annotations

import json
from typing import Any

MESSAGE_IDS = ("ref", "seq", "requestId", "request_id", "msgId", "messageId", "callId")
CALL_IDS = (*MESSAGE_IDS, "id")

_FAILED = ("error", "err", "fail", "failed", "failure", "denied", "rejected", "forbidden", "unauthorized", "nack")
_MESSAGE_KEYS = ("message", "msg", "detail", "reason", "error", "errors", "userErrors", "payload")
_NO_MESSAGE = "the response reports a failure"
_MAX_DEPTH = 5
_WRAPPERS = ("data", "result", "payload", "response")


def parsed(body: str) -> Any:
    """Returns the body's JSON, or None. It skips the number that socket libraries put in front."""
    try:
        return json.loads(body.lstrip("0123456789"))
    except (ValueError, RecursionError):
        return None


def call_id(message: str) -> object:
    """Returns the id that links a socket's response to its request, if the protocol has one."""
    data = parsed(message)
    return next((data[name] for name in CALL_IDS if name in data), None) if isinstance(data, dict) else None


def response_message(body: str) -> str:
    """Returns the human-readable message in a JSON body, or "" if it has none."""
    return _message(_lower_keys(parsed(body)))


def refusal_in(body: str) -> str | None:
    """Returns the error message if the body reports a failure, and otherwise None."""
    return _refusal(_lower_keys(parsed(body)))


def is_partial(body: str) -> bool:
    """Returns whether a GraphQL response has both errors and data, in which case the mutation may well have run."""
    response = parsed(body)
    data = response.get("data") if isinstance(response, dict) and response.get("errors") else None
    return isinstance(data, dict) and any(each is not None for each in data.values())


def _lower_keys(data: Any, depth: int = 0) -> Any:
    """Lowers the first letter of each key, since some platforms capitalise them all."""
    if isinstance(data, dict) and depth < _MAX_DEPTH:
        return {name[:1].lower() + name[1:]: _lower_keys(each, depth + 1) for name, each in data.items()}
    return [_lower_keys(each, depth + 1) for each in data] if isinstance(data, list) and depth < _MAX_DEPTH else data


def _refusal(data: Any, depth: int = 0) -> str | None:
    if isinstance(data, list) and not depth:  # a batch of calls, or an event's name and its arguments
        is_an_error = any(each in _FAILED for each in data[:1])
        found = (_refusal(each, 1) for each in data)
        return (_message(data[1:]) or _NO_MESSAGE) if is_an_error else next(filter(None, found), None)
    if not isinstance(data, dict) or depth > 2:
        return None
    # A record's own "error" or "status" is about the record, so deeper down only a bare envelope counts.
    if (_reports_failure(data) and not (depth and "id" in data)) or _is_a_failed_envelope(data):
        return _message(data) or _NO_MESSAGE
    inner = (each for name, each in data.items() if depth or name in _WRAPPERS)
    return next(filter(None, (_refusal(each, depth + 1) for each in inner)), None)


def _reports_failure(data: dict[str, Any]) -> bool:
    errors = (data.get(name) for name in ("error", "errors", "userErrors", "errcode"))
    return data.get("ok") is False or data.get("success") is False or any(errors)


def _is_a_failed_envelope(data: dict[str, Any]) -> bool:
    if len(data) > 4:
        return False
    is_a_record = "id" in data
    names = ("type", "event") if is_a_record else ("type", "event", "status", "result")
    codes = (str(data.get(name)) for name in ("code", "status", "statusCode"))
    has_an_http_error = any(each.isdecimal() and 400 <= int(each) < 600 for each in codes)
    return any(str(data.get(name)).lower() in _FAILED for name in names) or (
        has_an_http_error and not is_a_record and bool(_message(data))
    )


def _message(value: Any) -> str:
    if isinstance(value, dict):
        return next(filter(None, (_message(value.get(key)) for key in _MESSAGE_KEYS)), "")
    if isinstance(value, list):
        return _message(value[0]) if value else ""
    return value if isinstance(value, str) else ""
