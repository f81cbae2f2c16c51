"""Defines `SessionError` apart from `exits`, which is too slow for the session client to import."""

from surefoot.core.errors import SurefootError


class SessionError(SurefootError):
    """Reports that a command failed in its session, which chose the exit code, or did not reach the session."""

    def __init__(self, reason: str, code: int | None = None) -> None:
        super().__init__(reason)
        self.code = code
