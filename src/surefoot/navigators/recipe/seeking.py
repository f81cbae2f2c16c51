"""Getting to a target that is not to be had at once: clearing the way, waiting, and going through a list."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.actions.gather import read_only
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import paging
from surefoot.extraction.choose import prominence, tables_of
from surefoot.grounding.results import main_records
from surefoot.perception.page_state import consent_button, cookie_banner, dismiss_button, is_loading, login_form

MOST_PAGES = 30
_SECONDS_WHILE_LOADING = 5
_SECONDS_FOR_A_CHANGE = 2


async def aside(driver: Driver, action: str, **params: Any) -> Outcome:
    """An action that belongs to the step in hand, and is not one of its own."""
    return (await driver.step(action, params, counted=False)).outcome


async def clear_the_way(driver: Driver, target: Element | None) -> bool:
    """Declines a cookie banner, or closes a pop-up that the target is not in. Returns whether there was one."""
    page = await driver.look()
    banner = cookie_banner(page)
    if banner and not (target and target.within(banner)):
        button = consent_button(banner)
    else:
        button = dismiss_button(page.modal) if page.modal and target and page.behind_modal(target) else None
    return button is not None and (await aside(driver, "click", target=button)).ok


async def wait_for_change(driver: Driver) -> bool:
    loading = is_loading(await driver.look()) or driver.window.traffic.in_flight
    return not (
        await aside(driver, "wait", seconds=_SECONDS_WHILE_LOADING if loading else _SECONDS_FOR_A_CHANGE)
    ).no_effect


def is_a_list(page: Snapshot) -> bool:
    """Only a list can show that a record is gone. A login or an error page shows nothing of the kind."""
    lists = main_records(page) or any(each.role in ("table", "list") for each in page.elements)
    is_in_order = (page.http_status or 0) < 400 and not login_form(page)
    return is_in_order and bool(lists or lexicon("page")["empty"].occurs_in(page.root.text))


async def further_pages(driver: Driver) -> AsyncIterator[Snapshot]:
    """Turns pages, asks for more or scrolls, for as long as that brings new records."""
    page = await driver.look()
    for _ in range(MOST_PAGES):
        seen = {each.text for each in main_records(page)}
        with read_only(driver):
            if not (seen and await _go_on(driver, page)):
                return
        page = await driver.look()
        if is_loading(page) and await wait_for_change(driver):
            page = await driver.look()
        if seen.issuperset(each.text for each in main_records(page)):
            return
        yield page


async def _go_on(driver: Driver, page: Snapshot) -> bool:
    """A virtual list holds only the rows near the view, so it is scrolled no further than to the last of those."""
    table = max(tables_of(page.modal or page.root), key=prominence, default=None)
    if control := table and (paging.next_page(table) or paging.load_more(table)):
        return (await aside(driver, "click", target=control)).ok
    last = main_records(page)[-1]
    panel = next((each for each in last.ancestors() if each.scroll and each.scroll.max_y), None)
    scroll, box = (panel.scroll, panel.box) if panel and panel.scroll else (page.scroll, page.viewport)
    pixels = int(max(last.box.bottom - box.y, box.height * 0.8))
    return (
        scroll.y < scroll.max_y - 1
        and (await aside(driver, "scroll", direction="down", pixels=pixels, target=panel)).ok
    )


def new_confirmation(page: Snapshot) -> Element | str | None:
    """The yes of an "are you sure?" with nothing to fill in; for the browser's own dialog, its message."""
    asks = lexicon("goals")["asks_to_confirm"]
    if page.dialog:
        return page.dialog.message if page.dialog.kind == "confirm" and asks.occurs_in(page.dialog.message) else None
    controls = [each for each in page.modal.walk() if each.interactive] if page.modal else []
    if not (page.modal and asks.occurs_in(page.modal.text)) or any(each.is_field for each in controls):
        return None
    yes = [each for each in controls if each.name in lexicon("page")["affirm"]]
    return yes[0] if len(yes) == 1 else None
