"""Draws on screenshots: it labels each control with its ref and blacks out secrets. The page itself is not touched."""

from __future__ import annotations

import io

from surefoot.core.snapshot import Box, Element, Snapshot
from surefoot.policy.credentials import MASKS, Credentials
from surefoot.policy.secrets import Secrets

_COLOURS = ("#d92d20", "#175cd3", "#067647", "#9e33c7", "#b54708")
_DRAWN = ("placeholder", "text")


def secret_boxes(snapshot: Snapshot, secrets: Secrets, credentials: Credentials) -> list[Box]:
    """Returns the boxes to black out. The snapshot is already redacted, so this looks for secrets' names and masks too."""

    def is_private(element: Element) -> bool:
        text = "\n".join((element.name, element.value or "", *(element.attributes.get(name, "") for name in _DRAWN)))
        is_masked = element.value in MASKS.values() and not element.is_password
        return is_masked or secrets.named_in(text) or credentials.masked(text, in_prose=True) != text

    return [each.box for each in snapshot.elements if is_private(each)]


def without_secrets(png: bytes, snapshot: Snapshot, secrets: Secrets, credentials: Credentials, full: bool) -> bytes:
    from PIL import Image, ImageDraw

    image = Image.open(io.BytesIO(png)).convert("RGB")
    for box in secret_boxes(snapshot, secrets, credentials):
        ImageDraw.Draw(image).rectangle(_pixel_box(box, image.width, snapshot, full), "black")
    out = io.BytesIO()
    image.save(out, "PNG")
    return out.getvalue()


def _pixel_box(box: Box, width: int, snapshot: Snapshot, full: bool) -> tuple[float, float, float, float]:
    """Converts a box to pixels in a screenshot of this width, which differs when a phone shrinks the page."""
    scale = width / (snapshot.viewport.width + (snapshot.scroll.max_x if full else 0))
    left, top = (snapshot.scroll.x, snapshot.scroll.y) if full else (0, 0)
    return (box.x + left) * scale, (box.y + top) * scale, (box.right + left) * scale, (box.bottom + top) * scale


def marked(png: bytes, snapshot: Snapshot, full: bool = False) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image = Image.open(io.BytesIO(png)).convert("RGB")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(12)
    shown = (each for each in snapshot.controls if not each.has("covered") and (full or not each.has("offscreen")))
    for index, control in enumerate(shown):
        colour, number = _COLOURS[index % len(_COLOURS)], control.ref.removeprefix("@e")
        x, y, right, bottom = _pixel_box(control.box, image.width, snapshot, full)
        draw.rectangle((x, y, right, bottom), outline=colour, width=2)
        x, y = max(x, 0), max(y - 13, 0)
        draw.rectangle((x, y, x + draw.textlength(number, font) + 4, y + 13), fill=colour)
        draw.text((x + 2, y - 1), number, fill="white", font=font)
    out = io.BytesIO()
    image.save(out, "PNG")
    return out.getvalue()
