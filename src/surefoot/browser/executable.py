"""Finds the browser executable to launch."""

from __future__ import annotations

import os
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path

from surefoot.core.errors import BrowserError
from surefoot.core.settings import settings

_COMMANDS = (
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge-stable",
    "microsoft-edge",
)
_LINUX_PLACES = ("/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge")
_MACOS_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_ROOTS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser() -> str | None:
    """Returns the executable that `SUREFOOT_BROWSER` names, else an installed one, else None for Playwright's own."""
    if named := settings().browser:
        if found := _executable(named):
            return found
        raise BrowserError(
            f"SUREFOOT_BROWSER is '{named}', which is not a program: "
            "set it to the executable of Chrome, Chromium or Edge, or unset it."
        )
    return next(filter(None, map(_executable, _usual_places())), None)


def _executable(name: str) -> str | None:
    found = shutil.which(os.path.expanduser(name))  # noqa: PTH111 (Path would drop the "./" of "./chrome")
    return str(Path(found).absolute()) if found else None


def _usual_places() -> Iterator[str]:
    system = platform.system()
    if system == "Darwin":
        for app in _MACOS_APPS:
            for folder in ("/Applications", "~/Applications"):
                yield f"{folder}/{app}.app/Contents/MacOS/{app}"
    elif system == "Windows":
        for program in _WINDOWS_PROGRAMS:
            for root in filter(None, map(os.environ.get, _WINDOWS_ROOTS)):
                yield str(Path(root, program))
    yield from _COMMANDS
    if system == "Linux":
        yield from _LINUX_PLACES
