"""Finds the regions around a page's main content: its navigation, and the popups that have opened over it."""

from __future__ import annotations

from surefoot.core.snapshot import Element, per_element
from surefoot.perception.records import is_record

_MOST_CONTROLS_OF_A_PAGER = 15
_WIDEST_SIDEBAR_PX = 340
_SHORTEST_SIDEBAR_PX = 300


@per_element
def navigation_around(element: Element) -> Element | None:
    """Returns the outermost header, footer, sidebar or navigation that contains the element."""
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
    links = [each for each in _controls(region) if not each.is_field and len(each.name) < 40]
    return len(links) > 3 and sum(len(each.text) for each in links) > 0.6 * len(region.text)


def _controls(region: Element) -> list[Element]:
    return [each for each in region.walk() if each.interactive]


@per_element
def popup_around(element: Element) -> Element | None:
    """Returns the open menu, list or small dialog that contains the element."""
    if not element.parent:
        return None
    return popup_around(element.parent) or (element if element.has("floating") and _is_a_popup(element) else None)


def _is_a_popup(layer: Element) -> bool:
    if layer.role in ("menu", "listbox", "dialog") or any(
        each.role in ("option", "menuitem") for each in layer.children
    ):
        return True
    page = layer.root.box
    is_small = layer.box.width * layer.box.height < page.width * page.height / 2
    is_a_bar = layer.box.width > 0.9 * page.width or layer.box.height > 0.85 * page.height
    if not is_small or is_a_bar or layer.has("offscreen") or len(_controls(layer)) < 2 or is_record(layer):
        return False
    return any(each.box.gap(layer.box) == 0 and not each.within(layer) for each in _covered(layer.root))


@per_element
def _covered(root: Element) -> list[Element]:
    return [each for each in root.walk() if each.interactive and "covered" in each.states]
