"""Loads unpacked browser extensions, finds their pages, and sends messages to their service workers."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import first_line_of, send
from surefoot.browser.document import script
from surefoot.browser.tab import Tab
from surefoot.core.errors import PageError, UsageError

_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/')


@dataclass(frozen=True)
class Extension:
    folder: Path
    name: str
    pages: dict[str, str]
    """Holds the paths of its popup and its options page, where it has them."""
    id: str = ""

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            written = (folder / "manifest.json").read_text("utf-8-sig")
            manifest = json.loads(_COMMENT.sub(lambda found: found[1] or "", written))  # Chrome allows comments
            pages = {
                "popup": manifest.get("action", {}).get("default_popup"),
                "options": manifest.get("options_ui", {}).get("page") or manifest.get("options_page"),
            }
        except (OSError, ValueError, AttributeError) as error:
            raise UsageError(
                f"{folder} is not an unpacked extension: its manifest.json cannot be read ({error})"
            ) from None
        return cls(folder.resolve(), str(manifest.get("name")), {name: path for name, path in pages.items() if path})

    async def loaded(self, session: CDPSession) -> Self:
        try:
            return replace(self, id=(await send(session, "Extensions.loadUnpacked", path=str(self.folder)))["id"])
        except PageError as error:
            raise UsageError(f"the browser would not load the extension in {self.folder}: {error}") from None

    def url(self, path: str) -> str:
        return f"chrome-extension://{self.id}/{path.lstrip('/')}"

    async def ask_worker(self, data: Any, beside: Tab, seconds: float) -> Any:
        """Sends a message to the service worker. Returns the reply, or None on a timeout."""
        page = await beside.page.context.new_page()
        try:
            await beside.page.bring_to_front()  # the worker may ask which tab is active
            await page.goto(self.url("manifest.json"))
            return await page.evaluate(script("main-world/ask-worker"), [data, seconds * 1000])
        except PlaywrightError as error:
            raise PageError(first_line_of(error)) from None
        finally:
            await page.close()


def allowing_extensions(launch: dict[str, Any]) -> dict[str, Any]:
    """Returns launch options that allow loading over CDP. Chrome ignores --load-extension; the headless shell loads none."""
    return launch | {
        "args": [*launch["args"], "--enable-unsafe-extension-debugging"],
        "ignore_default_args": ["--disable-extensions"],
        "channel": None if launch["executable_path"] else "chromium",
    }
