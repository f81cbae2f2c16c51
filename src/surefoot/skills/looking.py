"""Lets a skill look around without changing anything: it takes steps that cannot write, and waits for pages to load.

A skill is an action that is made of smaller steps, such as logging in or finding a row. `driver.look()` returns a
snapshot of the page, which is the same object for as long as the page has not changed.
"""

from __future__ import annotations

import asyncio
from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.actions.registry import Named
from surefoot.browser.settle import may_change
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Snapshot
from surefoot.extraction.named import lists_in_sight
from surefoot.extraction.rows import Table
from surefoot.perception.page_state import is_loading
from surefoot.skills.arrival import Pause, Pick, arrived
from surefoot.skills.covers import retry_if_covered

_WAITS_FOR_LOADING = 3
_SECONDS_A_WAIT = 2


async def seek(driver: BaseDriver, action: Named, /, **params: Any) -> Outcome:
    """Carries out a step that only looks for something. It cannot write, and does not count towards the step limit.

    If a banner or a popup covers the step's target, that is closed and the step is tried again.
    """

    async def attempt() -> Outcome:
        return (await driver.step(action, params, counted=False)).outcome

    with driver.only_looking():
        return await retry_if_covered(driver, attempt)


async def loaded(driver: BaseDriver) -> Snapshot:
    """Returns the page once it no longer says that it is loading."""
    for _ in range(_WAITS_FOR_LOADING):
        if not is_loading(page := await driver.look()) or not await may_change(driver.window, _SECONDS_A_WAIT):
            return page
        await seek(driver, "wait", seconds=_SECONDS_A_WAIT)
    return await driver.look()


def main_list(page: Snapshot) -> Table | None:
    return next(iter(lists_in_sight(page.modal or page.root)), None)


async def current_list(
    driver: BaseDriver, pick: Pick = main_list, pause: Pause = asyncio.sleep
) -> tuple[Snapshot, Table | None]:
    """Returns the page and its list, once that has loaded. Raises `PageError` if it failed to load.

    `pick` chooses the list, and `pause` sleeps between looks. `arrived` waits for the list itself to reflect the last
    click or search. If the rest of the page then still says that it is loading, and changes, the list is read again.
    """
    page, table = await arrived(driver, pick, pause)
    if is_loading(page) and await loaded(driver) is not page:
        return await arrived(driver, pick, pause)
    return page, table
