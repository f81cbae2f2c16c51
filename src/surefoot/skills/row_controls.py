"""Picks the control that some words mean, among those of one table row or card.

`found` is the row with its table, and `wanted` is the kind of control that the action needs. The result is an `Aim`:
the element, with a doubt that forbids the step to write if the words are only a part of its name.

A ref, such as `@e12`, is the number that a view of the page prints for an element. A row's key is the cells that
identify it. Its `parts` are its texts, links and buttons, and a part's `own_words` are the text that is drawn on it.
Its marks are its controls that have a state, such as a star, each under the column name that `rows()` gives it.
"""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.actions.targets import Aim, doubt_about, select
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import CELL_ROLES, Element, Snapshot
from surefoot.core.text import fold, mentions
from surefoot.extraction.links import own_links
from surefoot.extraction.records import Found
from surefoot.extraction.rows import Row
from surefoot.extraction.state import marks_of
from surefoot.extraction.text import own_words, parts
from surefoot.grounding.exact import find_named
from surefoot.grounding.fields import is_picker
from surefoot.grounding.names import as_written, is_called
from surefoot.grounding.rank import Wanted, candidates
from surefoot.perception.columns import column_title
from surefoot.perception.records import key_of
from surefoot.perception.refs import REF

MOST_NAMED = 10
"""An error lists at most this many controls."""
_ROWS_COMPARED = 20


def controls_in(row: Row) -> list[Element]:
    return [each for each in row.walk() if each.interactive and each is not row.element]


def _pickers_in(row: Row) -> list[Element]:
    """Returns the controls that hold no value, yet open a list to choose from."""
    return [each for each in controls_in(row) if not each.is_field and is_picker(each)]


def title_in(found: Found) -> Element:
    """Returns the row's name, which is safe to point at. The middle of a row may be any of its controls."""
    pieces = (each for each in parts(found.row.element) if each.role != "button" and not each.is_field)
    return next((each for each in pieces if mentions(found.name, own_words(each))), found.row.element)


async def control_in_row(driver: BaseDriver, found: Found, target: str, wanted: Wanted, exact: bool) -> Aim | None:
    """Returns the control that `target` means, or None.

    It may be a ref or a selector, a control's name, a column's title, a state such as "star", or the row's own text.
    Looser matches follow unless `exact` is set, as it is until hovering has revealed all of the row's controls.
    Words such as "checkbox" (`the_box`) mean its unlabelled box, and words such as "open" (`the_row`) what opens it.
    """
    page, record = await driver.look(), found.row.element
    inside = {each.node for each in found.row.walk()}
    selected = [driver.snapshotter.refs.resolve(target, page)] if REF.fullmatch(target) else None
    if (selected := selected or await select(driver, target, page)) is not None:
        return aim_at(only_one(target, [each for each in selected if each.node in inside]))
    offered = candidates(page, wanted) + (_pickers_in(found.row) if wanted == "field" else [])
    offered = [each for each in offered if each.node in inside and each.node != record.node]
    controls = [each for each in offered if each.interactive]
    if named := [each for each in controls if is_called(each.name, target)]:
        return aim_at(named[0] if _is_one_thing(named) else only_one(target, named))
    if in_column := only_one(target, _in_column(target, found.row, controls, wanted)):
        return Aim(in_column)
    column = "checked" if target in lexicon("reading")["the_box"] else fold(target)
    if column in marks_of(record):
        return Aim(marks_of(record)[column][0])
    is_its_text = any(mentions(own_words(each), target) for each in parts(record) if each.role != "button")
    fields = [each for each in controls if each.is_field]
    if is_its_text and wanted in ("toggle", "field") and len(fields) == 1:
        return Aim(fields[0])
    if exact:
        return None
    opens = wanted in ("clickable", "any") and target in lexicon("reading")["the_row"]
    if aim := named_among(target, page, controls, wanted, whole_only=opens):
        return aim
    return Aim(_what_opens(found, "" if opens else target)) if opens or (is_its_text and wanted != "field") else None


def named_among(
    target: str, page: Snapshot, controls: list[Element], wanted: Wanted, whole_only: bool = False
) -> Aim | None:
    """Returns the control with this name. "Delete" is the whole name of "Delete Bob" in Bob's row."""
    named = find_named(target, page, wanted, controls)
    if not named or (whole_only and not named.is_whole):
        return None
    rest = as_written(named.element.name)
    for cell in sorted(map(as_written, key_of(named.element)), key=len, reverse=True):
        rest = rest.replace(cell, "") if cell != as_written(named.element.name) else rest
    is_whole = named.is_whole or is_called(rest, target)
    return Aim(named.element, "" if is_whole else doubt_about(target, named.element, wanted))


def aim_at(element: Element | None) -> Aim | None:
    return Aim(element) if element else None


def _is_one_thing(named: list[Element]) -> bool:
    """Returns whether the controls are nested, or all link to one address, as a picture and a title often do."""
    places = {each.attributes.get("href") for each in named}
    return all(each.within(named[0]) for each in named) or (len(places) == 1 and None not in places)


def only_one(target: str, elements: list[Element]) -> Element | None:
    if len(elements) > 1:
        raise Refused("ambiguous", f'in that row, "{target}" could be any of: {", ".join(map(str, elements[:5]))}')
    return next(iter(elements), None)


def _in_column(title: str, row: Row, controls: list[Element], wanted: Wanted) -> list[Element]:
    """Returns the control under a column's title, or else the cell itself, which a grid may open for editing."""
    cells = [each for each in row.walk() if each.role in CELL_ROLES and fold(column_title(each)) == fold(title)]
    held = [each for each in controls if any(each.within(cell) and each is not cell for cell in cells)]
    return held[:1] if held and _is_one_thing(held) else held or (cells[:1] if wanted != "toggle" else [])


def _what_opens(found: Found, target: str) -> Element:
    """Returns what to click to open the row. Plain text will do, since the click reaches the row under it."""
    record = found.row.element
    piece = next((each for each in parts(record) if mentions(own_words(each), target)), None)
    if piece and any(each.interactive for each in (piece, *piece.ancestors()) if each.within(record)):
        return piece
    # The link that opens a row is told from its other links by comparing it with those of the rows around it.
    others = [each for each in found.table.rows[:_ROWS_COMPARED] if each is not found.row] if found.table else []
    own = None if record.interactive else own_links([found.row, *others], record.root.attributes.get("url", ""))[0]
    return own or piece or title_in(found)
