"""Telling what a page is for from what surrounds it: navigation, footers, and menus that have opened over it."""

from __future__ import annotations

from surefoot.core.snapshot import Element, per_element
from surefoot.perception.records import is_record

_MOST_CONTROLS_OF_A_PAGER = 15
_WIDEST_SIDEBAR_PX = 340
_SHORTEST_SIDEBAR_PX = 300


@per_element
def navigation_around(element: Element) -> Element | None:
    """The outermost header, footer, sidebar or navigation that holds the element."""
    if not element.parent or element.role == "dialog":
        return None
    return navigation_around(element.parent) or (element if element.children and _is_navigation(element) else None)


def _is_navigation(region: Element) -> bool:
    if region.role in ("banner", "contentinfo"):
        return True
    if region.role == "navigation":
        is_a_pager = "pag" in f"{region.name} {region.attributes.get('class')}".lower() or region.closest("main")
        return not is_a_pager or len(_controls(region)) > _MOST_CONTROLS_OF_A_PAGER
    box = region.box
    is_a_sidebar = box.x < 20 and box.width <= _WIDEST_SIDEBAR_PX and box.height >= _SHORTEST_SIDEBAR_PX
    if not (region.role == "complementary" or (is_a_sidebar and region.role == "generic")):
        return False
    ways = [each for each in _controls(region) if not each.is_field and len(each.name) < 40]
    return len(ways) > 3 and sum(len(each.text) for each in ways) > 0.6 * len(region.text)


def _controls(region: Element) -> list[Element]:
    return [each for each in region.walk() if each.interactive]


@per_element
def popup_around(element: Element) -> Element | None:
    """The open menu, list or small dialog that holds the element."""
    if not element.parent:
        return None
    return popup_around(element.parent) or (element if element.has("floating") and _is_a_popup(element) else None)


def _is_a_popup(sheet: Element) -> bool:
    if sheet.role in ("menu", "listbox", "dialog") or any(
        each.role in ("option", "menuitem") for each in sheet.children
    ):
        return True
    page = sheet.root.box
    is_small = sheet.box.width * sheet.box.height < page.width * page.height / 2
    is_a_bar = sheet.box.width > 0.9 * page.width or sheet.box.height > 0.85 * page.height
    if not is_small or is_a_bar or sheet.has("offscreen") or len(_controls(sheet)) < 2 or is_record(sheet):
        return False
    return any(each.box.gap(sheet.box) == 0 and not each.within(sheet) for each in _covered(sheet.root))


@per_element
def _covered(root: Element) -> list[Element]:
    return [each for each in root.walk() if each.interactive and "covered" in each.states]
