"""Maps a provider's exception to what the caller should do: retry, shorten the request, change its form, or give up."""

from __future__ import annotations

import re

from pydantic_ai import exceptions

from surefoot.core.errors import ModelError
from surefoot.core.text import clip

_RETRYABLE_STATUSES = (408, 409, 429, *range(500, 600))
_ACCOUNT_ERRORS = (exceptions.ModelQuotaExceededError, exceptions.ModelAuthenticationError)
# Servers that imitate a provider's API have no error code for this, only a message.
_TOO_LONG = re.compile(
    r"context (?:length|size|window)|too many tokens|prompt is too long"
    r"|max_\w*tokens.{0,40}(?:too large|greater than|must be <)",
    re.I,
)


class TooLong(ModelError):
    """The messages or the reply do not fit the model's limits."""


class Rejected(ModelError):
    """The service rejected the request in this form."""


class NoTools(Rejected):
    """The service rejected the request's tools, as it does when the model cannot call any."""


class NoAnswer(ModelError):
    """The service works, but the model refused or returned nothing usable."""


def permanent_error(model: str, error: Exception) -> ModelError | None:
    """Returns the error to raise, or None if the same request may succeed on a retry."""
    message, status = describe_failure(model, error), getattr(error, "status_code", None)
    if isinstance(error, _ACCOUNT_ERRORS):
        return ModelError(message)
    if isinstance(error, exceptions.ModelContextWindowExceededError) or status == 413:
        return TooLong(message)
    if status == 429:  # "too many tokens" is then about a minute, not about the context
        return None
    if _TOO_LONG.search(message):
        return TooLong(message)
    if isinstance(error, exceptions.ContentFilterError):
        return NoAnswer(f"{model} refused to answer")
    if isinstance(error, exceptions.ModelRequestRejectedError | exceptions.UserError) or status in (400, 404, 422):
        if re.search(r"\btool", _provider_message(error), re.I):  # OpenRouter says so with a 404
            return NoTools(message)
        return ModelError(message) if status == 404 else Rejected(message)
    if "response_format" in str(error):  # llama-cpp-python answers a format that it lacks with a 500
        return Rejected(message)
    return None if status is None or status in _RETRYABLE_STATUSES else ModelError(message)


def describe_failure(model: str, error: Exception) -> str:
    status = getattr(error, "status_code", None)
    return f"{model}: {f'answered {status}: ' if status else ''}{_provider_message(error)}"


def _provider_message(error: Exception) -> str:
    message = getattr(error, "body", None) or str(error)
    while isinstance(message, dict) and (inner := message.get("error") or message.get("message")):
        message = inner
    return clip(" ".join(str(message).split()), 300)
