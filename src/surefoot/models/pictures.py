"""Fits screenshots within providers' size limits, and converts the coordinates that models return to pixels."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

_MAX_SIDE = 7_900
"""Anthropic rejects an image of more than 8,000 pixels on a side."""
_MAX_BYTES = 3_700_000
"""This is 5 MB as base64, the limit of Claude's resellers. Anthropic's own limit is 10 MB."""


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str = "image/png"
    note: str = ""
    """This tells the model how the image was cropped, if it was."""


def fitted(png: bytes) -> Picture:
    """Crops and compresses an image until it fits. It is never scaled, so that its coordinates stay those of the page."""
    whole = Image.open(io.BytesIO(png), formats=["PNG"])
    width, height = (min(side, _MAX_SIDE) for side in whole.size)
    if (width, height) == whole.size and len(png) <= _MAX_BYTES:
        return Picture(png)
    while True:
        part = whole.crop((0, 0, width, height)).convert("RGB")
        note = f"cut to the top {width} by {height} px of {whole.width} by {whole.height}" * (part.size != whole.size)
        for kind in ("png", "jpeg"):
            part.save(out := io.BytesIO(), kind)
            if out.tell() <= _MAX_BYTES:
                return Picture(out.getvalue(), f"image/{kind}", note)
        height //= 2


@dataclass(frozen=True)
class CoordinateFormat:
    """Describes the coordinate format that a model was trained on. Models are inaccurate in any other format."""

    explanation: str
    """This goes into the model's prompt."""
    in_thousandths: bool = False

    def pixels(self, numbers: Sequence[float], width: float, height: float) -> tuple[float, float]:
        """Returns the x and y of a point (two numbers) or of a box's centre (four), in an image of this size."""
        first, second = (sum(axis) / len(axis) for axis in (numbers[::2], numbers[1::2]))
        return (second * width / 1000, first * height / 1000) if self.in_thousandths else (first, second)


def coordinate_format_of(model: str) -> CoordinateFormat:
    if "gemini" in model.lower():
        return CoordinateFormat('A target may also be a point "y,x" or a box "y1,x1,y2,x2", each from 0 to 1000.', True)
    return CoordinateFormat('A target may also be a point "x,y" or a box "x1,y1,x2,y2", in the screenshot\'s pixels.')
