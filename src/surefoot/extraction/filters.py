"""Reads the controls that filter a list, and their settings.

A recipe keeps them, and a replay stops if they differ unasked, since a filter left on would hide rows. So whatever
varies harmlessly is left out: row counts in labels, the page's number and size, and the box that ticks every row.
"""

from __future__ import annotations

import re

from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.extraction.captions import around
from surefoot.extraction.paging import earlier_page, next_page
from surefoot.extraction.rows import Table, distinct
from surefoot.extraction.text import same_line

_COUNT = re.compile(r"\s*\(\d[\d.,]*\)")
"""The number of rows behind a choice changes from day to day."""
BADGE = re.compile(r"^\d{1,3}(?:[.,]\d+)*k?\s+|\s+\d{1,3}(?:[.,]\d+)*k?$")
_WIDEST_PAGER_GAP_PX = 150


def filters_of(table: Table, search_boxes: list[Element]) -> dict[str, str]:
    """Returns by label the values of the search boxes, dropdowns, checkboxes and tabs above or beside the rows."""
    end = table.rows[0].element.box.bottom if table.rows else table.element.box.bottom
    box, near = table.element.box, set(around(table))
    found = [
        setting
        for each in table.element.root.walk()
        if each in near and each.interactive and not each.closest("banner", "contentinfo")
        if each.box.y < end or each.box.right <= box.x or each.box.x >= box.right
        if (setting := _setting(each, table, search_boxes))
    ]
    return dict(zip(distinct(label for label, _ in found), (value for _, value in found), strict=True))


def _setting(control: Element, table: Table, search_boxes: list[Element]) -> tuple[str, str] | None:
    """Returns a filter's label and value, or None. A "guessed" name comes from an icon or from nearby text."""
    name, is_in_the_head = _COUNT.sub("", control.name), control.within(table.element)
    label = name if name and not control.has("guessed") else control.attributes.get("name") or name or control.role
    if control.role == "radio":
        return (control.attributes.get("name") or "radio", name) if control.has("checked") else None
    if control.is_toggle:  # the one in the head ticks every row
        return None if is_in_the_head else (label, str(control.has("checked")).lower())
    if control.is_field:
        sizes = [each.label for each in control.options if each.label.isdecimal()]
        is_the_pager = len(sizes) > 1 and (all(int(each) % 5 == 0 for each in sizes) or "pag" in label.lower())
        is_the_pager |= _holds_the_page_number(control, table)
        narrows = control in search_boxes or control.role in LIST_ROLES or is_in_the_head
        return (label, _COUNT.sub("", control.value or "")) if narrows and not is_the_pager else None
    is_picked = control.has("selected") or control.has("current") or control.has("checked")
    is_a_tab = control.role == "tab" or not (control.closest("navigation") or is_in_the_head)
    return ("tab", _uncounted(control, table)) if is_picked and is_a_tab and name and not name.isdecimal() else None


def _uncounted(tab: Element, table: Table) -> str:
    """Returns a tab's name without its row count: "57 Open" is "Open", but "30 days" beside "90 days" keeps its number."""
    name = _COUNT.sub("", tab.name)
    beside = (each for each in around(table) if each.interactive and each is not tab and same_line(each, tab))
    bare = BADGE.sub("", name)
    return name if any(each.name != name and BADGE.sub("", each.name) == bare for each in beside) else bare


def _holds_the_page_number(field: Element, table: Table) -> bool:
    """Returns whether this is the pager's own box, which holds a number and stands next to Next or Previous."""
    if not (field.has("editable") and (field.value or "").isdecimal()):
        return False
    turners = filter(None, (next_page(table), earlier_page(table)))
    return any(same_line(each, field) and each.box.gap(field.box) < _WIDEST_PAGER_GAP_PX for each in turners)
