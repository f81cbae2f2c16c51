"""The command line's own error. It is apart from `exits`, which a session's plain commands have no time to import."""

from surefoot.core.errors import SurefootError


class SessionError(SurefootError):
    """A command that failed in its session, with the exit code that the session gave; or one that did not reach it."""

    def __init__(self, reason: str, code: int | None = None) -> None:
        super().__init__(reason)
        self.code = code
