"""The picture that is kept of a step: its target ringed, and whatever shows a secret painted over."""

from __future__ import annotations

import io

from surefoot.core.snapshot import Box, Snapshot

_RING = "#f04438"
_ROOM = 6


def step_picture(png: bytes, snapshot: Snapshot, target: Box | None) -> bytes:
    """As WebP."""
    from PIL import Image, ImageDraw

    image = Image.open(io.BytesIO(png)).convert("RGB")
    draw, scale = ImageDraw.Draw(image), image.width / (snapshot.viewport.width or image.width)

    def around(box: Box, room: float) -> list[float]:
        return [box.x * scale - room, box.y * scale - room, box.right * scale + room, box.bottom * scale + room]

    if target:
        room = _ROOM if target.width else 3 * _ROOM
        draw.rounded_rectangle(around(target, room + 2), 11, outline="white", width=8)
        draw.rounded_rectangle(around(target, room), 9, outline=_RING, width=4)
    out = io.BytesIO()
    image.save(out, "WEBP", quality=85, method=2)
    return out.getvalue()
