"""Goes through a whole list by turning its pages, pressing "load more" and scrolling. None of its steps may write.

The walk rewinds to the first row, advances until no new rows come, and then looks for signs that it has missed some.
It either reaches the end or says in `short` why it stopped short. A list has shifted if rows were added or removed
meanwhile, which shows as a repeated row or a changed total. It is then read again.

A part is what is on the page at one time, and its `fingerprint` is its page number and cells. The pager is the controls
that bring other parts. `ListCursor` holds the current part as `table`, finds the pager, and takes each single step. Its
`_has_turned` is true if the latest rows replaced the earlier ones, and false if they were added below them.
"""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Iterator
from functools import partial
from itertools import islice, takewhile

from surefoot.actions.context import BaseDriver
from surefoot.browser.document import Gone
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import doubts, paging
from surefoot.extraction.captions import span, stated_total
from surefoot.extraction.cards import read_together
from surefoot.extraction.choose import same_table
from surefoot.extraction.joining import fingerprint, has_repeats, overlap, record_keys, repeated_rows, scroll_offset
from surefoot.extraction.page_addresses import later_addresses
from surefoot.extraction.rows import Row, Table
from surefoot.perception.refs import REF
from surefoot.policy.paging import Pager
from surefoot.skills.list_cursor import ListCursor
from surefoot.skills.list_ends import WHAT_TO_PASS, ListEnd
from surefoot.skills.looking import current_list, seek
from surefoot.skills.side_tabs import TABS, side_tabs

MOST_PAGES = 200
_SECONDS_IN_RESERVE = 3.0
_MOST_READINGS = 3
_FEWEST_PAGES_FOR_TABS = 8
"""Opening the side tabs costs more than they save on a shorter list."""
_AT_THE_LIMIT = "which max_pages raises"
_KEPT_CHANGING = "the list kept changing while it was being read"


def hit_max_pages(problem: str) -> bool:
    """Returns whether only `max_pages` kept a list from being read whole."""
    return problem.endswith(_AT_THE_LIMIT)


class ListWalker(ListCursor):
    def __init__(
        self, driver: BaseDriver, table: Table, most_pages: int = MOST_PAGES, pager: Pager | None = None
    ) -> None:
        super().__init__(driver, table, pager)
        self.rows: list[Row] = list(table.rows)
        """These are all the rows read so far, each once."""
        self._most_pages = most_pages
        self._start = table
        """It is the part that the walk began with."""
        self._can_reload = not driver.window.tab.posted
        self._seen = {fingerprint(table)}
        self._ruled_out: set[str] = set()
        """These controls were there before a turn. Having them at the end is no sign of more rows."""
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
        return f"stopped short after {len(self.rows):,} rows: {self.short}" if self.short else ""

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
                self.short = await self._doubt_about_the_end()
                return
            earlier = record_keys(self.rows)
            await self.go_back()
        self.short = _KEPT_CHANGING

    async def whole(self) -> Table:
        """Returns the list as one table, and leaves the page as it was.

        A row that is added to the first page meanwhile shows only on coming back to it, and the list is then read again.
        """
        for _ in range(_MOST_READINGS):
            first = self._start
            async for _ in self.parts():
                if self._suits_side_tabs():
                    await self._read_in_side_tabs()
            table, was_turned = read_together(self._start, self.rows), self._has_turned
            is_back = await self.go_back()
            can_compare = was_turned and is_back and not self.short
            if not can_compare or record_keys(self.table.rows) == record_keys(first.rows):
                return table
            self._start = self.table
        self.short = _KEPT_CHANGING
        return table

    def _next_addresses(self) -> list[str]:
        """Returns the addresses of the next few pages, if the pager is a plain link and no page has to be scrolled."""
        control = self._next_control()
        if not control or self._loads_more(control) or paging.panel_of(self.table):
            return []
        most = min(_FEWEST_PAGES_FOR_TABS, max(0, self._most_pages - self.pages))
        return [*islice(later_addresses(self.table, paging.href_of(control)), most)]

    def _suits_side_tabs(self) -> bool:
        """Returns whether to load the remaining pages in a few extra tabs at once. That is tried once for a list."""
        window = self._driver.window
        pages_have_addresses = self._has_turned and self._loaded_a_link and self._can_reload
        if self._has_used_side_tabs or self.short or not pages_have_addresses:
            return False
        is_the_users_browser = window.loaded_before_attach
        needs_this_tab = REF.fullmatch(self._pager.next or "")  # a ref, such as @e12, holds in one tab only
        if is_the_users_browser or window.input.pace == "human" or needs_this_tab:
            return False
        ahead = len(self._next_addresses())
        return ahead > 1 and self.pages + ahead >= _FEWEST_PAGES_FOR_TABS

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
            copy = await tabs.list_at(paging.url_of(shown), self._next_addresses()[: TABS - 1])
            while copy and fingerprint(copy) == fingerprint(shown) and (urls := self._next_addresses()):
                table = await tabs.list_at(urls[0], urls[1:]) if self._is_within_limits(self.pages) else None
                if not (table and self._is_plainly_the_next_page(table)):
                    break
                before, self.table = self.table, table
                self._add_rows(before, grows=False)
                self._seen.add(fingerprint(table))
        last, self.table = self.table, shown
        if last is not shown:
            outcome = await self._step("navigate", url=paging.url_of(last))
            if not outcome.ok:
                self._stop_short(outcome.problem or outcome.summary)
            # Pages come in any order, so a row that is added meanwhile need not show as a repeat. It shifts this page.
            self._shifted |= record_keys(self.table.rows) != record_keys(last.rows)

    def _is_plainly_the_next_page(self, table: Table) -> bool:
        is_new = bool(table.rows) and fingerprint(table) not in self._seen
        return is_new and not paging.panel_of(table) and not paging.skipped_page(self.table, table)

    async def _doubt_about_the_end(self) -> str:
        """Returns why the rows may not be the whole list, though no more came, or else ""."""
        if self._late_start:
            return f"{self._late_start}. Open its first page, or pass all_pages=False"
        end = ListEnd(
            last_page=self.table,
            page_size=len(self._start.rows),
            rows_read=len(self.rows),
            pages_read=self.pages,
            pager=self._pager,
            has_turned=self._has_turned,
            dead_end=self._dead_end,
            ruled_out=self._ruled_out,
        )
        if sign := end.sign_of_more():
            return sign
        if self.table.rows and not self._has_turned:  # after a turn, the hidden rows may be those already read
            with contextlib.suppress(Gone):
                if await self._driver.window.tab.call(self.table.rows[-1].element.node, "hasClippedRows"):
                    return f"the list goes on where its box cuts it off. {WHAT_TO_PASS}"
        return ""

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
        was_left_here = self._driver.history.stranded_on == fingerprint(self.table)  # by an earlier `go_back`
        if was_left_here or (not seen and self._was_turned_by_the_caller()):
            self._late_start = "an earlier step left it on a later page, and no way back was found"
        self.rows, self.pages, self._seen = list(self.table.rows), 1, {fingerprint(self.table)}
        self._has_turned, self._shifted, self._dead_end = False, False, None

    def _was_turned_by_the_caller(self) -> bool:
        latest = next(_since_loading(self._driver), None)
        name = latest.target.name if latest and latest.target and latest.action == "click" else None
        return name is not None and name == self._pager.next

    async def advance(self) -> bool:
        """Brings more of the list onto the page. Returns False at its end, or after setting `short`."""
        if self.short:
            return False
        # A panel with its own scroll bar is read to its bottom first. A list with no pager may grow as the page scrolls.
        may_need_scrolling = paging.panel_of(self.table) or not (self._next_control() or self._has_turned)
        moved = await self._scroll() if may_need_scrolling else False
        if not moved and not self.short and (control := self._next_control()) and self._is_within_limits(self.pages):
            moved = await self._turn(control)
        self._seen.add(fingerprint(self.table))
        return moved

    async def go_back(self) -> bool:
        """Shows again the part that the walk began with, and returns whether it could. What has been read is kept."""
        began, now = self._start_page, await self._driver.look()
        if not began:
            return True
        way_back = ListWalker(self._driver, self.table)
        is_another_document, previous = now.root.node != began.root.node, self._previous_control(self.table)
        has_no_way_back = self._has_turned and not previous
        is_back = True
        # Loading the first page again is quickest, but would lose what the caller has typed or chosen on this one.
        may_load_again = is_another_document or (has_no_way_back and _is_untouched(self._driver))
        if not (self._can_reload and may_load_again):
            is_back = await self._page_back(way_back, began)
        elif is_another_document or now.url != began.url:
            await way_back._step("navigate", url=began.url)
        else:
            await way_back._step("reload")
        self.table = way_back.table
        self._driver.history.unread.clear()  # so the next reading does not wait for the effects of these steps
        return is_back and not way_back.short

    async def _page_back(self, way_back: ListWalker, began: Snapshot) -> bool:
        """Goes back by the pager: to the first page, and then forwards if the walk began on a later one."""
        await way_back.rewind()
        began_later = self._previous_control(self._start) is not None
        while began_later and fingerprint(way_back.table) != fingerprint(self._start) and await way_back.advance():
            pass
        has_left_the_last_page = fingerprint(way_back.table) != fingerprint(self.table)
        is_back = has_left_the_last_page or not self._has_turned
        if (await self._driver.look()).scroll.y > 0 and began.scroll.y == 0:
            await seek(self._driver, "scroll", direction="up", to_end=True)
        if not (is_back or began_later):
            self._driver.history.stranded_on = fingerprint(self.table)
        return is_back

    def _is_within_limits(self, pages: int) -> bool:
        if pages >= self._most_pages:
            self.short = f"the limit of {self._most_pages} pages was reached, {_AT_THE_LIMIT}"
        elif self._driver.budget.seconds_left < _SECONDS_IN_RESERVE:
            self.short = "time ran out"
        return not self.short

    async def _turn(self, control: Element) -> bool:
        """Presses "next" or "load more", and returns whether that brought new rows."""
        before, grows = self.table, self._loads_more(control)
        self._ruled_out |= {control.name, *(each.name for each in doubts.doubtful_controls(before))}
        await self._press(control)
        if not self.short and fingerprint(self.table) == fingerprint(before):
            await self._wait_for_pushed_rows(before, rows_read=len(self.rows))
        if self.short or not self.table.rows or fingerprint(self.table) in self._seen:
            # Where rows repeat, the next page may only look like this one, so the end is not proved.
            rows_are_distinct = len(set(record_keys(before.rows))) == len(before.rows)
            self._dead_end = (self._next_control() or control) if rows_are_distinct else None
            return False
        if not grows and (skipped := paging.skipped_page(before, self.table)):
            self.short = f"{paging.quoted_name(control)} led past page {skipped}. {WHAT_TO_PASS}"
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
        keeps_the_old = len(new) > len(old) and [row.cells for row in new[: len(old)]] == [row.cells for row in old]
        has_grown = grows or keeps_the_old
        if has_grown:
            known = len(old) if keeps_the_old else overlap(old, new, self._scrolled_by(before))
            expected_to_be_new = new[known:]
        else:
            known = repeated_rows(old, self.table)
            expected_to_be_new = new
        # A growing list may count only the rows that it shows, so its total is trusted only in "1 to 20 of 57".
        totals = {stated_total(each) for each in (before, self.table) if span(each) or not has_grown}
        self._shifted |= len(totals - {None}) > 1 or has_repeats(self.rows, expected_to_be_new)
        self.rows += new[known:]
        self.pages += 1
        self._has_turned = not has_grown

    def _remember_pager(self, before: Table, control: Element) -> None:
        """Keeps the pager for later walks. A "previous" in unknown words is spotted as it comes alive on page two."""
        if self.pages == 1 and not self._previous_control(self.table):
            back = paging.previous_control(before, self.table, paging.locator_of(control, before))
            self._pager = self._pager._replace(back=paging.locator_of(back, self.table) if back else None)
        self._driver.history.pagers[tuple(self._start.columns)] = self._pager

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
        if fresh and not known:  # with no overlap, rows may have been skipped
            self.short = "" if self._has_same_layout(before) else "the list changed while it was being scrolled"
            return False
        self.rows += fresh
        self.pages += bool(fresh)
        return bool(fresh) or self._scrolled_by(before) > 0

    def _has_same_layout(self, before: Table) -> bool:
        """Returns whether the same rows are in the same places, though a cell such as a clock has changed."""
        was, now = before.rows[0].element.box.y, self.table.rows[0].element.box.y
        return abs(was - self._scrolled_by(before) - now) <= 2 and len(before.rows) == len(self.table.rows)


def _since_loading(driver: BaseDriver) -> Iterator[Step]:
    """Yields the caller's gestures since this page was loaded, latest first."""
    steps = [each for each in (*driver.history.steps, *driver.steps) if each.action not in ("rows", "extract")]
    gestures = (each for step in reversed(steps) for each in reversed([*step.gestures()]))
    return takewhile(lambda each: each.outcome.http_status is None, gestures)


def _is_untouched(driver: BaseDriver) -> bool:
    """Returns whether the caller has used no control since the page was loaded, so that a reload loses nothing."""
    return not driver.window.borrowed and not any(each.target for each in _since_loading(driver))
