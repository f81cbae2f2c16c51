"""Supplies the live page's pictures. If the run has secrets, no picture is shown until they have been painted over."""

from __future__ import annotations

import asyncio
import contextlib

from surefoot.actions.driver import Driver
from surefoot.browser.remote import Remote
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Snapshot
from surefoot.perception.marks import secret_boxes, without_secrets
from surefoot.perception.snapshotter import Snapshotter

_SECONDS_BETWEEN_TRIES = 0.1


class MaskedFrames:
    """Takes masked screenshots. A screencast frame only triggers one, since nobody knows where its secrets are."""

    def __init__(self, driver: Driver, remote: Remote) -> None:
        self._driver, self._remote, self._snapshotter = driver, remote, Snapshotter(driver.window)
        self._frame = (0, b"")
        self._one_at_a_time = asyncio.Lock()

    async def frame(self, after: int) -> tuple[int, bytes]:
        """Returns the newest picture and its number, as `Remote.frame` does."""
        number, jpeg = await self._remote.frame(after)
        if not self._driver.has_secrets:
            return number, jpeg
        async with self._one_at_a_time:
            with contextlib.suppress(PageError):
                if number > self._frame[0] and (png := await self._still()):
                    self._frame = number, png
        if self._frame[0] < number:  # the page is moving, or a dialog holds it
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
        return self._frame

    async def _still(self) -> bytes | None:
        """Returns a picture only if every secret stood in the same place before it was taken and after."""
        before, png, after = await self._look(), await self._remote.still(), await self._look()
        # Whoever watches may have to read a password that the site has made for them.
        hidden = self._driver.secrets, self._driver.credentials.without_those_shown()
        if (before.root.node, secret_boxes(before, *hidden)) != (after.root.node, secret_boxes(after, *hidden)):
            return None
        return None if after.dialog else await asyncio.to_thread(without_secrets, png, after, *hidden, full=False)

    async def _look(self) -> Snapshot:
        self._snapshotter.masks |= self._driver.snapshotter.masks
        return await self._snapshotter.look(whole=False, fresh=True, redact=self._driver.secrets.redact)
