"""Keeps logins between runs, in a Playwright storage state file or in a named browser profile."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import first_line_of
from surefoot.core.errors import BrowserError, UsageError
from surefoot.core.settings import settings


def read_storage(path: Path) -> Any:
    try:
        state = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a saved storage state: {error}") from None
    if not (isinstance(state, dict) and state.keys() & {"cookies", "origins"}):
        raise UsageError(f'{path} is not a saved storage state: it has neither "cookies" nor "origins"')
    return state


async def save_storage(context: BrowserContext, path: Path) -> None:
    try:
        _write_privately(await context.storage_state(indexed_db=True), path)
    except PlaywrightError as error:
        raise BrowserError(f"the storage state could not be read: {first_line_of(error)}") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _write_privately(data: Any, path: Path) -> None:
    """Writes the file atomically and for its owner alone, since it is as sensitive as a password."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(handle, "w") as file:
            json.dump(data, file)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


class Profile:
    """Locks a user data folder, which only one browser can use at a time."""

    def __init__(self, name: str) -> None:
        from filelock import FileLock, Timeout  # slow to import

        self.folder = settings().folder("profiles", name)
        self._cookies = self.folder / "session-cookies.json"
        self._lock = FileLock(self.folder / "in-use", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise BrowserError(f"the profile '{name}' is in use: close the other run or session first") from None

    async def restore(self, context: BrowserContext) -> None:
        with contextlib.suppress(OSError, ValueError):
            await context.add_cookies(json.loads(self._cookies.read_bytes()))

    async def keep(self, context: BrowserContext) -> None:
        """Saves the session cookies. Chromium drops them when it closes, and most logins depend on them."""
        with contextlib.suppress(PlaywrightError):
            _write_privately([each for each in await context.cookies() if each["expires"] < 0], self._cookies)

    def release(self) -> None:
        self._lock.release()
