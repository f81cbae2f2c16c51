"""Screenshots with each control's ref drawn on. The marks go on the picture, so the page is left alone."""

from __future__ import annotations

import io

from surefoot.core.snapshot import Snapshot

_COLOURS = ("#d92d20", "#175cd3", "#067647", "#9e33c7", "#b54708")


def marked(png: bytes, snapshot: Snapshot, full: bool = False) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image = Image.open(io.BytesIO(png)).convert("RGB")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(12)
    # A phone shrinks a page that was not made for it.
    scale = image.width / (snapshot.viewport.width + (snapshot.scroll.max_x if full else 0))
    left, top = (snapshot.scroll.x, snapshot.scroll.y) if full else (0, 0)
    shown = (each for each in snapshot.controls if not each.has("covered") and (full or not each.has("offscreen")))
    for index, control in enumerate(shown):
        colour, box, number = _COLOURS[index % len(_COLOURS)], control.box, control.ref.removeprefix("@e")
        x, y = (box.x + left) * scale, (box.y + top) * scale
        draw.rectangle((x, y, x + box.width * scale, y + box.height * scale), outline=colour, width=2)
        x, y = max(x, 0), max(y - 13, 0)
        draw.rectangle((x, y, x + draw.textlength(number, font) + 4, y + 13), fill=colour)
        draw.text((x + 2, y - 1), number, fill="white", font=font)
    out = io.BytesIO()
    image.save(out, "PNG")
    return out.getvalue()
