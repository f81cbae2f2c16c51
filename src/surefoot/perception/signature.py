"""Builds the signature of an element when a step acts on it: its name, record, section, position and form.
A recipe uses the signature to find the element on a later run, and to reject look-alikes.
A record is a row or a card of a list, its twins are all the list's records, and its key is the cells that identify it.
"""

from __future__ import annotations

import re

from surefoot.core.snapshot import Element, Signature, Snapshot, per_element
from surefoot.core.text import fold, has_letters
from surefoot.perception.columns import column_title
from surefoot.perception.context import form_of, heading_of, identity, title_of
from surefoot.perception.keys import is_prose
from surefoot.perception.page_state import cookie_banner
from surefoot.perception.records import cell_texts, key_cells, key_of, neighbours, record_of, twins

_COUNT = re.compile(r"\s*\(\d+\)")
_MENU_ROLES = ("navigation", "menu", "menubar", "listbox", "tablist")


def label(name: str) -> str:
    """Normalises a name by dropping its case, a count in brackets, a closing colon and a required field's star."""
    return fold(_COUNT.sub("", name)).strip(" :*")


def name_of(element: Element) -> str:
    """Returns the name to record. It is empty for a whole row, whose name includes cells that change."""
    return "" if element.children and key_of(element) else element.name


def region_of(element: Element) -> str:
    region = element.closest("navigation", "banner", "contentinfo", "complementary", "dialog")
    return region.role if region else "main"


def is_data(element: Element) -> bool:
    """Returns True if the element's name identifies its record, as the link "INV-1042" does.

    A key cell that follows a card's title, and is in no titled column or heading, is only a caption.
    """
    if not (record := record_of(element)):
        return False
    key = key_cells(record)
    follows_the_title = element in key[1:] and has_letters(key[0].text)
    is_titled = bool(column_title(element) or element.closest("heading"))
    return element is record or (element in key and (is_titled or not follows_the_title))


def section_of(element: Element) -> str:
    named = (title_of(each) for each in element.ancestors() if each.role in ("dialog", "group") and title_of(each))
    return next(named, "") or heading_of(element) or title_of(element.closest("form"))


@per_element
def owner_texts(element: Element) -> frozenset[str]:
    """Returns the texts that say what a control belongs to: its record or heading, its row's fields and its neighbours."""
    record, row = record_of(element), element.closest("row")
    held = (each.value for each in row.walk() if each is not element and not each.is_password) if row else ()
    beside = (each.value or each.name for each in neighbours(element))
    return frozenset(filter(None, (*(cell_texts(record) if record else (heading_of(element),)), *held, *beside)))


def held_by(field: Element) -> str | bool:
    return field.has("checked") if field.is_toggle else field.value or ""


def fields_sent_by(element: Element, page: Snapshot) -> list[Element]:
    return [each for each in (form_of(element) or page.root).walk() if each.is_field and not each.is_password]


def signature_of(element: Element, page: Snapshot, commits: bool) -> Signature:
    """Builds the signature. If the step `commits` (seems to save or send), its form's values are recorded too."""
    name, record = name_of(element), record_of(element)
    alike = [each for each in page.elements if each.role == element.role and name_of(each) == name]
    key = _key(element, is_unique=len(alike) == 1)
    others = [cell_texts(each) for each in twins(record) if each is not record] if record else []
    return Signature(
        identity=identity(element),
        title=page.title,
        name=name,
        key=key,
        cells=tuple(sorted(owner_texts(element))),
        lone_cells=tuple(each for each in owner_texts(element) if not any(each in cells for cells in others)),
        column=column_title(element),
        section=section_of(element),
        position=(alike.index(element) + 1 if element in alike else 0, len(alike)),
        states=element.states,
        held=None if element.is_password else element.value,
        form=tuple((each.name, held_by(each)) for each in fields_sent_by(element, page)) if commits else (),
        in_banner=_is_in_cookie_banner(element, page, commits),
        region=region_of(element),
    )


def _is_in_cookie_banner(element: Element, page: Snapshot, commits: bool) -> bool:
    """Returns True for a control in a cookie banner, whose answer is no part of the chore.

    A banner with a text field does not count. Nor does one that never says "cookie", if the step commits.
    """
    floats = any(each.has("floating") or each.role == "dialog" for each in element.ancestors())
    banner = cookie_banner(page) if floats else None
    if not (banner and element.within(banner)) or any(each.has("editable") for each in banner.walk()):
        return False
    return "cookie" in fold(banner.text) or not commits


def _key(element: Element, is_unique: bool) -> tuple[str, ...]:
    """Returns the texts that identify the element's record or, if it has none, the texts beside it.

    If its role and name are unique on the page, a menu's item, a dialog's button or a form's field needs no key.
    In a list of data it keeps one, since the list may have more rows on the next run.
    """
    record = record_of(element)
    is_a_row = record is not None and record.role in ("row", "listitem", "article")
    is_listed = is_a_row and not element.closest(*_MENU_ROLES, "dialog")
    if is_unique:
        if element.closest(*_MENU_ROLES) or (element.closest("dialog") and not record):
            return ()
        is_form_control = (element.is_field and not element.is_toggle) or element.has("submits")
        # A form may be laid out in rows too. In a list of data, a field has a column title.
        if is_form_control and not (is_listed and (column_title(element) or element.has("submits"))):
            return ()
    parts = key_cells(record) if record else neighbours(element)
    parts = [each for each in parts if each is not element or is_data(element)]
    if is_unique and not is_listed:
        parts = [each for each in parts if not is_prose(each)]
    return tuple(each.value or each.name for each in parts)
