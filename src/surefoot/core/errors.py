"""Defines the errors that end a run or an action. Each message is one line that a user can act on."""

from json import JSONDecodeError
from typing import Literal

Refusal = Literal[
    "invalid",  # the parameters are wrong
    "not_found",  # nothing on the page matches the target
    "absent",  # the control is there, and the exact option is not
    "ambiguous",  # several elements match the target
    "stale",  # the ref's element or record has gone
    "disabled",
    "covered",  # a modal or a native dialog is in the way
    "blocked",  # a safety rule forbids it
    "repeat",  # it would send a write again
    "needs_human",
]


class SurefootError(Exception):
    """Every error that Surefoot raises derives from this one."""


class UsageError(SurefootError):
    """An argument or an input file is invalid."""


class BrowserError(SurefootError):
    """The browser is missing, did not start, or crashed."""


class StoreError(SurefootError):
    """The store is unreachable, is damaged, or was made by a newer release."""


class PageError(SurefootError):
    """A page could not be loaded, read or operated. The browser itself is still usable."""


class ModelError(SurefootError):
    """A language model's service failed, or returned nothing usable."""


class LimitReached(SurefootError):
    """The run has used up its steps, time or money."""


class Refused(SurefootError):
    """An action was not carried out. The driver reports this as an outcome, so the caller can try something else."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class OutOfBounds(Refused):
    """A request was blocked, but the step goes on without it, as it can without a third party's script."""

    def __init__(self, reason: str) -> None:
        super().__init__("blocked", reason)


def not_json(what: str, error: Exception) -> UsageError:
    """Returns the error for invalid JSON. It quotes the faulty text, so that a comment or a code fence is easy to spot."""
    if isinstance(error, RecursionError):
        return UsageError(f"{what} is nested too deeply")
    if not isinstance(error, JSONDecodeError):
        return UsageError(f"{what} is not JSON: {error}")
    if not error.doc.strip():
        return UsageError(f"{what} is empty")
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].partition("\n")[0][:30]
    why = "a comma too many" if before.endswith(",") and after.startswith(("]", "}")) else error.msg
    line = f"line {error.lineno}, " if "\n" in error.doc.strip() else ""
    place = f"'{after}'" if after else "its end"
    return UsageError(f"{what} is not JSON ({line}at {place}): {why}")
