"""Recognises and opens folds: the tabs and collapsed sections that may hide a field or a target."""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.toggles import is_ticked
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction.text import opens_a_section
from surefoot.skills.looking import seek

MOST_FOLDS = 12


def is_a_fold(control: Element) -> bool:
    address = control.attributes.get("href", "#")
    if control.has("disabled") or "#" not in address or (control.closest("navigation") and control.role != "tab"):
        return False
    if control.role == "tab":
        return not is_ticked(control)
    return control.has("collapsed") and opens_a_section(control)


def open_tab(near: Element, page: Snapshot) -> Element | None:
    """Returns the last selected tab among those before the element or in its own tab bar."""
    order = page.elements[: page.elements.index(near)] if near in page.elements else []
    order += near.parent.walk() if near.parent and near.role == "tab" else ()
    return next((each for each in reversed(order) if each.role == "tab" and is_ticked(each)), None)


async def open_fold(driver: BaseDriver, fold: Element) -> bool:
    now = find_again(fold, await driver.look())
    return now is not None and (await seek(driver, "click", target=now)).ok
