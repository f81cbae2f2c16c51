"""Retries a step whose target was covered or disabled. That is safe, since the first attempt did nothing."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from surefoot.actions.context import BaseDriver
from surefoot.core.outcome import Outcome
from surefoot.grounding.questions import open_question
from surefoot.perception.page_state import cookie_banner
from surefoot.skills.dialogs import clear_way, covering_element

_SECONDS_TO_BE_ENABLED = 2


async def retry_if_covered(driver: BaseDriver, attempt: Callable[[], Awaitable[Outcome]]) -> Outcome:
    """Makes the attempt, and repeats it if what covered the target can be closed, or the target becomes enabled."""
    outcome = await attempt()
    if outcome.refusal not in ("covered", "disabled"):
        return outcome
    if await uncover(driver):
        outcome = await attempt()
        outcome.remarks.append("closed what was in the way")
    elif outcome.refusal == "disabled" and await driver.wait_for_change(_SECONDS_TO_BE_ENABLED):
        outcome = await attempt()
    return outcome


async def uncover(driver: BaseDriver) -> bool:
    """Returns whether it closed something. A question, or a form that has been filled in, is left for the caller."""
    page = await driver.look()
    cover = None if page.dialog or open_question(page) else covering_element(page)
    is_filled_in = cover and any(each.is_field and (each.value or each.has("checked")) for each in cover.walk())
    if not cover or (is_filled_in and cover is not cookie_banner(page)):
        return False
    return (await driver.step(clear_way, {}, counted=False)).outcome.data is True
