"""The browser process."""

from __future__ import annotations

import contextlib
import difflib
import os
import shlex
from typing import Any

from playwright.async_api import Browser, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import gist
from surefoot.browser.executable import find_browser
from surefoot.browser.gate import Gate
from surefoot.browser.window import Window
from surefoot.core.errors import BrowserError, UsageError
from surefoot.core.options import BrowserOptions
from surefoot.core.settings import settings

_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings")
_VIEWPORT = {"width": 1280, "height": 800}


def wants_sandbox() -> bool:
    """Chromium will not start as root with its sandbox on. Playwright turns it off for everyone; we do not."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)


class Engine:
    def __init__(self, playwright: Playwright, browser: Browser, gate: Gate, options: BrowserOptions) -> None:
        self._playwright = playwright
        self._browser = browser
        self._gate = gate
        self._options = options

    @classmethod
    async def start(cls, options: BrowserOptions) -> Engine:
        executable, arguments = find_browser(), _extra_arguments()
        async with contextlib.AsyncExitStack() as undo:
            playwright = await async_playwright().start()
            undo.push_async_callback(playwright.stop)
            _device(playwright, options.device)
            try:
                browser = await playwright.chromium.launch(
                    executable_path=executable,
                    headless=not options.headed,
                    chromium_sandbox=wants_sandbox(),
                    args=[*_QUIET, *arguments],
                    handle_sigint=False,
                )
            except PlaywrightError as error:
                raise BrowserError(_why_no_start(error)) from None
            gate = Gate(await browser.new_browser_cdp_session())
            await gate.open()
            undo.pop_all()
        return cls(playwright, browser, gate, options)

    @property
    def version(self) -> str:
        return self._browser.version

    async def new_window(self) -> Window:
        """A window with no cookies and one blank tab."""
        device = _device(self._playwright, self._options.device)
        try:
            page = await (await self._browser.new_context(**device)).new_page()
            return await Window.around(page, self._gate, pace=self._options.pace, touch=device.get("has_touch", False))
        except PlaywrightError as error:
            raise BrowserError(f"the browser could not open a window: {gist(error)}") from None

    async def close(self) -> None:
        await self._gate.close()
        with contextlib.suppress(PlaywrightError):
            await self._browser.close()
        await self._playwright.stop()


def _extra_arguments() -> list[str]:
    try:
        return shlex.split(settings().browser_args)
    except ValueError as error:
        raise UsageError(f"SUREFOOT_BROWSER_ARGS: {error}") from None


def _device(playwright: Playwright, name: str | None) -> dict[str, Any]:
    if name is None:
        return {"viewport": _VIEWPORT}
    known = {each.lower(): each for each in playwright.devices}
    if name.lower() not in known:
        nearest = difflib.get_close_matches(name, playwright.devices, n=3, cutoff=0.3) or ["Pixel 7"]
        raise UsageError(f"there is no device named '{name}'; try {', '.join(nearest)}")
    return {
        key: value for key, value in playwright.devices[known[name.lower()]].items() if key != "default_browser_type"
    }


def _why_no_start(error: PlaywrightError) -> str:
    if "Executable doesn't exist" in error.message:
        return "no browser was found: install Chrome, Chromium or Edge, or run `playwright install chromium`"
    if "XServer" in error.message or "$DISPLAY" in error.message:
        return "a headed browser needs a screen, and there is none: leave out --headed"
    if "sandbox" in error.message.partition("Browser logs")[2].replace("--no-sandbox", "").lower():
        return "the browser's sandbox cannot start here: `surefoot doctor` says how to mend that"
    return f"the browser would not start ({gist(error)}): run `surefoot doctor`"
