"""Implements a program's `view` and `find` functions, which show the page to whoever writes the program.

A layer is one form of the page, such as its outline of controls (the view), its text, its HTML or a screenshot.
"""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from typing import Literal, get_args

from PIL import Image

from surefoot.actions.driver import Driver
from surefoot.actions.targets import resolve
from surefoot.browser.metadata import fetched_json, metadata
from surefoot.core.errors import Refused
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold
from surefoot.extraction.column_notes import column_notes
from surefoot.extraction.text import visible_text
from surefoot.grounding.rank import ground
from surefoot.models.pictures import fitted
from surefoot.perception.folding import Seen
from surefoot.perception.lines import Line, lines_of
from surefoot.perception.marks import marked
from surefoot.perception.view import BEHIND_A_DIALOG, usable_lines, view

Layer = Literal["view", "text", "html", "metadata", "json", "screenshot", "thumbnail", "full_page"]

_KEY = re.compile(r'("[^"]*(?:token|secret|password|api_?key|session|jwt)[^"]*"\s*:\s*)"(?:[^"\\]|\\.)*"', re.I)
_ADVICE = "Use rows(), find(text) or view(region)"
_REGION_BUDGET = 4_000
_MOST_LINES_FOUND = 30
_THUMBNAIL = (400, 400)


@dataclass(frozen=True)
class Observation:
    text: str
    picture: bytes | None = None


async def read(driver: Driver, layer: Layer, target: str | None = None, seen: Seen | None = None) -> Observation:
    """Returns one layer of the page, or of the region `target`. The view leaves out what has been `seen` already."""
    if layer not in get_args(Layer):
        raise Refused("invalid", f"layer: give one of {', '.join(get_args(Layer))}")
    page, tab = await driver.look(), driver.window.tab
    if page.dialog:
        return Observation(view(page))
    match layer:
        case "view" if target:
            region = await _region(driver, page, target)
            return Observation(view(page, _REGION_BUDGET, region, advice=_ADVICE, notes=column_notes(region)))
        case "view":
            return Observation(view(page, seen=seen, advice=_ADVICE, notes=column_notes(page.modal or page.root)))
        case "text" if page.modal and not target:
            return Observation(f"{visible_text(page.modal)}\n{BEHIND_A_DIALOG}")
        case "text":
            return Observation(visible_text(await _region(driver, page, target) if target else page.root))
        case "html":
            outcome = (await driver.step("extract", {"format": "html", "target": target}, counted=False)).outcome
            return Observation(outcome.data if outcome.ok else str(outcome))
        case "metadata":
            return Observation(driver.secrets.redact(await metadata(tab)))
        case "json":
            answers = (f"{short_url(url)}\n{_without_keys(body)}" for url, body in await fetched_json(driver.window))
            return Observation(driver.secrets.redact("\n".join(answers)) or "the page has fetched no JSON")
    return await _picture(driver, page, layer)


def _without_keys(body: str) -> str:
    """Masks the tokens in a JSON response, such as a login's. The page never shows them, and no model needs them."""
    return _KEY.sub(r'\1"..."', body)


async def _region(driver: Driver, page: Snapshot, target: str) -> Element:
    found = await resolve(driver, target, page, "any")
    if not isinstance(found, Element):
        raise Refused("invalid", "target: give an element to view, not a point")
    return found


async def find(driver: Driver, text: str) -> str:
    """Returns the lines of the page's view that contain the text, or else the nearest matches."""
    page = await driver.look()

    def holding(lines: list[Line]) -> list[str]:
        return [line.text for line in lines if fold(text) in fold(f"{line.text} {line.element.text}")]

    found = holding(usable_lines(page))
    if not found and page.modal and holding(lines_of(page.root)):
        return f'"{text}" is only on the page behind the open dialog'
    if not found:
        nearest = ", ".join(str(each.element) for each in ground(text, page)[:5])
        return f'no line holds "{text}"' + (nearest and f"; the nearest: {nearest}")
    more = len(found) - _MOST_LINES_FOUND
    return "\n".join(found[:_MOST_LINES_FOUND] + [f"... and {more} more lines"] * (more > 0))


async def _picture(driver: Driver, page: Snapshot, layer: Layer) -> Observation:
    """Returns a screenshot in CSS pixels, so that a click lands where the model points."""
    full = layer == "full_page"
    image = Image.open(io.BytesIO(await driver.picture(full))).convert("RGB")
    width = round(page.viewport.width + (page.scroll.max_x if full else 0))
    image = image.resize((width, round(image.height * width / image.width)))
    if layer == "thumbnail":
        image.thumbnail(_THUMBNAIL)
        return Observation(f"{page.url}: a thumbnail, not to scale", _png(image))
    picture = marked(_png(image), page, full)
    size = ", ".join(filter(None, (f"{image.width} by {image.height} px", fitted(picture).note)))
    return Observation(f"{page.url}: {size}; mark 12 is @e12", picture)


def _png(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.save(out, "PNG")
    return out.getvalue()
