"""Closing what covers a target, when nothing is lost by it."""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.skills.dialogs import clear_way, in_the_way, open_question


async def uncover(driver: BaseDriver) -> bool:
    """Returns whether it closed something. A question, or a form that has been filled in, is left for the caller."""
    page = await driver.look()
    cover = None if page.dialog or open_question(page) else in_the_way(page)
    if not cover or any(each.has("editable") and each.value for each in cover.walk()):
        return False
    return (await driver.step(clear_way, {}, counted=False)).outcome.data is True
