"""Follows one list on the page through single steps, such as pressing "next" or scrolling, and checks each of them.

The pager is the controls that bring other rows: those that the caller has named, or else those that `paging` detects.
During a step, any request that does more than ask for rows is held back. Afterwards the list is found again, and `short`
says so if it has gone, has become another list, or has met an error. A `fingerprint` is a page's number and cells.
"""

from __future__ import annotations

import asyncio
import time
from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.core.errors import PageError
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import doubts, paging
from surefoot.extraction.captions import stated_total
from surefoot.extraction.choose import empty_notice, same_table
from surefoot.extraction.joining import fingerprint
from surefoot.extraction.rows import Table
from surefoot.perception.signature import held_by
from surefoot.policy.paging import Pager, Turning, changes, is_same_page
from surefoot.skills.arrival import Pause
from surefoot.skills.list_ends import WHAT_TO_PASS
from surefoot.skills.looking import current_list, seek

_SECONDS_FOR_A_PUSH = 4.0


class ListCursor:
    def __init__(self, driver: BaseDriver, table: Table, pager: Pager | None) -> None:
        self.table = table
        """It is the part of the list that is on the page now."""
        self.pages = 1
        self.short = ""
        """It says why the rows may not be the whole list, and is empty if nothing suggests that."""
        self._driver = driver
        known = driver.history.pagers.get(tuple(table.columns), Pager())
        self._pager = pager._replace(back=known.back, has_icons=known.has_icons) if pager and pager.onward else known
        self._start_page: Snapshot | None = None
        """It is the page as it was before the first step."""
        self._has_turned = False
        """It is true if the latest rows replaced the earlier ones, and were not added below them."""

    def _stop_short(self, why: str) -> None:
        self.short = self.short or why

    def _next_control(self) -> Element | None:
        """Returns the named control, or else "load more", "next", or the right-hand one of two wordless icons."""
        table, name = self.table, self._pager.onward
        named = paging.named_control(table, name) if name else None
        icons = doubts.icon_pair(table)
        if icons and (self._pager.has_icons or named is icons[1]):
            self._pager = self._pager._replace(has_icons=True)
            return paging.usable(icons[1])
        if named or (name and self._has_turned):  # a named pager that has worked and is now gone marks the last page
            return paging.usable(named)
        control = paging.load_more(table) or paging.next_page(table, self.pages)
        if not control and icons and doubts.icons_are_a_pager(table):
            self._pager = Pager(has_icons=True)
            return icons[1]
        return control

    def _previous_control(self, table: Table) -> Element | None:
        if self._pager.has_icons and (icons := doubts.icon_pair(table)):
            return paging.usable(icons[0])
        named = paging.named_control(table, self._pager.back) if self._pager.back else None
        return paging.earlier_page(table) or paging.usable(named)

    def _loads_more(self, control: Element) -> bool:
        return bool(self._pager.more) or control is paging.load_more(self.table)

    async def _to_top(self) -> None:
        """Scrolls a virtual list back to its top, since it draws only the rows in view. Any other stays where it is."""
        if not paging.has_undrawn_rows(self.table):
            return
        panel = paging.panel_of(self.table)
        if (panel.scroll if panel and panel.scroll else (await self._driver.look()).scroll).y:
            await self._step("scroll", target=panel, direction="up", to_end=True)

    async def _press(self, control: Element, step: int = 1) -> None:
        """Clicks the control, or moves a dropdown of page numbers by `step`, and checks the result."""
        before, url = self.table, (await self._driver.look()).url
        if control.options:
            outcome = await self._step("select", target=control, option=str(int(control.value or 1) + step))
        else:
            outcome = await self._step("click", target=control)
        now, name = (await self._driver.look()).url, paging.quoted_name(control)
        # On /orders/41, "Next" leads to /orders/42, whose list holds the lines of another order.
        is_surely_a_pager = (
            is_same_page(url, now) or changes(url, now) or self._pager.onward or control.name.isdecimal()
        )
        if not outcome.ok:
            self._stop_short(outcome.problem or outcome.summary)
        elif not is_surely_a_pager and self.table.title != before.title:
            self.short = f'{name} led from "{before.title}" to "{self.table.title}". {WHAT_TO_PASS}'
        elif fingerprint(self.table) == fingerprint(before):
            errors = [each.text for each in outcome.messages if each.tone == "error"]
            errors += [each for each in outcome.remarks if each.startswith("script error")] + outcome.blocked
            if errors or outcome.dialog:
                self._stop_short(f"{name} brought no rows: {outcome.dialog or errors[0]}")

    async def _wait_for_pushed_rows(self, before: Table, rows_read: int) -> None:
        """Waits a little for rows that come over a socket, since no request announces them."""
        total = stated_total(before)
        if (total and total <= rows_read) or not self._driver.window.traffic.has_streams:
            return
        deadline = time.monotonic() + _SECONDS_FOR_A_PUSH
        while fingerprint(self.table) == fingerprint(before) and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            await self._refresh()

    async def _step(self, action: str, **params: Any) -> Outcome:
        """Takes a step that cannot write, and finds the list again. `Turning` decides which POSTs only ask for rows."""
        driver, before, target = self._driver, self.table, params.get("target")
        self._start_page = self._start_page or await driver.look()
        is_a_press, caption = action in ("click", "select"), target.name if target else ""
        turning = Turning(is_named=bool(self._pager.onward), pressed=caption, has_turned=self._has_turned)
        if target and is_a_press and self._may_post_back(target):
            turning.form_values = dict(await driver.window.tab.call(target.node, "formFields"))
        with driver.turning_pages(turning):
            outcome = await seek(driver, action, **params)
            page = await self._refresh(lambda seconds: seek(driver, "wait", seconds=5 * seconds))
        # A request that is held back while scrolling may be mere tracking, so it is blamed only if the list has failed.
        if turning.held and fingerprint(self.table) == fingerprint(before) and (is_a_press or self.short):
            hint = "" if turning.is_named else '. If it only reads, name it with next="…" or more="…"'
            what = paging.quoted_name(params["target"]) if is_a_press else "the list's request"
            self.short = f"{what} was held back: {turning.held[0]}{hint}"
        elif self.table is before and not same_table(before, page) and outcome.ok and not empty_notice(page.root):
            self._stop_short(f"the list was gone after it {outcome.summary}")
        return outcome

    def _may_post_back(self, control: Element) -> bool:
        """Returns whether the control may submit the whole form, which is how some sites turn a page.

        The list must be known to have pages, and nothing may be typed or ticked in it, since that would be saved too.
        """
        table = self.table
        is_paged = self._pager.onward or paging.place_of(table) or (stated_total(table) or 0) > len(table.rows)
        fields = (each for row in table.rows for each in row.walk() if each.is_field)
        has_entries = self._driver.ledger.edits.unsent or any(map(held_by, fields))
        return bool(is_paged) and not (has_entries or paging.href_of(control))

    async def _refresh(self, pause: Pause = asyncio.sleep) -> Snapshot:
        """Waits for the list to load, and returns the page. If the list is not on it, `table` stays as it was."""

        def pick(page: Snapshot) -> Table | None:
            return self.table if self.table.element.root is page.root else same_table(self.table, page)

        try:
            page, found = await current_list(self._driver, pick, pause)
        except PageError as error:
            self._stop_short(str(error))
            return await self._driver.look()
        self.table = found or self.table
        return page
