"""Goes through a whole list by turning its pages, pressing "load more" and scrolling. None of its steps may write.

`rows`, `find_record` and `--follow` all use `ListWalker`. It either reaches the end of the list or says why it stopped
short.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterator
from functools import partial
from itertools import islice, takewhile
from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.browser.document import Gone
from surefoot.core.errors import PageError
from surefoot.core.outcome import Outcome, Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import doubts, paging
from surefoot.extraction.captions import span, stated_total
from surefoot.extraction.cards import read_together
from surefoot.extraction.choose import empty_notice, same_table
from surefoot.extraction.joining import fingerprint, has_repeats, overlap, record_keys, repeated_rows, scroll_offset
from surefoot.extraction.page_addresses import later_addresses
from surefoot.extraction.rows import Row, Table
from surefoot.perception.refs import REF
from surefoot.perception.signature import held_by
from surefoot.policy.paging import Pager, Turning, changes, is_same_page
from surefoot.skills.arrival import Pause
from surefoot.skills.looking import current_list, seek
from surefoot.skills.side_tabs import TABS, side_tabs

MOST_PAGES = 200
_SECONDS_IN_RESERVE = 3.0
_SECONDS_FOR_A_PUSH = 4.0
_MOST_READINGS = 3
_FEWEST_PAGES_FOR_TABS = 8
"""Opening the side tabs costs more than they save on a shorter list."""
_AT_THE_LIMIT = "which max_pages raises"
_WHAT_TO_PASS = 'Name the control that brings the rest with next="…" or more="…", or pass all_pages=False'


def hit_max_pages(problem: str) -> bool:
    """Returns whether only `max_pages` kept a list from being read whole."""
    return problem.endswith(_AT_THE_LIMIT)


class ListWalker:
    def __init__(
        self, driver: BaseDriver, table: Table, most_pages: int = MOST_PAGES, pager: Pager | None = None
    ) -> None:
        self.table = table
        """It is the part of the list that is on the page now."""
        self.rows: list[Row] = list(table.rows)
        """These are all the rows read so far, each once."""
        self.pages = 1
        self.short = ""
        """It says why the rows may not be the whole list, and is empty if nothing suggests that."""
        self._driver = driver
        self._most_pages = most_pages
        known = driver.history.pagers.get(tuple(table.columns), Pager())
        self._pager = pager._replace(back=known.back, has_icons=known.has_icons) if pager and pager.onward else known
        self._start = table
        self._start_page: Snapshot | None = None
        self._can_reload = not driver.window.tab.posted
        self._seen = {fingerprint(table)}
        self._turned = False
        self._tried: set[str] = set()
        """These controls stood after the list when its pager was used, so they are not its pager."""
        self._dead_end: Element | None = None
        """It is the control that was followed past the last row."""
        self._shifted = False
        self._loaded_a_link = False
        """It is true if the last turn did no more than load its link's address as a new document."""
        self._has_used_side_tabs = False
        self._late_start = ""
        """It says what showed that the walk did not begin at the first row."""

    @property
    def problem(self) -> str:
        return self.short and f"stopped short after {len(self.rows):,} rows: {self.short}"

    async def parts(self, rewind: bool = True) -> AsyncIterator[Table]:
        """Yields each part of the list while it is on the page, from the first part, or else from the current one.

        A list that seems to have shifted is read again, until it no longer does or two readings agree.
        """
        await self._refresh()
        earlier = None
        for _ in range(_MOST_READINGS):
            if rewind:
                await self.rewind()
            yield self.table
            while await self.advance():
                yield self.table
            if self.short or not rewind:
                return
            if not self._shifted or record_keys(self.rows) == earlier:
                self.short = self._sign_of_more() or await self._clipped()
                return
            earlier = record_keys(self.rows)
            await self.go_back()
        self.short = "the list kept changing while it was being read"

    async def whole(self) -> Table:
        """Returns the list as one table, and leaves the page as it was.

        If the first page has changed by then, it reads again.
        """
        for _ in range(_MOST_READINGS):
            first = self._start
            async for _ in self.parts():
                if self._suits_side_tabs():
                    await self._read_in_side_tabs()
            table, was_turned = read_together(self._start, self.rows), self._turned
            is_back = await self.go_back()
            if self.short or not (was_turned and is_back) or record_keys(self.table.rows) == record_keys(first.rows):
                return table
            self._start = self.table
        self.short = "the list kept changing while it was being read"
        return table

    def _upcoming(self) -> list[str]:
        """Returns the addresses of the next few pages, if the pager is a plain link and no page has to be scrolled."""
        control = self._next_control()
        if not control or self._pager.more or control is paging.load_more(self.table) or paging.panel_of(self.table):
            return []
        most = min(_FEWEST_PAGES_FOR_TABS, max(0, self._most_pages - self.pages))
        return [*islice(later_addresses(self.table, paging.href_of(control)), most)]

    def _suits_side_tabs(self) -> bool:
        """Returns whether to read on in side tabs, which is tried once for a list whose pager is a plain link.

        They are not opened in the user's own browser, at a human pace, or for a pager named by a ref, which holds in
        one tab only.
        """
        window = self._driver.window
        if self._has_used_side_tabs or self.short or not (self._turned and self._loaded_a_link and self._can_reload):
            return False
        if window.loaded_before_attach or window.input.pace == "human" or REF.fullmatch(self._pager.next or ""):
            return False
        return (ahead := len(self._upcoming())) > 1 and self.pages + ahead >= _FEWEST_PAGES_FOR_TABS

    async def _read_in_side_tabs(self) -> None:
        """Reads on by address, several pages at a time, and then opens the last page read in the list's own tab.

        A side tab must first show the present page just as the click did. After that, a page is taken only if the pager
        of the one before leads to its address. At anything unusual the walk goes on by clicking, which reports any fault.
        """
        self._has_used_side_tabs, shown = True, self.table

        async def read(driver: BaseDriver, url: str) -> Table | None:
            outcome = await seek(driver, "navigate", url=url)
            if not outcome.ok or outcome.remarks or outcome.dialog:
                return None
            page, table = await current_list(driver, partial(same_table, shown))
            return table if page.url == url else None

        async with side_tabs(self._driver, read) as tabs:
            copy = await tabs.list_at(paging.url_of(shown), self._upcoming()[: TABS - 1])
            while copy and fingerprint(copy) == fingerprint(shown) and (urls := self._upcoming()):
                table = await tabs.list_at(urls[0], urls[1:]) if self._is_within_limits(self.pages) else None
                if not (table and table.rows) or fingerprint(table) in self._seen or paging.panel_of(table):
                    break
                if paging.skipped_page(self.table, table):
                    break
                before, self.table = self.table, table
                self._add_rows(before, grows=False)
                self._seen.add(fingerprint(table))
        last, self.table = self.table, shown
        if last is not shown:
            outcome = await self._step("navigate", url=paging.url_of(last))
            self.short = self.short or ("" if outcome.ok else outcome.problem or outcome.summary)
            # Pages come in any order, so a row that is added meanwhile need not show as a repeat. It shifts this page.
            self._shifted |= record_keys(self.table.rows) != record_keys(last.rows)

    def _sign_of_more(self) -> str:
        """Returns a message if, at what seems to be the end, there is still a sign of more rows."""
        if self._late_start:
            return f"{self._late_start}. Open its first page, or pass all_pages=False"
        total, stated = stated_total(self.table), span(self.table)
        if stated and stated.last == total == len(self.rows):
            return ""  # any other number beside the pager is a choice of page size
        signs = [
            (f"it says that it has {total:,} rows" if total and total > len(self.rows) else "")
            or paging.sign_of_later(self.table, self.pages, self._dead_end)
            or (doubts.doubtful_count(self.table) if self.pages == 1 else "")
        ]
        if controls := self._doubtful_controls():
            signs.append(f"it offers {' and '.join(map(paging.quoted_name, controls[:3]))}")
        said = ", and ".join(filter(None, signs))
        return said and f"the list may go on: {said}. {_WHAT_TO_PASS}"

    async def _clipped(self) -> str:
        """Returns a message if the list's box hides rows.

        After a turn, those may be the rows already read, so they do not count.
        """
        if self._turned or not self.table.rows:
            return ""
        with contextlib.suppress(Gone):
            if await self._driver.window.tab.call(self.table.rows[-1].element.node, "hasClippedRows"):
                return f"the list goes on where its box cuts it off. {_WHAT_TO_PASS}"
        return ""

    def _doubtful_controls(self) -> list[Element]:
        """Returns the controls that may bring more rows.

        None counts once a pager has led to a shorter page or a stated total.
        """
        if not self._turned:
            return [each for each in doubts.doubtful_controls(self.table) if each.name not in self._tried]
        if len(self.table.rows) < len(self._start.rows) or self._dead_end or stated_total(self.table):
            return []
        has_lost_its_ref = REF.fullmatch(self._pager.next or "") and not self._pager.has_icons
        return (doubts.doubtful_controls if has_lost_its_ref else doubts.past_the_last_page)(self.table)

    async def rewind(self) -> None:
        """Goes to the first row, and forgets the rows read so far."""
        seen: set[object] = set()
        while fingerprint(self.table) not in seen and (control := self._previous_control(self.table)):
            seen.add(fingerprint(self.table))
            if not self._is_within_limits(len(seen) - 1):
                break
            await self._press(control, step=-1)
        await self._to_top()
        self._late_start = paging.sign_of_earlier(self.table, self._next_control() if self._pager.next else None)
        if self._driver.history.stranded_on == fingerprint(self.table) or (
            not seen and self._was_turned_by_the_caller()
        ):
            self._late_start = "an earlier step left it on a later page, and no way back was found"
        self.rows, self.pages, self._seen = list(self.table.rows), 1, {fingerprint(self.table)}
        self._turned, self._shifted, self._dead_end = False, False, None

    def _was_turned_by_the_caller(self) -> bool:
        latest = next(_since_loading(self._driver), None)
        name = latest.target.name if latest and latest.target and latest.action == "click" else None
        return name is not None and name == self._pager.next

    def _previous_control(self, table: Table) -> Element | None:
        if self._pager.has_icons and (icons := doubts.icon_pair(table)):
            return paging.usable(icons[0])
        named = paging.named_control(table, self._pager.back) if self._pager.back else None
        return paging.earlier_page(table) or paging.usable(named)

    async def advance(self) -> bool:
        """Brings more of the list onto the page. Returns False at its end, or after setting `short`."""
        if self.short:
            return False
        moved = bool(paging.panel_of(self.table) or not (self._next_control() or self._turned)) and await self._scroll()
        if not moved and not self.short and (control := self._next_control()) and self._is_within_limits(self.pages):
            moved = await self._turn(control)
        self._seen.add(fingerprint(self.table))
        return moved

    def _next_control(self) -> Element | None:
        table, name = self.table, self._pager.onward
        control, icons = paging.named_control(table, name) if name else None, doubts.icon_pair(table)
        if icons and (self._pager.has_icons or control is icons[1]):
            self._pager = self._pager._replace(has_icons=True)
            return paging.usable(icons[1])
        if control or (name and self._turned):
            return paging.usable(control)
        control = paging.load_more(table) or paging.next_page(table, self.pages)
        if not control and icons and doubts.icons_are_a_pager(table):
            self._pager = Pager(has_icons=True)
            return icons[1]
        return control

    async def go_back(self) -> bool:
        """Shows again the part that the walk began with, and returns whether it could. What has been read is kept."""
        began, now = self._start_page, await self._driver.look()
        if not began:
            return True
        way_back = ListWalker(self._driver, self.table)
        has_left, has_way = now.root.node != began.root.node, self._previous_control(self.table)
        if self._can_reload and (has_left or (self._turned and not has_way and _is_untouched(self._driver))):
            await way_back._step("navigate" if has_left or now.url != began.url else "reload", url=began.url)
            is_back = True
        else:
            await way_back.rewind()
            is_paged = self._previous_control(self._start) is not None
            while is_paged and fingerprint(way_back.table) != fingerprint(self._start) and await way_back.advance():
                pass
            is_back = not self._turned or fingerprint(way_back.table) != fingerprint(self.table)
            if (await self._driver.look()).scroll.y > began.scroll.y == 0:
                await seek(self._driver, "scroll", direction="up", to_end=True)
            if not (is_back or is_paged):
                self._driver.history.stranded_on = fingerprint(self.table)
        self.table = way_back.table
        self._driver.history.unread.clear()
        return is_back and not way_back.short

    def _is_within_limits(self, pages: int) -> bool:
        if pages >= self._most_pages:
            self.short = f"the limit of {self._most_pages} pages was reached, {_AT_THE_LIMIT}"
        elif self._driver.budget.seconds_left < _SECONDS_IN_RESERVE:
            self.short = "time ran out"
        return not self.short

    async def _to_top(self) -> None:
        """Scrolls a virtual list back to its top, since it draws only the rows in view.

        Any other list stays where it is.
        """
        if not paging.has_undrawn_rows(self.table):
            return
        panel = paging.panel_of(self.table)
        if (panel.scroll if panel and panel.scroll else (await self._driver.look()).scroll).y:
            await self._step("scroll", target=panel, direction="up", to_end=True)

    async def _turn(self, control: Element) -> bool:
        before, grows = self.table, bool(self._pager.more) or control is paging.load_more(self.table)
        self._tried |= {control.name, *(each.name for each in doubts.doubtful_controls(before))}
        await self._press(control)
        if not self.short and fingerprint(self.table) == fingerprint(before):
            await self._wait_for_pushed_rows(before)
        if self.short or not self.table.rows or fingerprint(self.table) in self._seen:
            is_told_apart = len(set(record_keys(before.rows))) == len(before.rows)  # or else two pages may be alike
            self._dead_end = (self._next_control() or control) if is_told_apart else None
            return False
        if not grows and (skipped := paging.skipped_page(before, self.table)):
            self.short = f"{paging.quoted_name(control)} led past page {skipped}. {_WHAT_TO_PASS}"
            return False
        self._remember_pager(before, control)
        if not grows:
            await self._to_top()
        is_new_document = self.table.element.root.node != before.element.root.node
        self._loaded_a_link = is_new_document and paging.url_of(self.table) == paging.href_of(control)
        self._add_rows(before, grows)
        return True

    def _add_rows(self, before: Table, grows: bool) -> None:
        """Adds the rows that a turn has brought, and notes any sign that the list has shifted."""
        old, new = before.rows, self.table.rows
        kept = len(new) > len(old) and [row.cells for row in new[: len(old)]] == [row.cells for row in old]
        if grows or kept:
            known = len(old) if kept else overlap(old, new, self._scrolled_by(before))
        else:
            known = repeated_rows(old, self.table)
        totals = {stated_total(each) for each in (before, self.table) if span(each) or not (grows or kept)}
        self._shifted |= len(totals - {None}) > 1 or has_repeats(self.rows, new[known * (grows or kept) :])
        self.rows += new[known:]
        self.pages += 1
        self._turned = not (grows or kept)

    async def _wait_for_pushed_rows(self, before: Table) -> None:
        """Waits a little for rows that come over a socket, since no request announces them."""
        is_counted = (stated_total(before) or float("inf")) <= len(self.rows)
        deadline = time.monotonic() + _SECONDS_FOR_A_PUSH * (self._driver.window.traffic.has_streams and not is_counted)
        while fingerprint(self.table) == fingerprint(before) and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            await self._refresh()

    def _remember_pager(self, before: Table, control: Element) -> None:
        if self.pages == 1 and not self._previous_control(self.table):
            back = paging.previous_control(before, self.table, paging.locator_of(control, before))
            self._pager = self._pager._replace(back=paging.locator_of(back, self.table) if back else None)
        self._driver.history.pagers[tuple(self._start.columns)] = self._pager

    async def _press(self, control: Element, step: int = 1) -> None:
        """Works the pager and checks the result. The Next on an order's page leads to the lines of another order."""
        before, url = self.table, (await self._driver.look()).url
        if control.options:
            outcome = await self._step("select", target=control, option=str(int(control.value or 1) + step))
        else:
            outcome = await self._step("click", target=control)
        now = (await self._driver.look()).url
        is_by_id = not (is_same_page(url, now) or changes(url, now) or self._pager.onward or control.name.isdecimal())
        if not outcome.ok:
            self.short = self.short or outcome.problem or outcome.summary
        elif is_by_id and self.table.title != before.title:
            self.short = (
                f'{paging.quoted_name(control)} led from "{before.title}" to "{self.table.title}". {_WHAT_TO_PASS}'
            )
        elif fingerprint(self.table) == fingerprint(before):
            errors = [each.text for each in outcome.messages if each.tone == "error"]
            errors += [each for each in outcome.remarks if each.startswith("script error")] + outcome.blocked
            if errors or outcome.dialog:
                self.short = (
                    self.short or f"{paging.quoted_name(control)} brought no rows: {outcome.dialog or errors[0]}"
                )

    def _scrolled_by(self, before: Table) -> float:
        return scroll_offset(self.table) - scroll_offset(before)

    async def _scroll(self) -> bool:
        """Brings the last row to the top, so that whatever is drawn next overlaps what has been read."""
        page, panel, before = await self._driver.look(), paging.panel_of(self.table), self.table
        scroll, box = (panel.scroll, panel.box) if panel and panel.scroll else (page.scroll, page.viewport)
        if not before.rows or scroll.y >= scroll.max_y - 1 or not self._is_within_limits(self.pages):
            return False
        last = before.rows[-1].element.box
        pixels = int(last.y - box.y - last.height)
        if pixels < last.height:  # the rows have ended, and what loads more may lie further down
            pixels = scroll.max_y
        await self._step("scroll", direction="down", pixels=pixels, target=panel)
        known = overlap(before.rows, self.table.rows, self._scrolled_by(before))
        fresh = self.table.rows[known:]
        if fresh and not known:
            self.short = "" if self._has_same_layout(before) else "the list changed while it was being scrolled"
            return False
        self.rows += fresh
        self.pages += bool(fresh)
        return bool(fresh) or self._scrolled_by(before) > 0

    def _has_same_layout(self, before: Table) -> bool:
        """Returns whether the same rows are in the same places, though a cell such as a clock has changed."""
        was, now = before.rows[0].element.box.y, self.table.rows[0].element.box.y
        return abs(was - self._scrolled_by(before) - now) <= 2 and len(before.rows) == len(self.table.rows)

    async def _step(self, action: str, **params: Any) -> Outcome:
        driver, before, target = self._driver, self.table, params.get("target")
        self._start_page = self._start_page or await driver.look()
        turning = Turning(bool(self._pager.onward), pressed=target.name if target else "", has_turned=self._turned)
        if target and action in ("click", "select") and self._may_post_back(target):
            turning.standing = dict(await driver.window.tab.call(target.node, "formFields"))
        with driver.turning_pages(turning):
            outcome = await seek(driver, action, **({} if action == "reload" else params))
            page = await self._refresh(lambda seconds: seek(driver, "wait", seconds=5 * seconds))
        is_a_press = action in ("click", "select")
        if turning.held and fingerprint(self.table) == fingerprint(before) and (is_a_press or self.short):
            hint = "" if turning.is_named else '. If it only reads, name it with next="…" or more="…"'
            what = paging.quoted_name(params["target"]) if is_a_press else "the list's request"
            self.short = f"{what} was held back: {turning.held[0]}{hint}"
        elif self.table is before and not same_table(before, page) and outcome.ok and not empty_notice(page.root):
            self.short = self.short or f"the list was gone after it {outcome.summary}"
        return outcome

    def _may_post_back(self, control: Element) -> bool:
        """Returns whether the control may submit its form: the list is known to have pages, and holds no unsaved
        entries.
        """
        table = self.table
        is_paged = self._pager.onward or paging.place_of(table) or (stated_total(table) or 0) > len(table.rows)
        fields = (each for row in table.rows for each in row.walk() if each.is_field)
        has_entries = self._driver.ledger.edits.unsent or any(map(held_by, fields))
        return bool(is_paged) and not (has_entries or paging.href_of(control))

    async def _refresh(self, pause: Pause = asyncio.sleep) -> Snapshot:
        def pick(page: Snapshot) -> Table | None:
            return self.table if self.table.element.root is page.root else same_table(self.table, page)

        try:
            page, found = await current_list(self._driver, pick, pause)
        except PageError as error:
            self.short = self.short or str(error)
            return await self._driver.look()
        self.table = found or self.table
        return page


def _since_loading(driver: BaseDriver) -> Iterator[Step]:
    """Yields the caller's gestures since this page was loaded, latest first."""
    steps = [each for each in (*driver.history.steps, *driver.steps) if each.action not in ("rows", "extract")]
    gestures = (each for step in reversed(steps) for each in reversed([*step.gestures()]))
    return takewhile(lambda each: each.outcome.http_status is None, gestures)


def _is_untouched(driver: BaseDriver) -> bool:
    """Returns whether the caller has used no control since the page was loaded, so that a reload loses nothing."""
    return not driver.window.borrowed and not any(each.target for each in _since_loading(driver))
