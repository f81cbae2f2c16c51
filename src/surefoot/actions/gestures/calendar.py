"""Picks a date and a time by clicking in a pop-up calendar, for `pick_date` and `fill`.

A calendar is recognised by its looks: 28 or more day numbers, with a month and a year. Its arrows are clicked until it
shows the wanted month, then the day is clicked, and then the field is read back. A `When` holds a day, a time or both.
"""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass
from datetime import date, time

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.dates import boxes_for, set_boxes
from surefoot.actions.gestures.popups import Popup, asks_a_question
from surefoot.actions.gestures.readback import choices_of, find_again
from surefoot.actions.registry import Target, built_in
from surefoot.browser.document import Gone
from surefoot.core.dates import DATE, When, read_date, read_when
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold, spaced
from surefoot.extraction import locales
from surefoot.extraction.values import Notation
from surefoot.grounding.terms import terms
from surefoot.perception.context import described

_MOST_TURNS = 600
_FEWEST_DAYS = 28
_BY_YEARS = re.compile("year|super|double|d.arrow|«|»")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_IN_FIGURES = re.compile(r"(?<![\d./-])(?:(?:19|20)\d\d ?[./-] ?(\d\d?)|(\d\d?) ?[./-] ?(?:19|20)\d\d)(?!\d|[./-] ?\d)")


@dataclass(frozen=True)
class Calendar:
    holder: Element
    month: int
    """Months are counted from the year 0, so that two can be subtracted."""
    days: list[Element]

    @property
    def has_arrows(self) -> bool:
        return bool(self.paging_arrow(forwards=True) or self.paging_arrow(forwards=False))

    def paging_arrow(self, forwards: bool, years: bool = False) -> Element | None:
        """Returns the control for the next or previous month or year: by its name, or else the nearest arrow on that side."""
        top, middle = min(day.box.y for day in self.days), self.holder.box.centre.x
        above = [each for each in self.holder.walk() if each.interactive and not each.is_field and each.box.y < top - 5]
        above = [each for each in above if each not in self.days and bool(_BY_YEARS.search(_hints(each))) == years]
        sense = "next" if forwards else "previous"
        named = [each for each in above if any(sense in term.senses for term in terms(_hints(each)))]
        arrows = [each for each in above if _is_an_arrow(each)]
        if len(arrows) == 2:  # both may stand on one side of the title
            middle = (arrows[0].box.centre.x + arrows[1].box.centre.x) / 2
        side = [each for each in arrows if (each.box.centre.x > middle) == forwards]
        return min(named or side, key=lambda each: abs(each.box.centre.x - middle), default=None)

    def day(self, number: int) -> Element | None:
        """Returns a day's cell. The search starts at the 1st, since the grid also shows days of the adjacent months."""
        numbers = [_day_number(each) for each in self.days]
        start = numbers.index(1) if 1 in numbers else 0
        return next((each for each, n in zip(self.days[start:], numbers[start:], strict=True) if n == number), None)


def _hints(element: Element) -> str:
    return f"{element.name} {element.attributes.get('title', '')} {spaced(element.attributes.get('class', ''))}".lower()


def _shown(element: Element) -> str:
    return element.attributes.get("text", element.text)


def _is_an_arrow(control: Element) -> bool:
    return len(_shown(control)) < 3 or ("icon" in control.attributes and "text" not in control.attributes)


def _day_number(element: Element) -> int | None:
    shown = _shown(element)
    return int(shown) if not element.children and shown.isdecimal() and 1 <= int(shown) <= 31 else None


def _month_in(said: str, language: str) -> int | None:
    """Returns the month that stands nearest to the first year, since a weekday may have a month's first letters."""
    if not (year := _YEAR.search(said)):
        return None
    named = locales.month_pattern(language).finditer(said)
    months = [(each, locales.months(language)[each[0]]) for each in named]
    months += ((each, int(each[1] or each[2])) for each in _IN_FIGURES.finditer(said))
    gaps = [(max(at.start() - year.end(), year.start() - at.end()), at.start(), number) for at, number in months]
    _, _, month = min(gaps, default=(0, 0, 0))
    return int(year[0]) * 12 + month - 1 if 1 <= month <= 12 else None


def calendars(snapshot: Snapshot) -> list[Calendar]:
    """Returns the elements that show a month's name and days, and float or have arrows. Those with arrows come first."""
    found = []
    for day_28 in (each for each in snapshot.elements if _day_number(each) == 28):  # every month has one
        for holder in [*day_28.ancestors()][:10]:
            days = [each for each in holder.walk() if _day_number(each)]
            leaves = (each for each in holder.walk() if not each.children and not _day_number(each))
            said = " ".join(each.value or _shown(each) for each in leaves)
            is_a_grid = len(days) >= _FEWEST_DAYS and holder.box.height < 1000
            if is_a_grid and (month := _month_in(fold(said), snapshot.language)):
                found.append(Calendar(holder, month, days))
                if holder.has("floating"):
                    break
    floating = [each for each in found if any(part.has("floating") for part in (each.holder, *each.holder.ancestors()))]
    return sorted(floating or [each for each in found if each.has_arrows], key=lambda each: not each.has_arrows)


def open_calendar(snapshot: Snapshot) -> Calendar | None:
    return next(iter(calendars(snapshot)), None)


@built_in(effect="sets")
async def pick_date(ctx: StepContext, date: str, target: Target | None = None) -> None:
    """Choose a date in the calendar that the target opens; with none, in the open one or the page's only date field."""
    day = read_date(date)
    if not day:
        raise Refused("invalid", f'date: "{date}" is not a date')
    told = str(day) + (f" in {described(ctx.element)}" if target else "")
    ctx.outcome.summary = f"tried to pick {told}"
    if target:
        await pick_in_popup(ctx, [When(day, None)], closes=False)
    elif open_calendar(ctx.before):
        await _click_day(ctx, day)
    else:
        ctx.outcome.value = (await ctx.must("fill", target=_only_date_field(ctx.before), text=day.isoformat())).value
    if ctx.outcome.ok:
        ctx.outcome.summary = f"picked {told}"


def _only_date_field(page: Snapshot) -> Element:
    """Returns the page's one date input, or else its one read-only input, which a calendar is likely to fill."""
    fields = [each for each in page.fields if not page.behind_modal(each)]
    found = [each for each in fields if each.attributes.get("type") == "date"]
    found = found or [each for each in fields if each.has("readonly") and each.tag == "input"]
    if len(found) != 1:
        raise Refused("ambiguous" if found else "not_found", "no calendar is open: say which field takes the date")
    return found[0]


async def pick_in_popup(ctx: StepContext, whens: list[When], closes: bool = True) -> None:
    """Opens the step's element, picks a date and a time or the two ends of a range, and reads it back."""
    field = ctx.element
    await ctx.must("click", target=find_again(field, await ctx.driver.look()) or field)
    if not await Popup.opened_by(ctx, field) and not open_calendar(await ctx.driver.look()):
        await ctx.do("wait", seconds=1)  # it may be fading in by script
    popup, steps_before = await Popup.opened_by(ctx, field), len(ctx.step.children)
    try:
        for when in whens:
            if when.day:
                await _click_day(ctx, when.day)
            if when.hour:
                await _pick_time(ctx, popup.parts(await ctx.look()), when.hour)
            if closes and (when.hour or when is whens[-1]):
                await popup.apply()
    except Refused as refusal:
        if len(ctx.step.children) == steps_before:
            raise
        ctx.outcome.problem = str(refusal)  # a part of it has been picked
    finally:
        page = await (popup.close() if closes else ctx.look())
    now = None if asks_a_question(ctx.before, page) else find_again(field, page)
    if now and (now.is_field or closes) and ctx.outcome.ok:
        ctx.outcome.value = held = str(await choices_of(ctx, now))
        if not held or _contradicts(held, whens, page.language):
            ctx.outcome.problem = f'the field holds "{held}" instead'


def _contradicts(held: str, whens: list[When], language: str) -> bool:
    """Returns whether the field's text is not what was picked. Digits that cannot be read as a date prove nothing."""
    day, dates_shown = whens[0].day, len(DATE.findall(held))
    has_no_digits = not any(map(str.isdigit, held))
    if day and len(whens) == 1 and not dates_shown:  # it may be in the page's language, day first or month first
        readings = {Notation(language=language).day(held, day_first) for day_first in (True, False)} - {None}
        return day not in readings if readings else has_no_digits
    is_wrong = not all(each.is_in(held) for each in whens[: dates_shown or 1])  # a field may show one end of a range
    return is_wrong and (dates_shown > 0 or not day or has_no_digits)


async def _click_day(ctx: StepContext, day: date) -> None:
    month, ahead_before = day.year * 12 + day.month - 1, None
    for _ in range(_MOST_TURNS):
        shown = calendars(await ctx.look())
        if not shown:
            raise Refused("not_found", "no calendar is open")
        if here := next((each for each in shown if each.month == month), None):
            if not (cell := here.day(day.day)) or cell.has("disabled"):
                break
            await ctx.must("click", target=cell)
            return
        ahead = min((month - each.month for each in shown), key=abs)
        strides = (12, 1) if abs(ahead) >= 12 else (1,)  # the months that one click turns
        arrows = ((each.paging_arrow(ahead > 0, years=stride > 1), stride) for stride in strides for each in shown)
        arrow, stride = next(((each, stride) for each, stride in arrows if each), (None, 1))
        if not arrow or arrow.has("disabled") or ahead == ahead_before:  # the calendar is at its limit
            break
        # The first turn shows that the arrow works. After that there is no need to read the page at each.
        with contextlib.suppress(Gone):
            for _ in range(abs(ahead) // stride if ahead_before else 1):
                await ctx.input.click(arrow.node)
        ahead_before = ahead
    raise Refused("absent", f"the calendar does not offer {day}")


async def _pick_time(ctx: StepContext, parts: list[Element], hour: time) -> None:
    """Sets the time in a picker that has input boxes, a list of times, or columns of hours and minutes."""
    when = When(None, hour)
    if native := next((each for each in parts if each.attributes.get("type") == "time"), None):
        await ctx.must("fill", target=native, text=str(when))
    elif boxes := boxes_for(when, parts):
        await set_boxes(ctx, boxes, when)
    elif listed := next((each for each in parts if not each.children and read_when(each.text) == when), None):
        await ctx.must("click", target=listed)
    else:
        for entry in _in_columns(parts, hour):
            await ctx.must("click", target=entry)


def _in_columns(parts: list[Element], hour: time) -> list[Element]:
    columns = [{_shown(each): each for each in column.walk() if not each.children} for column in parts if column.scroll]
    am_or_pm = [each for each in parts if not each.children and _shown(each).upper() == f"{hour:%p}"]
    texts = (f"{hour:%I}" if am_or_pm else f"{hour:%H}", f"{hour:%M}")
    entries = [
        column.get(text) or column.get(text[1:] if text[0] == "0" else "")  # 09 may be listed as 9
        for column, text in zip(columns, texts, strict=False)
    ]
    if len(entries) < len(texts) or not all(entries):
        raise Refused("absent", f"the picker does not offer {hour:%H:%M}")
    return [*filter(None, entries), *am_or_pm[:1]]
