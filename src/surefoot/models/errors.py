"""What a provider's fault means for us: try again, shorten, ask in another form, or give up."""

from __future__ import annotations

import re

from pydantic_ai import exceptions as faults

from surefoot.core.errors import ModelError
from surefoot.core.text import clip

_PASSING_STATUSES = (408, 409, 429, *range(500, 600))
_FOR_THE_USER = (faults.ModelQuotaExceededError, faults.ModelAuthenticationError)
# Servers that only copy a provider's format say this in words of their own.
_TOO_LONG = re.compile(
    r"context (?:length|size|window)|too many tokens|prompt is too long"
    r"|max_\w*tokens.{0,40}(?:too large|greater than|must be <)",
    re.I,
)


class TooLong(ModelError):
    """The messages, or the reply to them, do not fit."""


class Rejected(ModelError):
    """The service would not take the request in this form."""


class NoTools(Rejected):
    """The service objects to the tools, as it does when the model cannot call any."""


class NoAnswer(ModelError):
    """The service works, but the model refused or said nothing usable."""


def lasting_error(model: str, fault: Exception) -> ModelError | None:
    """None if the same request may work later."""
    said, status = described(model, fault), getattr(fault, "status_code", None)
    if isinstance(fault, _FOR_THE_USER):
        return ModelError(said)
    if isinstance(fault, faults.ModelContextWindowExceededError) or status == 413:
        return TooLong(said)
    if status == 429:  # "too many tokens" is then about a minute, not about the context
        return None
    if _TOO_LONG.search(said):
        return TooLong(said)
    if isinstance(fault, faults.ContentFilterError):
        return NoAnswer(f"{model} refused to answer")
    if isinstance(fault, faults.ModelRequestRejectedError | faults.UserError) or status in (400, 404, 422):
        if re.search(r"\btool", _gist(fault), re.I):  # OpenRouter says so with a 404
            return NoTools(said)
        return ModelError(said) if status == 404 else Rejected(said)
    if "response_format" in str(fault):  # llama-cpp-python answers a format that it lacks with a 500
        return Rejected(said)
    return None if status is None or status in _PASSING_STATUSES else ModelError(said)


def described(model: str, fault: Exception) -> str:
    status = getattr(fault, "status_code", None)
    return f"{model}: {f'answered {status}: ' if status else ''}{_gist(fault)}"


def _gist(fault: Exception) -> str:
    said = getattr(fault, "body", None) or str(fault)
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    return clip(" ".join(str(said).split()), 300)
