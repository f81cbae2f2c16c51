"""Finds a target in a row's own menu, which is usually behind a "⋮" button and is drawn outside the row.

`seek` takes a step that cannot write. A button's `offers` are the labels in its closed menu. A ref, such as @e12, is
an element's id in the page's text view, and a step's `change` is the lines of that view that differ, "-" if removed.
"""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.actions.targets import Aim
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import clip, mentions
from surefoot.extraction.records import Found
from surefoot.extraction.rows import Row
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.names import is_called
from surefoot.perception.refs import REF
from surefoot.skills.looking import seek
from surefoot.skills.row_controls import MOST_NAMED, aim_at, controls_in, named_among, only_one

_MENU_MARKS = ("⋮", "⋯", "…", "...", "•••", "☰")


def _menu_button(row: Row, target: str) -> Element | None:
    """Returns the button that is safe to press in search of the target. One whose hidden menu has it is preferred."""

    def opens_a_menu(control: Element) -> bool:
        said = (control.name, control.attributes.get("icon", ""))
        is_named = control.name in _MENU_MARKS or any(map(lexicon("reading")["row_menu"].begins, said))
        return is_named or control.attributes.get("aria-haspopup") in ("true", "menu")

    buttons = [each for each in controls_in(row) if not (each.is_field or looks_like_commit(each))]
    buttons = [each for each in buttons if "#" in each.attributes.get("href", "#")]  # no link to another page
    offering = [each for each in buttons if mentions(each.attributes.get("offers", ""), target)]
    return next(iter(offering or filter(opens_a_menu, buttons)), None)


async def item_in_open_menu(driver: BaseDriver, found: Found, target: str) -> Aim | None:
    """Returns the target in a menu that the last step opened from this row. The menu may be anywhere in the page's tree."""
    last = next(reversed([*driver.history.steps, *driver.steps]), None)
    refs = {each.ref for each in found.row.element.walk() if each.ref}
    if not (last and last.action == "click" and last.params.get("target") in refs):
        return None
    page = await driver.look()
    new = set(REF.findall(" ".join(line for line in last.outcome.change if not line.startswith("-"))))
    floating = [each for each in page.controls if any(one.has("floating") for one in each.ancestors())]
    return aim_at(only_one(target, [each for each in floating if each.ref in new and is_called(each.name, target)]))


async def item_in_row_menu(driver: BaseDriver, row: Row, target: str) -> Aim | None:
    """Opens the row's menu and returns the target in it. If it is not there, the menu is closed again."""
    before, button = await driver.look(), _menu_button(row, target)
    if not button or button.has("expanded") or not (await seek(driver, "click", target=button)).ok:
        return None
    page, known = await driver.look(), {each.ref for each in before.controls}
    items = [each for each in page.controls if each.ref not in known]
    if item := named_among(target, page, items, "clickable"):
        return item
    await seek(driver, "press", key="Escape")
    if items:
        names = ", ".join(f'"{clip(each.name, 30)}"' for each in items[:MOST_NAMED])
        raise Refused("not_found", f'neither that row nor its menu has "{target}"; the menu has {names}')
    return None
