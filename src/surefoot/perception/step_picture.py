"""Draws the screenshot that is stored with a step, with a ring around the step's target."""

from __future__ import annotations

import io

from surefoot.core.snapshot import Box, Snapshot

_RING = "#f04438"
_PADDING = 6


def step_picture(png: bytes, snapshot: Snapshot, target: Box | None) -> bytes:
    """Returns the screenshot as WebP, with `target` ringed."""
    from PIL import Image, ImageDraw

    image = Image.open(io.BytesIO(png)).convert("RGB")
    draw, scale = ImageDraw.Draw(image), image.width / (snapshot.viewport.width or image.width)

    def around(box: Box, padding: float) -> list[float]:
        return [
            box.x * scale - padding,
            box.y * scale - padding,
            box.right * scale + padding,
            box.bottom * scale + padding,
        ]

    if target:
        padding = _PADDING if target.width else 3 * _PADDING
        draw.rounded_rectangle(around(target, padding + 2), 11, outline="white", width=8)
        draw.rounded_rectangle(around(target, padding), 9, outline=_RING, width=4)
    out = io.BytesIO()
    image.save(out, "WEBP", quality=85, method=2)
    return out.getvalue()
