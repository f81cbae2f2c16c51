"""Turns a run's screenshots into a captioned GIF, for `surefoot report`."""

from __future__ import annotations

import base64
import io
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from surefoot.core.errors import UsageError
from surefoot.core.figures import dollars, seconds
from surefoot.core.outcome import Write
from surefoot.viewer.render import headline, label

_LARGEST = (800, 640)
_NARROWEST = 480
_COLOURS = 128
_BAR = 64
_MARGIN = 16
_MILLISECONDS_A_STEP, _MILLISECONDS_AT_THE_END = 1300, 3500
_DARK, _LIGHT, _MUTED, _GOOD, _BAD = "#161a18", "#f1f4f1", "#a3aca5", "#6fd39b", "#ff9686"


def animation(steps: list[dict[str, Any]], ending: dict[str, Any], result: dict[str, Any]) -> bytes:
    scenes = [
        (step["picture"], headline(step), f"{number} of {len(steps)} · {_step_summary(step)}", step["ok"])
        for number, step in enumerate(steps, 1)
        if step.get("picture")
    ]
    if not (last := ending.get("picture") or (scenes and scenes[-1][0])):
        raise UsageError("this run has no pictures to animate: run it with --screenshots")
    usage = result["usage"]
    spent = f"{len(steps)} steps · {seconds(usage['seconds'])} · {usage['model_calls']} model calls · {dollars(usage['cost_usd'])}"
    verdict = f"{label(result['status'])}: {result.get('answer') or result['reason']}"
    scenes.append((last, verdict, spent, result["status"] == "done"))
    width, height = _opened(last).size
    size = (max(width, _NARROWEST), height + _BAR)
    first, *rest = (_frame(size, (at + 1) / len(scenes), *signature) for at, signature in enumerate(scenes))
    out = io.BytesIO()
    durations = [_MILLISECONDS_A_STEP] * len(rest) + [_MILLISECONDS_AT_THE_END]
    first.save(out, "GIF", save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0)
    return out.getvalue()


def _step_summary(step: dict[str, Any]) -> str:
    parts = [step["by"], *(str(Write(**each)) for each in step["writes"]), *(each["text"] for each in step["messages"])]
    return " · ".join(filter(None, [*parts, step["problem"]]))


def _opened(picture: str, largest: tuple[int, int] = _LARGEST) -> Image.Image:
    image = Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB")
    image.thumbnail(largest, Image.Resampling.LANCZOS)
    return image


def _frame(size: tuple[int, int], progress: float, picture: str, caption: str, aside: str, ok: bool) -> Image.Image:
    width, top = size[0], size[1] - _BAR
    frame, image = Image.new("RGB", size, _DARK), _opened(picture, (width, top))
    frame.paste(image, ((width - image.width) // 2, 0))
    draw = ImageDraw.Draw(frame)
    draw.rectangle((0, top, width * progress, top + 2), fill=_GOOD if ok else _BAD)
    for text, points, down, colour in ((caption, 17, 12, _LIGHT), (aside, 13, 37, _MUTED)):
        font, text = ImageFont.load_default(points), " ".join(text[:300].split())
        while draw.textlength(text, font) > width - 2 * _MARGIN:
            text = f"{text[:-2]}…"
        draw.text((_MARGIN, top + down), text, fill=colour, font=font)
    return frame.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
