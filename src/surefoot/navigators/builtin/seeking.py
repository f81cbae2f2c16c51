"""On a miss: looking at the state of the page, and trying again."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from dataclasses import replace

from surefoot.core.text import words
from surefoot.grounding.commits import looks_like_commit
from surefoot.navigators.builtin import explore
from surefoot.navigators.builtin.agenda import Agenda
from surefoot.navigators.builtin.pilot import Pilot
from surefoot.navigators.builtin.reading import Reading, is_commit, read
from surefoot.navigators.builtin.records import best_records, describe
from surefoot.navigators.builtin.steps import confirm
from surefoot.navigators.builtin.targets import find
from surefoot.navigators.builtin.wording import is_hands_on, wants_an_outcome

_MAY_NAME_A_RECORD = ("click", "open", "choose", "check", "scroll", "find")


async def seek(pilot: Pilot, agenda: Agenda) -> Reading | None:
    """The next clause as a move, once whatever hid its target is out of the way."""
    await _go_to_place(pilot, agenda)
    async for _ in _chances(pilot, agenda):
        reading = agenda.read(pilot.now)
        target = reading and reading.move.target
        if reading and not (target and pilot.unconfirmed and pilot.now.page.behind_modal(target)):
            return reading
    return agenda.read(pilot.now, meaning=True)


async def _go_to_place(pilot: Pilot, agenda: Agenda) -> None:
    """A clause such as "on the Billing tab, ..." begins with a click, unless that tab is showing."""
    now, place = pilot.now, agenda.next.place
    if not place or ("tab" not in words(place) and agenda.read(now)):
        return
    links = [each for each in now.page.controls if not (each.is_field or looks_like_commit(each))]
    found = find(re.sub(r" (?:page|screen|section|menu)$", "", place), now, links)
    is_showing = found and found.element.states & {"selected", "current", "expanded"}
    if found and found.confidence > 0.85 and not (found.doubt or is_showing):
        await pilot.peek("click", target=found.element)


async def _chances(pilot: Pilot, agenda: Agenda) -> AsyncIterator[None]:
    """Pauses each time that there may be more to see. The cheap and harmless come first."""
    clause = agenda.next
    yield
    if not agenda.forbids_committing and await confirm(pilot):
        yield
    if await explore.close_popup(pilot) or await explore.wait_for_loading(pilot):
        await explore.clear_banner(pilot)
        yield
    is_a_chore = wants_an_outcome(clause) and not agenda.done and not any(map(is_hands_on, agenda.left))
    if clause.is_optional or (is_a_chore and clause.verb not in ("on", "off")) or agenda.read(pilot.now, meaning=True):
        return
    wanted = describe(f"{clause.rest} {clause.place}")
    records = best_records(replace(wanted, keys=wanted.keys[-1:], words=()), pilot.now.page) if wanted.keys else []
    records = records or (best_records(pilot.now.subject, pilot.now.page) if pilot.now.subject else [])
    if len(records) == 1:  # a row may show its buttons only under the pointer, or in a menu of its own
        await pilot.peek("hover", target=records[0])
        yield
        async for _ in explore.unfoldings(pilot, near=records[0]):
            yield
    async for _ in explore.unfoldings(pilot):
        yield
    if clause.verb in _MAY_NAME_A_RECORD and not pilot.entered:
        async for _ in explore.further_records(pilot):
            yield


async def opens_by_hover(pilot: Pilot, agenda: Agenda, reading: Reading) -> bool:
    """In "Women > Boots", the pointer resting on Women may be all that it takes, where a click would leave the page."""
    move, rest = reading.move, agenda.left[reading.length :]
    is_in_a_menu = move.action == "click" and move.target and move.target.closest("listitem", "menu", "menubar")
    leads_on = rest and rest[0].cut == "path" and rest[0].verb in ("", "click")
    if not (is_in_a_menu and leads_on) or move.doubt or is_commit(move):
        return False
    await pilot.peek("hover", target=move.target)
    following = read(rest, pilot.now, reading.clause)
    return bool(following and following.move.target and pilot.now.is_new(following.move.target))
