"""The refusals of the service, each with its HTTP status. Any other `UsageError` is a 422."""

from surefoot.core.errors import StoreError, SurefootError, UsageError


class NotFound(UsageError):
    """There is no such chore, run or file."""


class Conflict(UsageError):
    """The request does not fit the present state of its chore or run."""


class QueueFull(UsageError):
    """Too many runs are unfinished."""


def status_of(error: SurefootError) -> int:
    statuses = {NotFound: 404, Conflict: 409, QueueFull: 429, StoreError: 503}
    return statuses.get(type(error), 422)
