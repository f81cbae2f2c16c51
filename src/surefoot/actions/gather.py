"""Reading a list to its end, by child steps: turning pages, asking for more and scrolling. None of them may write."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from surefoot.actions.context import StepContext
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome, Write
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import paging
from surefoot.extraction.choose import same_table
from surefoot.extraction.rows import Row, Table
from surefoot.perception.page_state import is_loading
from surefoot.policy.requests import Request

if TYPE_CHECKING:
    from surefoot.actions.driver import Driver

MOST_PAGES = 200
_SECONDS_IN_HAND = 3.0
_WAITS_FOR_LOADING = 3


class _NoWrites(Guard):
    async def check_request(self, request: Request, write: Write | None) -> None:
        if write:
            raise Refused("blocked", f"reading must change nothing, and this would send {write.method} {write.url}")


def read_only(driver: Driver) -> AbstractContextManager[None]:
    """Stops every write, however harmless its control looked."""
    return driver.guarded_by(_NoWrites())


async def loaded(ctx: StepContext) -> Snapshot:
    """The page, once it no longer says that it is loading."""
    for _ in range(_WAITS_FOR_LOADING):
        if not is_loading(await ctx.driver.look()):
            break
        await ctx.do("wait", seconds=2)
    return await ctx.driver.look()


@dataclass
class Gathering:
    ctx: StepContext
    table: Table
    """The part that is on the page now."""
    most_pages: int = MOST_PAGES
    enough: Callable[[Table], bool] = lambda part: False
    """Whether a part holds what is sought, so that the rest need not be read."""
    rows: list[Row] = field(default_factory=list)
    pages: int = 1
    short: str = ""
    """Why it stopped before the end, if it did."""

    _turned: bool = False

    async def run(self) -> Table:
        """The whole list as one table."""
        with read_only(self.ctx.driver):
            await self._rewind()
            first, self.rows = self.table, list(self.table.rows)
            seen = {self._content()}
            while not self.enough(self.table) and await self._go_on(seen):
                seen.add(self._content())
        total = paging.stated_total(self.table)
        if not self.short and total and total > len(self.rows) and not self.enough(self.table):
            self.short = f"the list says that it has {total:,} rows"
        columns = list(dict.fromkeys([*first.columns, *(name for row in self.rows for name in row.cells)]))
        return replace(first, columns=columns, rows=self.rows)

    def _content(self) -> tuple[object, ...]:
        return paging.page_number(self.table), *(tuple(row.cells.values()) for row in self.table.rows)

    def _may_go_on(self, pages: int) -> bool:
        if pages >= self.most_pages:
            self.short = f"the limit of {self.most_pages} pages was reached"
        elif self.ctx.driver.budget.seconds_left < _SECONDS_IN_HAND:
            self.short = "time ran out"
        return not self.short

    async def _rewind(self) -> None:
        seen: set[object] = set()
        while self._content() not in seen and (control := paging.earlier_page(self.table)):
            seen.add(self._content())
            if not self._may_go_on(len(seen) - 1):
                return
            await self._take("click", target=control)
        await self._to_top()

    async def _to_top(self) -> None:
        panel = paging.panel_of(self.table)
        if panel and panel.scroll and panel.scroll.y:
            await self._take("scroll", target=panel, direction="up", to_end=True)

    async def _go_on(self, seen: set[tuple[object, ...]]) -> bool:
        if self.short:
            return False
        control = paging.load_more(self.table) or paging.next_page(self.table)
        if (paging.panel_of(self.table) or not (control or self._turned)) and await self._scroll():
            return True
        control = paging.load_more(self.table) or paging.next_page(self.table)
        if self.short or not control or not self._may_go_on(self.pages):
            return False
        return await self._turn(control, seen)

    async def _turn(self, control: Element, seen: set[tuple[object, ...]]) -> bool:
        before, grows = self.table, control is paging.load_more(self.table)
        outcome = await self._take("click", target=control)
        if self.table is before or self._content() in seen:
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
        page, panel, before = await self.ctx.driver.look(), paging.panel_of(self.table), self.table
        scroll, box = (panel.scroll, panel.box) if panel and panel.scroll else (page.scroll, page.viewport)
        if not before.rows or scroll.y >= scroll.max_y - 1 or not self._may_go_on(self.pages):
            return False
        last = before.rows[-1].element.box
        pixels = int(last.y - box.y - last.height)
        if pixels < last.height:  # the rows have ended, and what loads more may lie further down
            pixels = scroll.max_y
        await self._take("scroll", direction="down", pixels=pixels, **({"target": panel} if panel else {}))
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

    async def _take(self, action: str, **params: object) -> Outcome:
        outcome = await self.ctx.do(action, **params)
        page = await loaded(self.ctx)
        found = same_table(self.table, page)
        if not found and outcome.ok and not lexicon("page")["empty"].occurs_in(page.root.text):
            self.short = f"the list was gone after it {outcome.summary}"
        self.table = found or self.table
        return outcome


def _offset(table: Table) -> float:
    """How far the list has been scrolled, by the page and by its panels."""
    panel = paging.panel_of(table)
    return panel.scroll.y - panel.box.y if panel and panel.scroll else -table.element.box.y
