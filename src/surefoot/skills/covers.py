"""Closing what covers a target, when nothing is lost by it."""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.perception.page_state import cookie_banner
from surefoot.skills.dialogs import clear_way, in_the_way, open_question


async def uncover(driver: BaseDriver) -> bool:
    """Returns whether it closed something. A question, or a form that has been filled in, is left for the caller."""
    page = await driver.look()
    cover = None if page.dialog or open_question(page) else in_the_way(page)
    is_filled_in = cover and any(each.is_field and (each.value or each.has("checked")) for each in cover.walk())
    if not cover or (is_filled_in and cover is not cookie_banner(page)):
        return False
    return (await driver.step(clear_way, {}, counted=False)).outcome.data is True
