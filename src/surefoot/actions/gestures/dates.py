"""Enters a date or a time into a native input, a text field with its own format, or a separate box for each part."""

from __future__ import annotations

import re
from datetime import date, datetime, time

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.values import holds_same, number_in
from surefoot.core.dates import DATE, When, read_date, read_when
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, has_letters, spaced, words
from surefoot.extraction import locales

NATIVE_TYPES = ("date", "time", "datetime-local", "month", "week", "color")

_PARTS = ("year", "month", "day", "hour", "minute", "second", "meridiem")
"""The year and the month come first, since they decide which days there are."""
_HINT = re.compile(r"(?:yyyy|mm|dd)([-/.])(?:mm|dd)\1(?:yyyy|dd)", re.I)
_FORMATS = (
    "{0:%Y-%m-%d}", "{0:%B} {0.day}, {0.year}", "{0:%b} {0.day}, {0.year}", "{0.day} {0:%B} {0.year}", "{0.day} {0:%b} {0.year}",
    "{0:%d.%m.%Y}", "{0:%m/%d/%Y}", "{0:%d/%m/%Y}",
)  # fmt: skip


async def set_native(ctx: StepContext, text: str) -> None:
    """Sets a native input. A typed date would pass through the years 2, 20 and 203, and a page may save each, so a
    script sets it. A time is typed as in American English, and is set by script if that fails.
    """
    node, kind = ctx.element.node, ctx.element.attributes["type"]
    day, hour = read_when(text) or (read_date(text), None)
    keys, value, seconds = "", text, "".join(re.findall(r"\d:\d\d(:(?!00)\d\d)", text))
    if kind == "date" and day:
        value = day.isoformat()
    elif kind == "time" and hour:
        keys, value = f"{hour:%I%M%p}"[:-1], f"{hour:%H:%M}{seconds}"  # the keys for 14:30 are 0230P
    elif kind == "datetime-local" and day and hour:
        value = f"{day}T{hour:%H:%M}{seconds}"
    await ctx.reach()
    await ctx.tab.call(node, "blur")
    await ctx.input.type(keys, into=node)
    now = find_again(ctx.element, await ctx.look()) or ctx.element
    if await ctx.tab.call(now.node, "value") != value:
        await ctx.tab.call(now.node, "setValue", value)
        ctx.outcome.remarks.append("set by script")
    await ctx.tab.call(node, "blur")
    ctx.input.left_field = now.node
    page = await ctx.look()
    if not page.dialog and (after := find_again(ctx.element, page)):
        ctx.outcome.value, held = after.value, await ctx.tab.call(after.node, "value")
        if not holds_same(value, held) and not (ctx.outcome.writes and not held):
            ctx.outcome.problem = f'the field holds "{after.value}" instead'


def in_field_format(text: str, field: Element) -> str:
    """Returns the text with its date in the field's format. A date such as 03/04/2031 is ambiguous, so it is kept."""
    found = DATE.search(text) if read_when(text) else None
    if not found or not (day := read_date(text)) or not (has_letters(found[0]) or "-" in found[0]):
        return text
    if hint := _HINT.search(f"{field.name} {field.attributes.get('placeholder', '')}"):
        written = day.strftime(hint[0].lower().replace("yyyy", "%Y").replace("mm", "%m").replace("dd", "%d"))
    else:
        written = _written_like(field.value or "", day)
    return text.replace(found[0], written) if written else text


def _written_like(shown: str, day: date) -> str:
    """Returns the day in the format of the date that the field shows, or "" if that format is unknown or ambiguous."""
    found = DATE.search(shown) if read_when(shown) else None
    if not found:
        return ""
    sample = re.sub(r"\b0", "", found[0]) if has_letters(found[0]) else found[0]
    readings = filter(None, (read_date(sample), read_date(sample, day_first=True)))
    fitting = [form for held in set(readings) for form in _FORMATS if form.format(held) == sample]
    is_in_doubt = len({form for form in fitting if "/" in form}) > 1
    return fitting[0].format(day) if fitting and not is_in_doubt else ""


def part_of_a_date(box: Element) -> str:
    """Returns the part of a date or time that a box takes, judged by its options, label or limits, or else ""."""
    labels = [each.label for each in box.options]
    if len({_month(each, box) for each in labels} - {None}) == 12:
        return "month"
    if "31" in labels and len(labels) <= 33:
        return "day"
    if labels[1:] and all(re.fullmatch(r"\d{4}", each) for each in labels[1:]):
        return "year"
    if {"am", "pm"} <= {each.lower() for each in labels} or (box.value or "").lower() in ("am", "pm"):
        return "meridiem"
    for said in (box.name, box.attributes.get("placeholder", ""), spaced(box.attributes.get("name", ""))):
        if len(parts := [each for each in _PARTS if lexicon("controls")[each].occurs_in(said)]) == 1:
            return parts[0]
    return {"23": "hour", "59": "minute"}.get(box.attributes.get("max", ""), "")


def boxes_for(when: When, controls: list[Element]) -> dict[str, Element]:
    """Returns the box for each part of the date or time, or nothing if a required part has no box."""
    boxes: dict[str, Element] = {}
    for box in controls:
        part = part_of_a_date(box) if box.is_field else ""
        if part == "month" and "hour" in boxes:  # "mm" after "hh"
            part = "minute"
        elif part == "minute" and "minute" in boxes:  # a second box that goes up to 59
            part = "second"
        boxes.setdefault(part, box)
    needed = (("year", "month", "day") if when.day else ()) + (("hour", "minute") if when.hour else ())
    optional = ("second", "meridiem") if when.hour else ()
    return {part: boxes[part] for part in (*needed, *optional) if part in boxes} if boxes.keys() >= {*needed} else {}


async def set_boxes(ctx: StepContext, boxes: dict[str, Element], when: When) -> None:
    moment = datetime.combine(when.day or date.min, when.hour or time())
    hour = "%I" if "meridiem" in boxes else "%H"
    formats = dict(zip(_PARTS, ("%Y", "%m", "%d", hour, "%M", "%S", "%p"), strict=True))
    texts = {part: moment.strftime(formats[part]) for part in boxes}
    for part, box in boxes.items():
        now = find_again(box, await ctx.driver.look()) or box
        if not now.has("editable"):
            labels = [each.label for each in now.options]
            usual = f"{moment:%B}" if part == "month" and not labels else texts[part].lstrip("0") or texts[part]
            option = next((each for each in labels if _says(each, texts[part], now)), usual)
            await ctx.must("select", target=now, option=option)
        else:  # a part of one field takes digits as they come, and selecting all would select every part
            await ctx.input.click(now.node)
            is_a_part = now.tag != "input"
            keys = texts[part][0] if is_a_part and part == "meridiem" else texts[part]
            await ctx.input.type(keys, into=now.node, over=not is_a_part, slowly=is_a_part)
            await ctx.settle()
    await ctx.tab.call(ctx.before.root.node, "blur")
    page, ctx.outcome.value = await ctx.look(), str(when)
    for part, box in boxes.items():
        if (after := find_again(box, page)) and not _says(after.value or after.name, texts[part], after):
            ctx.outcome.value, ctx.outcome.problem = None, f'its {part} is "{after.value}", not {texts[part]}'


async def boxes_under_a_label(ctx: StepContext, when: When) -> dict[str, Element]:
    """Clicks the field and returns its boxes, since an empty field may draw them only after a click."""
    await ctx.input.click(ctx.element.node)
    group = find_again(ctx.element, await ctx.look())
    return boxes_for(when, list(group.walk())) if group else {}


def _month(label: str, box: Element) -> int | None:
    return locales.months(box.root.attributes.get("lang", "")).get(fold(label).rstrip("."))


def _says(shown: str, part: str, box: Element) -> bool:
    if not part.isdecimal():
        return words(shown) == words(part)
    return (_month(shown, box) or number_in(shown)) == int(part)
