"""On a miss: looking at the state of the page, and trying again."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator

from surefoot.core.dates import DATE, MONTH
from surefoot.core.text import words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.results import main_records
from surefoot.planners.builtin import explore, lists
from surefoot.planners.builtin.checklist import Checklist
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.phrasing import is_hands_on, wants_an_outcome
from surefoot.planners.builtin.reading import Reading, is_commit, read
from surefoot.planners.builtin.records import Description, best_records, describe
from surefoot.planners.builtin.steps import confirm
from surefoot.planners.builtin.targets import find

_WELL_NAMED = 0.8
_MAY_BE_IN_A_MENU = ("click", "open", "choose", "")
_WORKS_A_FIELD = ("type", "fill", "clear", "upload", "search", "wait", "confirm", "dismiss")
_IN_A_SECTION = re.compile(r"\s((?:in|under|from) (?:the )?[A-Z][\w &]*)$")
_WHOSE = re.compile(r"\b(?:rows?|next to|beside|for)\b|'s\b|^(?:edit|delete|remove) ", re.I)


async def seek(executor: Executor, checklist: Checklist) -> Reading | None:
    """The next clause as a move, once whatever hid its target is out of the way."""
    await _go_to_place(executor, checklist)
    async for _ in _chances(executor, checklist):
        reading = checklist.read(executor.now)
        target = reading and reading.move.target
        if (
            reading
            and not _is_a_poor_tie(reading)
            and not (target and executor.unconfirmed and executor.now.page.behind_modal(target))
        ):
            return reading
    return checklist.read(executor.now, meaning=True)


def _is_a_poor_tie(reading: Reading) -> bool:
    """Several controls that each fit in part: the one that is meant may still be folded away."""
    return bool(reading.move.doubt) and reading.move.confidence < _WELL_NAMED


async def _go_to_place(executor: Executor, checklist: Checklist) -> None:
    """A clause such as "on the Billing tab, ..." begins with a click, unless that tab is showing."""
    now, place = executor.now, checklist.next.place
    if not place and checklist.next.verb == "open" and (said := _IN_A_SECTION.search(checklist.next.rest)):
        place = said[1]
    if not place or {"row", "line"} & set(words(place)) or ("tab" not in words(place) and checklist.read(now)):
        return
    links = [each for each in now.page.controls if not (each.is_field or looks_like_commit(each))]
    found = find(re.sub(r"(?:(?<=[A-Z])([\w']*) [a-z]+| (?:page|screen|section|menu))$", r"\1", place), now, links)
    is_showing = found and found.element.states & {"selected", "current", "expanded"}
    if found and found.confidence > 0.85 and not (found.doubt or is_showing):
        await executor.peek("click", target=found.element)


async def _chances(executor: Executor, checklist: Checklist) -> AsyncIterator[None]:
    """Pauses each time that there may be more to see. The cheap and harmless come first."""
    clause = checklist.next
    yield
    if not checklist.forbids_committing and await confirm(executor):
        yield
    if await explore.close_popup(executor) or await explore.wait_for_loading(executor):
        await explore.clear_banner(executor)
        yield
    is_a_chore = wants_an_outcome(clause) and not checklist.done and not any(map(is_hands_on, checklist.left))
    if clause.is_optional or (is_a_chore and clause.verb not in ("on", "off")):
        return
    gives_a_label = clause.verb == "click" and clause.rest[:1].isupper()  # it is sooner folded away than reworded
    if not gives_a_label and (reading := checklist.read(executor.now, meaning=True)):
        if _is_a_poor_tie(reading):
            async for _ in explore.unfoldings(executor, str(clause)):
                yield
        return
    keyed = _record_named(clause)
    places = [
        _in_its_row(executor, keyed),
        explore.unfoldings(executor, str(clause)),
        *([explore.menus(executor, str(clause))] if clause.verb in _MAY_BE_IN_A_MENU else []),
    ]
    if clause.verb not in _WORKS_A_FIELD:
        places.insert(0 if is_a_records_key(clause) else len(places), _further_down(executor, keyed))
    for place in places:
        async for _ in place:
            yield


def _record_named(clause: Clause) -> Description:
    said = re.sub(rf"{DATE.pattern}|\b{MONTH}\ \d{{4}}", " ", f"{clause.rest} {clause.place}", flags=re.I | re.X)
    return Description(describe(said).keys[-1:], ())


def is_a_records_key(clause: Clause) -> bool:
    """Whether it names a record, by a code or by saying whose row. Capitals alone may be those of a button."""
    keys = _record_named(clause).keys
    is_coded = any(char.isdigit() or char == "@" for key in keys for char in key)
    return is_coded or (bool(keys) and _WHOSE.search(masked(str(clause))) is not None)


async def _in_its_row(executor: Executor, keyed: Description) -> AsyncIterator[None]:
    """A row may show its buttons only under the pointer, or in a menu of its own."""
    now = executor.now
    records = (best_records(keyed, now.page) if keyed else []) or (
        best_records(now.subject, now.page) if now.subject else []
    )
    if len(records) == 1:
        await executor.peek("hover", target=records[0])
        yield
        async for _ in explore.unfoldings(executor, near=records[0]):
            yield


async def _further_down(executor: Executor, keyed: Description) -> AsyncIterator[None]:
    """By the list's own search if it has one, since that takes fewer steps. Rows that are ticked would be lost."""
    page = executor.now.page
    if executor.entered or (keyed and best_records(keyed, page, main_records(page))):
        return
    if not (keyed and explore.has_table(page)):
        async for _ in lists.further_records(executor):
            yield
    elif await lists.find_records(executor, keyed):
        yield


async def opens_by_hover(executor: Executor, checklist: Checklist, reading: Reading) -> bool:
    """In "Women > Boots", the pointer resting on Women may be all that it takes, where a click would leave the page."""
    move, rest = reading.move, checklist.left[reading.length :]
    is_in_a_menu = move.action == "click" and move.target and move.target.closest("listitem", "menu", "menubar")
    leads_on = rest and rest[0].cut == "path" and rest[0].verb in ("", "click")
    if not (is_in_a_menu and leads_on) or move.doubt or is_commit(move):
        return False
    await executor.peek("hover", target=move.target)
    following = read(rest, executor.now, reading.clause)
    return bool(following and following.move.target and executor.now.is_new(following.move.target))
