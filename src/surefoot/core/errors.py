"""The errors that end a run or an action. Each message is one line that a user can act on."""

from json import JSONDecodeError
from typing import Literal

Refusal = Literal[
    "invalid",  # the parameters are wrong
    "not_found",  # nothing on the page answers to the target
    "absent",  # the control is there, and the exact option is not
    "ambiguous",  # several things answer to the target
    "stale",  # the ref's element or record has gone
    "disabled",
    "covered",  # a modal or a native dialog is in the way
    "blocked",  # a guard said no
    "repeat",  # it would send a write again
    "needs_human",
]


class SurefootError(Exception):
    """The base of every error that Surefoot raises."""


class UsageError(SurefootError):
    """Bad arguments or a bad input file."""


class BrowserError(SurefootError):
    """The browser is missing, would not start, or broke."""


class StoreError(SurefootError):
    """The store is out of reach, damaged, or made by a newer release."""


class PageError(SurefootError):
    """A page could not be loaded, read or worked. The browser itself is still usable."""


class ModelError(SurefootError):
    """A language model's service broke, or gave nothing that can be used."""


class LimitReached(SurefootError):
    """The run has used up its steps, time or money."""


class Refused(SurefootError):
    """An action was not carried out. The driver turns this into an outcome that says so."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class OutOfBounds(Refused):
    """A request that may not go, and that the step can do without: pages ask third parties for much."""

    def __init__(self, reason: str) -> None:
        super().__init__("blocked", reason)


def not_json(what: str, error: Exception) -> UsageError:
    """It quotes the place, which shows a comment or a code fence for what it is."""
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
