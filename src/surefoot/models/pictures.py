"""Pictures as providers take them, and the points that models give in them."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

_LONGEST_SIDE = 7_900
"""Anthropic takes no picture of more than 8,000 pixels on a side."""
_MOST_BYTES = 3_700_000
"""5 MB as base64, which is the limit where Claude is resold. Anthropic's own is 10 MB."""


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str = "image/png"
    note: str = ""
    """What was cut off, if anything was."""


def fitted(png: bytes) -> Picture:
    """Too large a picture is cut and compressed. It is never scaled, so that a point in it stays a point of the page."""
    whole = Image.open(io.BytesIO(png), formats=["PNG"])
    width, height = (min(side, _LONGEST_SIDE) for side in whole.size)
    if (width, height) == whole.size and len(png) <= _MOST_BYTES:
        return Picture(png)
    while True:
        part = whole.crop((0, 0, width, height)).convert("RGB")
        note = f"cut to the top {width} by {height} px of {whole.width} by {whole.height}" * (part.size != whole.size)
        for kind in ("png", "jpeg"):
            part.save(out := io.BytesIO(), kind)
            if out.tell() <= _MOST_BYTES:
                return Picture(out.getvalue(), f"image/{kind}", note)
        height //= 2


@dataclass(frozen=True)
class Pointing:
    """How a model was taught to give a place in a picture. It points badly in any other way."""

    explanation: str
    """For its prompt."""
    in_thousandths: bool = False

    def pixels(self, numbers: Sequence[float], width: float, height: float) -> tuple[float, float]:
        """The x and y of a point (two numbers) or of a box's centre (four), in a picture of this size."""
        first, second = (sum(axis) / len(axis) for axis in (numbers[::2], numbers[1::2]))
        return (second * width / 1000, first * height / 1000) if self.in_thousandths else (first, second)


def pointing_of(model: str) -> Pointing:
    if "gemini" in model.lower():
        return Pointing('A target may also be a point "y,x" or a box "y1,x1,y2,x2", each from 0 to 1000.', True)
    return Pointing('A target may also be a point "x,y" or a box "x1,y1,x2,y2", in the screenshot\'s pixels.')
