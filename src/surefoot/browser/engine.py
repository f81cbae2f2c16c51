"""Launches a browser, or connects to a running one, and opens windows in it."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, BrowserContext, Page, Playwright
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from surefoot.browser.attached import follow_downloads, open_interceptor
from surefoot.browser.cdp import first_line_of
from surefoot.browser.document import script
from surefoot.browser.executable import find_browser
from surefoot.browser.extensions import Extension, allowing_extensions
from surefoot.browser.interceptor import Interceptor
from surefoot.browser.prelaunch import start_playwright
from surefoot.browser.storage import Profile, read_storage, save_storage
from surefoot.browser.window import Window
from surefoot.core.errors import BrowserError, PageError, UsageError
from surefoot.core.options import BrowserOptions
from surefoot.core.processes import split_command
from surefoot.core.settings import settings

_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings")
# Chromium loads two hidden pages for each window's address bar, which cost more than the window itself.
# It also keeps a spare process for one window, and replaces it whenever another window loads a page.
# With RenderDocument, each page of a site gets a new frame and compositor, which is a quarter of a navigation's cost.
_UNUSED_FEATURES = (
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
)
# Only the last --disable-features counts, so Playwright's own are repeated. A test checks that none is missing.
_PLAYWRIGHTS_FEATURES = (
    "AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying",
    "OptimizationHints", "PaintHolding", "PreconnectToSearch", "SuppressFullscreenFromUnfocusedView", "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning", "msEdgeUpdateLaunchServicesPreferredVersion", "msForceBrowserSignIn",
)  # fmt: skip
_LEAN = f"--disable-features={','.join((*_PLAYWRIGHTS_FEATURES, *_UNUSED_FEATURES))}"
_CHANNEL = re.compile(r"(chrome|msedge)(-(beta|dev|canary))?")
_HOW_TO_CONNECT = (
    "for your everyday browser, allow remote debugging at chrome://inspect/#remote-debugging and give --cdp chrome; "
    "--remote-debugging-port works only with a --user-data-dir of its own"
)
_WHY_NOT_LET_IN = "allow the connection if it asks, close any tab that is hung or still loading, and try again"
_VIEWPORT = {"width": 1280, "height": 800}


def wants_sandbox() -> bool:
    """Returns True except for root, for whom Chromium cannot start with its sandbox. Playwright's default is always off."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)


class Engine:
    """Owns the connection to one browser, whether we launched it or it was already running."""

    _browser: Browser
    _interceptor: Interceptor

    def __init__(self, options: BrowserOptions) -> None:
        self._options = options
        self._storage = read_storage(options.load_storage) if options.load_storage else None
        self._extensions = [Extension.read(each) for each in options.extensions]
        self._device: dict[str, Any] = {}
        self._shared: BrowserContext | None = None
        """All windows share this context when the cookies belong to a profile or to a running browser."""
        self._closing = contextlib.AsyncExitStack()

    @classmethod
    async def start(cls, options: BrowserOptions) -> Engine:
        engine = cls(options)
        async with contextlib.AsyncExitStack() as undo:
            undo.push_async_callback(engine.close)
            await engine._start()
            undo.pop_all()
        return engine

    async def _start(self) -> None:
        options, closing = self._options, self._closing
        launch = {} if options.cdp else _launch_options(options)
        launch = allowing_extensions(launch) if self._extensions else launch
        profile = Profile(options.profile) if options.profile else None
        if profile:
            closing.callback(profile.release)
        playwright = await start_playwright()
        closing.push_async_callback(playwright.stop)
        self._device = _device(playwright, options.device)
        try:
            if options.cdp:
                self._browser = await self._connect(playwright, options.cdp)
            elif profile or self._extensions:
                self._browser = await self._launch_with(playwright, profile, launch)
            else:
                self._browser = await playwright.chromium.launch(**launch)
                closing.push_async_callback(_close_quietly, self._browser)
        except PlaywrightError as error:
            raise BrowserError(_why_no_start(error)) from None
        proxy = launch.get("proxy") or {}
        login = (proxy["username"], proxy["password"]) if "username" in proxy else None
        self._interceptor = await open_interceptor(self._browser, login, is_the_users=bool(options.cdp))
        closing.push_async_callback(self._interceptor.close)
        if options.cdp:
            await follow_downloads(self._interceptor)
        self._extensions = [await each.loaded(self._interceptor.session) for each in self._extensions]

    async def _connect(self, playwright: Playwright, address: str) -> Browser:
        place = address.partition("?")[0]
        try:
            # Playwright's defaults would take over the downloads and the colours of the user's own tabs.
            browser = await playwright.chromium.connect_over_cdp(_cdp_address(address), no_defaults=True)
        except PlaywrightTimeout:
            raise BrowserError(f"the browser at {place} did not let us in: {_WHY_NOT_LET_IN}") from None
        except PlaywrightError as error:
            raise BrowserError(f"no browser answers at {place} ({first_line_of(error)}): {_HOW_TO_CONNECT}") from None
        self._closing.push_async_callback(_close_quietly, browser)  # this only disconnects
        self._shared = browser.contexts[0]
        self._shared.on("dialog", lambda _: None)  # with no listener, Playwright dismisses the user's dialogs
        return browser

    async def _launch_with(self, playwright: Playwright, profile: Profile | None, launch: dict[str, Any]) -> Browser:
        """Launches a persistent context, which extensions need. With no profile, Playwright uses a temporary one."""
        folder = profile.folder if profile else ""
        context = await playwright.chromium.launch_persistent_context(folder, **launch, **self._device)
        self._closing.push_async_callback(_close_quietly, context)
        if profile:
            await profile.restore(context)
            self._closing.push_async_callback(profile.keep, context)
        if self._extensions:
            await context.add_init_script(script("main-world/extension-calls"))
        await self._add_init_scripts(context)
        self._shared = context
        assert context.browser
        return context.browser

    async def _add_init_scripts(self, context: BrowserContext) -> None:
        for path in self._options.init_scripts:
            await context.add_init_script(path.read_text("utf-8-sig", "replace"))

    async def _new_context(self, storage: Any) -> BrowserContext:
        context = await self._browser.new_context(**self._device, storage_state=storage)
        await self._add_init_scripts(context)
        return context

    @property
    def version(self) -> str:
        return self._browser.version

    async def new_window(self) -> Window:
        try:
            context = self._shared or await self._new_context(self._storage)
            window = await Window.around(
                await context.new_page(),
                self._interceptor,
                pace=self._options.pace,
                touch=self._device.get("has_touch", False),
                borrowed=context is self._shared,
            )
        except PlaywrightError as error:
            raise BrowserError(f"the browser could not open a window: {first_line_of(error)}") from None
        window.extensions, window.new_context = self._extensions, self._new_context
        window.download_folder = self._options.downloads
        window.input.knows_listeners = not (self._options.cdp or self._extensions or self._options.init_scripts)
        if self._options.attention:
            window.track_pointer()
        return window

    async def close_window(self, window: Window) -> None:
        try:
            if self._options.save_storage:
                for tab in window.tabs:  # storage is read by a script, which cannot run under a dialog
                    with contextlib.suppress(PageError):
                        await tab.answer_dialog(accept=False)
                await save_storage(window.context, self._options.save_storage)
        finally:
            await window.close()
            for tab in window.tabs:
                await _close_quietly(tab.page)

    async def close(self) -> None:
        await self._closing.aclose()


async def _close_quietly(thing: Browser | BrowserContext | Page) -> None:
    with contextlib.suppress(PlaywrightError):
        await thing.close()


def _launch_options(options: BrowserOptions) -> dict[str, Any]:
    return {
        "executable_path": find_browser(),
        "headless": not options.headed,
        "chromium_sandbox": wants_sandbox(),
        "args": [*_QUIET, _LEAN, *_extra_arguments()],
        "handle_sigint": False,
        "proxy": None if options.proxy is None else _proxy(options.proxy),
    }


def _cdp_address(given: str) -> str:
    """Returns the URL to connect to, given a URL, a port, a host and port, or a browser's name."""
    if _CHANNEL.fullmatch(given):
        return f"remote-debugging://{given}"
    return f"http://127.0.0.1:{given}" if given.isdigit() else given if "://" in given else f"http://{given}"


def _proxy(given: str) -> dict[str, str]:
    """Parses a proxy's address. The error does not quote it, because it may hold a password."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(given if "://" in given else f"http://{given}")
        if parts.scheme in ("http", "https", "socks4", "socks5") and parts.hostname and parts.port != 0:
            login = {"username": unquote(parts.username or ""), "password": unquote(parts.password or "")}
            return {
                "server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
                **(login if parts.username else {}),
            }
    raise UsageError("proxy: write it as http://[USER:PASSWORD@]HOST:PORT or socks5://HOST:PORT")


def _extra_arguments() -> list[str]:
    try:
        return split_command(settings().browser_args)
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
    return f"the browser would not start ({first_line_of(error)}): run `surefoot doctor`"
