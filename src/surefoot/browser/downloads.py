"""Saves downloads safely: inside the download folder, without overwriting a file, and within the size limit."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Download
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import Background, first_line_of
from surefoot.core import limits
from surefoot.core.errors import PageError

_UNSAFE_CHARACTERS = re.compile(r'[\\/:*?"<>|\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]')
_LONGEST_NAME_BYTES = 200


def unused_path(folder: Path, suggested: str) -> Path:
    """Creates an empty file in the folder, with a safe and unused form of the suggested name, and returns its path."""
    safe = (
        _UNSAFE_CHARACTERS.sub("_", suggested).encode(errors="replace")[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    )
    name = Path(safe.strip(". ") or "download")
    folder.mkdir(parents=True, exist_ok=True)
    copy = 1
    while True:
        path = folder / (name if copy == 1 else f"{name.stem} ({copy}){name.suffix}")
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        copy += 1


async def keep(download: Download, path: Path, progress: CDPSession) -> None:
    """Saves the whole file or nothing. `progress` is a CDP session of the tab that started the download."""
    with contextlib.ExitStack() as undo, _within_limit(download, progress) as cancelling:
        undo.callback(path.unlink, missing_ok=True)
        try:
            await download.save_as(path)
        except PlaywrightError as error:
            too_large = f"it is larger than the limit of {limits.DOWNLOAD_BYTES:,} bytes"
            raise PageError(too_large if cancelling else first_line_of(error)) from None
        undo.pop_all()


@contextlib.contextmanager
def _within_limit(download: Download, progress: CDPSession) -> Iterator[list[object]]:
    background, cancelling = Background(), list[object]()

    def on_progress(event: dict[str, Any]) -> None:
        if max(event["totalBytes"], event["receivedBytes"]) > limits.DOWNLOAD_BYTES and not cancelling:
            cancelling.append(background.start(download.cancel()))

    progress.on("Page.downloadProgress", on_progress)
    try:
        yield cancelling
    finally:
        progress.remove_listener("Page.downloadProgress", on_progress)
