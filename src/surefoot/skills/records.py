"""Defines `find_record`, which brings one row of a list onto the page by paging, scrolling or using the site's search.

The record is given as a key: a cell's text, such as "INV-1042", or the cells of a row that `rows()` returned earlier.
It is sought on this page, then on the next few, then with the search box, and last through the whole list.

A match is certain, and ends the search, if the key is the row's own name or code, or a row from `rows()`. Any other,
such as "Leeds", may recur, so it is only a candidate until the list, or a search's results, has been read to its end.
Only then, too, is a row reported as `absent`. A `ListWalker` turns the pages, and its `short` says why it stopped
before the end, if it did.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import PageError, Refused
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import mentions
from surefoot.extraction import paging
from surefoot.extraction.captions import stated_total
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import empty_notice, lists_of, same_table
from surefoot.extraction.records import Found, Key, distinguishing, is_its_own, matches, nearest, own_rows
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.state import all_with_state
from surefoot.perception.page_state import login_form, search_boxes
from surefoot.skills.list_search import search, search_box, undo_search
from surefoot.skills.lists import RowData, as_data, rows
from surefoot.skills.looking import current_list, loaded, seek
from surefoot.skills.walker import ListWalker

Record = str | dict[str, str]

_PAGES_BEFORE_SEARCHING = 5
_CODE = re.compile(r"\S+@\S+|[#A-Za-z][\w-]*\d|\d{4,}")  # ada@example.com, INV-1042 or 20417
_LEAST_SHARE_OF_COLUMNS = 0.6


@dataclass(frozen=True)
class RecordQuery:
    """Describes the record that was asked for, with what is known of it from an earlier `rows` call."""

    key: Key
    stable_key: Key
    """For a row that `rows` gave, these cells still identify it when the others have changed."""
    list_url: str = ""
    read_by: Step | None = None
    """This `rows` call gave the row, on the page at `list_url`. Both are empty for any other record."""

    @classmethod
    def of(cls, driver: BaseDriver, record: Record) -> RecordQuery:
        key = Key.of(record)
        if not (key.texts or key.url):
            raise Refused("invalid", "row: give the text of a cell, or a row's cells")
        cells = {} if isinstance(record, str) else {name: text for name, text in record.items() if name != URL}
        for step in _latest_first(driver, rows.__name__) if cells else ():
            read = step.outcome.data if isinstance(step.outcome.data, list) else []
            listed = [each["cells"] for each in read if isinstance(each, Mapping) and "cells" in each]
            if cells in listed:
                link = key.url or (read[listed.index(cells)]["url"] if listed.count(cells) == 1 else "")
                # Only the whole list can show that a few cells are enough to tell this row from all others.
                saw_every_row = step.params.get("all_pages", True) and not step.params.get("search")
                stable = distinguishing(cells, listed) if saw_every_row else cells
                key, stable_key = Key.of(cells | {URL: link}), Key.of(stable | {URL: link})
                return cls(key, stable_key, list_url=step.started_on, read_by=step)
        return cls(key, stable_key=key)

    def is_away_from_its_list(self, page: Snapshot) -> bool:
        return bool(self.list_url) and self.list_url != page.url

    def matches_on(self, page: Snapshot) -> list[Found]:
        found = matches(self.key, page) or matches(self.stable_key, page)
        if self.is_away_from_its_list(page):  # a page about the record names it too, and so may its other lists
            found = [each for each in found if each.table and self.may_be_in(each.table)]
        return own_rows(self.key, found)

    def may_be_in(self, table: Table) -> bool:
        """Returns whether the table has most of the key's columns. Blanks and ticks may have no column, and do not count."""
        names = {name for name, text in self.key.values if name and text not in ("", "true", "false")}
        return len(names.intersection(table.columns)) >= _LEAST_SHARE_OF_COLUMNS * len(names)

    def is_certain(self, found: Found, page: Snapshot) -> bool:
        """Returns whether this is the row, because no unread row could fit as well."""
        if not found.table:  # a lone card, say, while the main list may hold the real row on another page
            return not any(map(paging.has_more_rows, lists_of(page.modal or page.root)[:1]))
        return self.identifies(found) or not paging.has_more_rows(found.table)

    def identifies(self, found: Found) -> bool:
        """Returns whether the key is the row's own name or code, or a whole row from `rows`."""
        is_a_code = any(map(_CODE.fullmatch, self.key.texts))
        return is_its_own(self.key, found) or is_a_code or bool(self.list_url or self.key.url)

    def __str__(self) -> str:
        return str(self.stable_key)


@skill(effect="sets")
async def find_record(ctx: StepContext, record: Record) -> RowData:
    """Bring a row onto the page by paging, scrolling or the list's search. Give a whole cell's text, or cells."""
    query = RecordQuery.of(ctx.driver, record)
    found = only(query, await _Finder(ctx.driver, query).find())
    ctx.outcome.summary, ctx.outcome.value = f"found row {found}", str(found)
    return as_data(found.row)


def only(query: RecordQuery, found: list[Found]) -> Found:
    if len(found) > 1:
        raise Refused("ambiguous", f"{query} fits {len(found)} rows: {', '.join(map(str, found[:3]))}; give more cells")
    return found[0]


def _latest_first(driver: BaseDriver, action: str) -> Iterator[Step]:
    return (each for each in reversed([*driver.history.steps, *driver.steps]) if each.action == action)


class _Finder:
    def __init__(self, driver: BaseDriver, query: RecordQuery) -> None:
        self._driver = driver
        self._query = query
        self._candidates: dict[tuple[str, ...], Found] = {}
        """These rows fit, but count only if the rest of the list has no other that does."""

    async def find(self) -> list[Found]:
        if found := await self._certain_matches():
            return found
        page = await self._driver.look()
        if self._query.is_away_from_its_list(page) and not self._list_on(page):
            await seek(self._driver, "navigate", url=self._query.list_url)
        else:
            await undo_search(self._driver)
        if found := await self._certain_matches():
            return found
        table = self._list_on(await self._driver.look())
        return await (self._look_through(table) if table else self._with_no_list())

    async def _certain_matches(self) -> list[Found]:
        page = await loaded(self._driver)
        found = self._query.matches_on(page)
        self._candidates |= {each.identity: each for each in found}
        return [each for each in found if self._query.is_certain(each, page)]

    def _list_on(self, page: Snapshot) -> Table | None:
        """Returns the list that has the given columns, or else the main one, preferring one that has more pages."""
        tables = lists_of(page.modal or page.root)
        fitting = list(filter(self._query.may_be_in, tables))
        tables = fitting if fitting or self._query.list_url else tables
        return next(filter(paging.has_more_rows, tables[:3]), next(iter(tables), None))

    async def _look_through(self, table: Table) -> list[Found]:
        """Tries the next few pages, since a program's loop works down a list, then the search box, then every page."""
        from_the_top = not (paging.earlier_page(table) or paging.has_undrawn_rows(table))
        nearby = walker = ListWalker(self._driver, table, most_pages=self._pages_before_searching(table))
        if found := await self._walk(nearby, rewind=from_the_top):
            return found
        if nearby.short and (found := await self._by_search()):
            return found
        if nearby.short or not from_the_top:
            walker = ListWalker(self._driver, same_table(table, await self._driver.look()) or table)
            if found := await self._walk(walker):
                return found
        if self._candidates and not walker.short:
            candidates = list(self._candidates.values())
            in_a_list = [each for each in candidates if each.table]
            return await self._back_to(only(self._query, in_a_list or candidates), walker.table)
        nearby.table = walker.table  # it is the first walker that knows where the search began
        await nearby.go_back()
        raise self._missing(await self._driver.look(), walker.rows, walker.short)

    def _pages_before_searching(self, table: Table) -> int:
        """A list that states a large total is searched at once, or after one more page if the row came from `rows`."""
        if (stated_total(table) or 0) <= _PAGES_BEFORE_SEARCHING * len(table.rows):
            return _PAGES_BEFORE_SEARCHING
        return 2 if self._query.list_url else 1

    async def _walk(self, walker: ListWalker, rewind: bool = True) -> list[Found]:
        async for _ in walker.parts(rewind):
            if found := await self._certain_matches():
                return found
        return []

    async def _back_to(self, wanted: Found, table: Table) -> list[Found]:
        async def shown() -> list[Found]:
            return [
                each for each in self._query.matches_on(await self._driver.look()) if each.identity == wanted.identity
            ]

        if found := await shown():
            return found
        async for _ in ListWalker(self._driver, table).parts():
            if found := await shown():
                return found
        raise Refused("stale", f"the row {wanted} left the list while that was being read")

    async def _with_no_list(self) -> list[Found]:
        """Tries the site's search, but only if the page has no other field, since a search would abandon a form."""
        page, _ = await current_list(self._driver)
        if all(each in search_boxes(page) for each in page.fields) and (found := await self._by_search()):
            return found
        raise self._missing(page, [], "" if empty_notice(page.root) else "there is no list")

    async def _by_search(self) -> list[Found]:
        """Tries the list's search box. The caller's own search is left alone, and one that finds nothing is undone."""
        before = await self._driver.look()
        box, texts = search_box(before), self._query.stable_key.texts
        if not box or box.value or not texts:
            return []
        if await self._search(texts[0]) and (found := await self._among_the_results()):
            return found
        if (await self._driver.look()).root.node == before.root.node:
            await self._search("")
        if (await self._driver.look()).url != before.url:
            await seek(self._driver, "navigate", url=before.url)
        return []

    async def _among_the_results(self) -> list[Found]:
        """Returns a certain match from the first two pages of results, or a lone candidate if there is only one page."""
        table = self._list_on(page := await self._driver.look())
        if found := await self._certain_matches():
            return found
        if table and (found := await self._walk(ListWalker(self._driver, table, most_pages=2), rewind=False)):
            return found
        is_alone = len(self._candidates) == 1 and not (table and paging.has_more_rows(table))
        return self._query.matches_on(page) if is_alone else []

    async def _search(self, text: str) -> bool:
        with contextlib.suppress(PageError):
            await search(self._driver, text, self._list_on, self._list_on(await self._driver.look()))
            return True
        return False

    def _missing(self, page: Snapshot, read: list[Row], short: str) -> Refused:
        """Returns the error. It is `absent` only if the list was read to its end and holds nothing like the record."""
        key, box = self._query.stable_key, search_box(page)
        if box and box.value:
            short = short or f'the list is narrowed by the search "{box.value}"'
        if (page.http_status or 0) >= 400 or login_form(page):
            short = "this is not the list's page"
        doubts = [short] if short else []
        columns = [name for name, _ in key.values if name]
        if not columns and any(all(mentions(row.element.text, text) for text in key.texts) for row in read):
            doubts.append("give the whole of a cell")  # "Ada" was asked for, and a cell says "Ada Lovelace"
        if read and (unknown := [name for name in columns if name not in all_with_state(read)[0]]):
            doubts.append(f'there is no column "{unknown[0]}", only {", ".join(read[0].cells)}')
        said = [f"no row is {key}" + (f" among {len(read):,}" if read else ""), *doubts]
        if alike := nearest(key, read):
            said.append(f"the nearest: {', '.join(alike)}")
        return Refused("not_found" if doubts else "absent", "; ".join(said))
