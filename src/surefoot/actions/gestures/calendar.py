"""Working a pop-up calendar."""

from __future__ import annotations

import re
from dataclasses import dataclass

from surefoot.actions.context import StepContext
from surefoot.actions.registry import Target, built_in
from surefoot.core.dates import MONTH, month_number, read_date
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import spaced
from surefoot.grounding.terms import terms
from surefoot.perception.context import described

_MOST_MONTHS = 240
_FEWEST_DAYS = 28
_MONTH = re.compile(rf"\b{MONTH}\b", re.I)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(frozen=True)
class Calendar:
    holder: Element
    month: int
    """Counted from the year 0, so that two can be subtracted."""
    days: list[Element]

    def turner(self, forwards: bool) -> Element | None:
        """The control for the next or the previous month; failing a name, the nearest arrow on that side."""
        top = min(day.box.y for day in self.days)
        above = [each for each in self.holder.walk() if each.interactive and not each.is_field and each.box.y < top - 5]
        above = [
            each for each in above if each not in self.days and not re.search("year|super|double|d-arrow", _hints(each))
        ]
        sense = "next" if forwards else "previous"
        named = [each for each in above if any(sense in term.senses for term in terms(_hints(each)))]
        side = [each for each in above if (each.box.x > self.holder.box.centre.x) == forwards and len(each.text) < 3]
        return min(named or side, key=lambda each: abs(each.box.centre.x - self.holder.box.centre.x), default=None)

    def day(self, number: int) -> Element | None:
        """Days of the months before and after fill the grid's corners, so the search starts at the 1st."""
        numbers = [_day_number(each) for each in self.days]
        start = numbers.index(1) if 1 in numbers else 0
        return next((each for each, n in zip(self.days[start:], numbers[start:], strict=True) if n == number), None)


def _hints(element: Element) -> str:
    return f"{element.name} {element.attributes.get('title', '')} {spaced(element.attributes.get('class', ''))}".lower()


def _day_number(element: Element) -> int | None:
    shown = element.attributes.get("text", element.text)
    return int(shown) if not element.children and shown.isdecimal() and 1 <= int(shown) <= 31 else None


def open_calendar(snapshot: Snapshot) -> Calendar | None:
    """The smallest thing on the page that holds a month's days, says which month it is, and can turn or at least floats."""
    found = []
    for first in (each for each in snapshot.elements if _day_number(each) == 28):
        for holder in [*first.ancestors()][:10]:
            days = [each for each in holder.walk() if _day_number(each)]
            said = " ".join(each.value or each.text for each in holder.walk() if not each.children and each not in days)
            month, year = _MONTH.search(said), _YEAR.search(said)
            if len(days) >= _FEWEST_DAYS and month and year and holder.box.height < 1000:
                found.append(Calendar(holder, int(year[0]) * 12 + month_number(month[0]) - 1, days))
                if holder.has("floating"):
                    break
    turning = (each for each in found if each.turner(True) or each.turner(False))
    floating = (each for each in found if any(part.has("floating") for part in (each.holder, *each.holder.ancestors())))
    return next(turning, None) or next(floating, None)


@built_in(effect="sets")
async def pick_date(ctx: StepContext, date: str, target: Target | None = None) -> None:
    """Choose a date in the calendar that the target opens, or in the one that is open."""
    day = read_date(date)
    if not day:
        raise Refused("invalid", f'date: "{date}" is not a date')
    ctx.outcome.summary = f"picked {day}" + (f" in {described(ctx.element)}" if target else "")
    if target:
        await ctx.must("click", target=ctx.element)
        if not open_calendar(await ctx.driver.look()):
            await ctx.do("wait", seconds=1)  # it may be fading in by script
    last = None
    for _ in range(_MOST_MONTHS):
        calendar = open_calendar(await ctx.driver.look())
        if not calendar:
            raise Refused("not_found", "no calendar is open")
        months_ahead = day.year * 12 + day.month - 1 - calendar.month
        control = calendar.turner(months_ahead > 0) if months_ahead else calendar.day(day.day)
        if not control or control.has("disabled") or calendar.month == last:
            raise Refused("absent", f"the calendar does not offer {day}")
        await ctx.must("click", target=control)
        if not months_ahead:
            break
        last = calendar.month
    now = (await ctx.look()).by_node.get(ctx.element.node) if target else None
    if now and now.is_field:
        ctx.outcome.value = held = now.value or ""
        readings = {read_date(held), read_date(held, day_first=True)} - {None}
        if not held or (readings and day not in readings):
            ctx.outcome.problem = f'the field holds "{held}" instead'
