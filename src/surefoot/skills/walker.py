"""The one way through a list: turning its pages, asking for more and scrolling. None of its steps may write."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.actions.registry import Named
from surefoot.browser.settle import may_change
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import paging
from surefoot.extraction.cards import read_together
from surefoot.extraction.choose import empty_notice, same_table
from surefoot.extraction.rows import Row, Table
from surefoot.perception.page_state import is_loading
from surefoot.skills.covers import unhindered

MOST_PAGES = 200
_SECONDS_IN_HAND = 3.0
_WAITS_FOR_LOADING = 3
_SECONDS_A_WAIT = 2


async def seek(driver: BaseDriver, action: Named, /, **params: Any) -> Outcome:
    """A step that only looks for something: it cannot write, and does not count towards the limit."""

    async def attempt() -> Outcome:
        return (await driver.step(action, params, counted=False)).outcome

    with driver.only_looking():
        return await unhindered(driver, attempt)


async def loaded(driver: BaseDriver) -> Snapshot:
    """The page, once it no longer says that it is loading."""
    for _ in range(_WAITS_FOR_LOADING):
        if not is_loading(page := await driver.look()) or not await may_change(driver.window, _SECONDS_A_WAIT):
            return page
        await seek(driver, "wait", seconds=_SECONDS_A_WAIT)
    return await driver.look()


class ListWalker:
    def __init__(self, driver: BaseDriver, table: Table, most_pages: int = MOST_PAGES) -> None:
        self.table = table
        """The part that is on the page now."""
        self.rows: list[Row] = list(table.rows)
        """All that have been passed, each once."""
        self.pages = 1
        self.short = ""
        """Why it stopped before the end, if it did."""
        self._driver = driver
        self._most_pages = most_pages
        self._start = table
        self._start_page: Snapshot | None = None
        self._seen = {_content(table)}
        self._turned = False

    async def parts(self, rewind: bool = True) -> AsyncIterator[Table]:
        """Each part of the list while it is on the page: from the first, or else from the one that is there now."""
        if rewind:
            await self.rewind()
        yield self.table
        while await self.advance():
            yield self.table
        total = paging.stated_total(self.table)
        if rewind and not self.short and total and total > len(self.rows):
            self.short = f"the list says that it has {total:,} rows"

    async def whole(self, enough: Callable[[Table], bool] = lambda part: False) -> Table:
        """The list as one table, up to the first part that holds `enough`."""
        async for part in self.parts():
            if enough(part):
                break
        return read_together(self._start, self.rows)

    async def rewind(self) -> None:
        """Goes to the first row, and forgets those that have been passed."""
        seen: set[object] = set()
        while _content(self.table) not in seen and (control := await self._pager(paging.earlier_page)):
            seen.add(_content(self.table))
            if not self._may_go_on(len(seen) - 1):
                break
            await self._take("click", target=control)
        await self._to_top()
        self.rows, self.pages, self._seen, self._turned = list(self.table.rows), 1, {_content(self.table)}, False

    async def advance(self) -> bool:
        """Brings more of the list onto the page. Returns False at its end, and where it stops `short`."""
        if self.short:
            return False
        control = paging.load_more(self.table) or await self._pager(paging.next_page)
        moved = bool(paging.panel_of(self.table) or not (control or self._turned)) and await self._scroll()
        control = paging.load_more(self.table) or await self._pager(paging.next_page)
        if not moved and control and self._may_go_on(self.pages):
            moved = await self._turn(control)
        self._seen.add(_content(self.table))
        return moved

    async def go_back(self) -> None:
        """Shows again the part that the walk began with. What has been read is kept."""
        began, now = self._start_page, await self._driver.look()
        if not began:
            return
        if now.root.node != began.root.node and now.url != began.url:
            await seek(self._driver, "navigate", url=began.url)
            return
        way_back, wanted = ListWalker(self._driver, self.table), _content(self._start)
        is_paged = paging.earlier_page(self._start) is not None
        async for part in way_back.parts():
            if not is_paged or _content(part) == wanted:
                break
        if (await self._driver.look()).scroll.y > began.scroll.y == 0:
            await seek(self._driver, "scroll", direction="up", to_end=True)

    async def _pager(self, find: Callable[[Table], Element | None]) -> Element | None:
        """A manual's "next" leads to another chapter, whose cards would pass for more of these."""
        control = find(self.table)
        is_a_pager = (
            not control or self.table.headed or paging.stays_in_the_list(control, (await self._driver.look()).url)
        )
        return control if is_a_pager else None

    def _may_go_on(self, pages: int) -> bool:
        if pages >= self._most_pages:
            self.short = f"the limit of {self._most_pages} pages was reached"
        elif self._driver.budget.seconds_left < _SECONDS_IN_HAND:
            self.short = "time ran out"
        return not self.short

    async def _to_top(self) -> None:
        """A list that draws only what is in sight has left rows above. Any other may stay where it is."""
        if not paging.has_undrawn_rows(self.table):
            return
        panel = paging.panel_of(self.table)
        if (panel.scroll if panel and panel.scroll else (await self._driver.look()).scroll).y:
            await self._take("scroll", target=panel, direction="up", to_end=True)

    async def _turn(self, control: Element) -> bool:
        before, grows = self.table, control is paging.load_more(self.table)
        outcome = await self._take("click", target=control)
        if self.table is before or _content(self.table) in self._seen:
            place = paging.page_number(before)
            if not outcome.ok or (place and place[0] < place[1]):
                self.short = outcome.problem or outcome.lines()[-1 if outcome.ok else 0]
            return False
        if not grows:
            await self._to_top()
        old, new = before.rows, self.table.rows
        kept = len(new) > len(old) and [row.cells for row in new[: len(old)]] == [row.cells for row in old]
        if grows or kept:
            known = len(old) if kept else paging.overlap(old, new, self._moved(before))
        else:
            known = paging.repeated(old, self.table)
        self.rows += new[known:]
        self.pages += 1
        self._turned = not (grows or kept)
        return True

    def _moved(self, before: Table) -> float:
        return _offset(self.table) - _offset(before)

    async def _scroll(self) -> bool:
        """Brings the last row to the top, so that whatever is drawn next overlaps what has been read."""
        page, panel, before = await self._driver.look(), paging.panel_of(self.table), self.table
        scroll, box = (panel.scroll, panel.box) if panel and panel.scroll else (page.scroll, page.viewport)
        if not before.rows or scroll.y >= scroll.max_y - 1 or not self._may_go_on(self.pages):
            return False
        last = before.rows[-1].element.box
        pixels = int(last.y - box.y - last.height)
        if pixels < last.height:  # the rows have ended, and what loads more may lie further down
            pixels = scroll.max_y
        await self._take("scroll", direction="down", pixels=pixels, target=panel)
        known = paging.overlap(before.rows, self.table.rows, self._moved(before))
        fresh = self.table.rows[known:]
        if fresh and not known:
            self.short = "" if self._only_ticked(before) else "the list changed while it was being scrolled"
            return False
        self.rows += fresh
        self.pages += bool(fresh)
        return bool(fresh) or self._moved(before) > 0

    def _only_ticked(self, before: Table) -> bool:
        """Whether the same rows are in the same places, though some cell reads differently."""
        was, now = before.rows[0].element.box.y, self.table.rows[0].element.box.y
        return abs(was - self._moved(before) - now) <= 2 and len(before.rows) == len(self.table.rows)

    async def _take(self, action: str, **params: Any) -> Outcome:
        self._start_page = self._start_page or await self._driver.look()
        outcome = await seek(self._driver, action, **params)
        page = await loaded(self._driver)
        found = same_table(self.table, page)
        if not found and outcome.ok and not empty_notice(page.root):
            self.short = f"the list was gone after it {outcome.summary}"
        self.table = found or self.table
        return outcome


def _content(table: Table) -> tuple[object, ...]:
    return paging.page_number(table), *(tuple(row.cells.values()) for row in table.rows)


def _offset(table: Table) -> float:
    """How far the list has been scrolled, by the page and by its panels."""
    panel = paging.panel_of(table)
    return panel.scroll.y - panel.box.y if panel and panel.scroll else -table.element.box.y
