"""Implements `--follow` and `page.follow`: reads a list, opens each row's own page, and joins the two into one table.

A row's opener is the link that leads to its page. Pages load in a few side tabs, and a row with no address is clicked in
the list's own tab. `follow_pages` reads their fields. Progress is saved, so the same call retries only what is missing.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

from surefoot.actions.context import BaseDriver
from surefoot.actions.driver import Driver
from surefoot.api.follow_pages import Field, PageReader, TooBusy, Values
from surefoot.browser.side_tab import side_window
from surefoot.browser.window import Window
from surefoot.core.budget import Budget
from surefoot.core.errors import PageError, Refused, UsageError
from surefoot.core.settings import settings
from surefoot.core.snapshot import Element
from surefoot.core.text import clip, spaced
from surefoot.extraction.cards import URL
from surefoot.extraction.label_matching import best_label, listed
from surefoot.extraction.links import controls_of, own_links, plain_text
from surefoot.extraction.paging import quoted_name
from surefoot.extraction.rows import Row
from surefoot.extraction.schema import Shape, json_schema
from surefoot.extraction.state import all_with_state
from surefoot.perception.snapshotter import Snapshotter
from surefoot.policy.hosts import host_of
from surefoot.policy.paging import Pager
from surefoot.skills.lists import RowData, as_data, list_on_page
from surefoot.skills.looking import seek
from surefoot.skills.row_targets import record_on_page
from surefoot.skills.walker import MOST_PAGES, ListWalker, hit_max_pages
from surefoot.store.data_files import check_destination, write_data

_TABS = 4
_SECONDS_TO_RESUME = 24 * 3600
_FIELDS_OF = re.compile(
    r"(?:the )?(.+?) (?:of|for|from) (?:each|every|all)\b(.*)|(.*?)(?::| with (?:their |its )?)(.+)", re.I
)


@dataclass(frozen=True)
class Followed:
    rows: list[dict[str, Any]]
    failures: dict[str, str]
    """It maps each page that could not be read to the reason. That page's fields are blank."""
    summary: str
    problem: str
    remarks: list[str]

    @property
    def ok(self) -> bool:
        return not self.problem

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"ok": self.ok}


async def follow(
    driver: BaseDriver,
    what: str = "",
    schema: Any = None,
    *,
    out: Path | None = None,
    max_pages: int | None = None,
    link: str | None = None,
    next: str | None = None,
    more: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Followed:
    shape = _row_shape(schema)
    if out:
        check_destination(out)
    driver = _driver_like(driver, driver.window, driver.snapshotter, Budget(max_cost=driver.budget.max_cost))
    which, fields = _asked_for(what, shape)
    read, short = await _list_rows(driver, which, max_pages, Pager(next, more))
    list_url = driver.window.tab.url
    openers = _openers(read, list_url, link)
    rows = [
        RowData(cells=as_data(row, cells)["cells"], url=opener.attributes.get("href", "") if opener else "")
        for row, cells, opener in zip(read, all_with_state(read), openers, strict=True)
    ]
    for each in fields:
        each.in_the_list = best_label(spaced(each.name), [*(rows[0]["cells"] if rows else ()), URL], which)
    reader = PageReader([each for each in fields if each.in_the_list != URL])
    addresses = [_address(row, list_url) for row in rows]
    progress = _Progress([list_url, what, link, [each.name for each in fields]])
    rows_by_address = dict(zip(addresses, zip(rows, openers, strict=True), strict=True))
    crawl = _Crawl(driver, reader, progress, rows_by_address, on_progress or (lambda done, total: None))
    read_earlier = len(progress.read)
    await crawl.run()

    remarks = _remarks(reader, progress.read)
    if read_earlier:
        remarks.append(
            f"{read_earlier:,} pages were not read again: their values come from an earlier, unfinished call"
        )
    pages = [progress.read.get(each, {}) for each in addresses]
    records = _named_fields(rows, pages, fields) if fields else _all_facts(rows, pages, remarks)
    data = shape.fit_loosely(records, remarks) if shape else records
    if out:
        write_data(data, out)
    if not crawl.failures:
        progress.forget()
    first = "".join(f"; {url}: {why}" for url, why in [*crawl.failures.items()][:1])
    failed = f"{len(crawl.failures):,} pages could not be read, and the same command tries them again{first}"
    summary = f"read {len(rows):,} rows and {len(progress.read):,} pages" + (f" into {out}" if out else "")
    return Followed(data, crawl.failures, summary, failed if crawl.failures else short, remarks)


def _driver_like(driver: BaseDriver, window: Window, snapshotter: Snapshotter, budget: Budget) -> Driver:
    """Returns a driver with the same rules and models. The list's length bounds the work, so no step limit is needed."""
    return Driver(window, snapshotter, rules=driver.rules, fallbacks=driver.fallbacks, budget=budget)


async def _list_rows(driver: BaseDriver, which: str, max_pages: int | None, pager: Pager) -> tuple[list[Row], str]:
    """Returns the rows, and a message if `max_pages` cut the list short. Any other incomplete list raises."""
    try:
        table = await list_on_page(driver, which)
    except Refused as refusal:
        raise PageError(str(refusal)) from None
    if not table:
        return [], ""
    walker = ListWalker(driver, table, max_pages or MOST_PAGES, pager)
    rows = (await walker.whole()).rows
    if walker.problem and not (max_pages and hit_max_pages(walker.problem)):
        raise PageError(walker.problem)
    return rows, walker.problem


def _openers(rows: list[Row], list_url: str, name: str | None) -> list[Element | None]:
    """Returns each row's own link. Raises before any request if the rows have controls, and none is known to be one."""
    openers = own_links(rows, list_url, name)
    offered = dict.fromkeys(quoted_name(each) for row in rows[:3] for each in controls_of(row))
    can_click_the_row = not name and bool(rows) and (rows[0].element.interactive or not offered)
    if rows and not any(openers) and not can_click_the_row:
        raise PageError(
            f"no link is known to lead to a row's own page, and any other may change the row. "
            f"The rows have {', '.join([*offered][:6]) or 'no links'}: name it, or its column, with --link"
        )
    return openers


def _row_shape(schema: Any) -> Shape | None:
    if schema is None:
        return None
    shape = Shape(json_schema(schema))
    shape = shape.item if shape.is_list else shape
    if not shape.properties:
        raise UsageError("the schema must name the fields of a row, as the properties of an object")
    return shape


def _asked_for(what: str, shape: Shape | None) -> tuple[str, list[Field]]:
    """Returns the words for the list, and the fields, from "teas: origin, price" or "origin and price of each tea"."""
    if shape:
        return what, [Field(name, each.description) for name, each in shape.properties.items()]
    if not (found := _FIELDS_OF.fullmatch(what.strip())):
        return what, []
    return found[2] or found[3] or "", [Field(each) for each in listed(found[1] or found[4])]


def _address(row: RowData, list_url: str) -> str:
    """Returns the key of a row's page: its address without an anchor, or the row's cells if it has no address."""
    page, fragment = urldefrag(row["url"])
    is_a_route = fragment.startswith(("/", "!")) or page == urldefrag(list_url).url  # as in /app#/orders/7
    if not page.startswith("http") or (is_a_route and not fragment):
        return json.dumps(row["cells"])
    return row["url"] if is_a_route else page


class _Progress:
    """Keeps the values of the pages read so far in a file, which outlives an interruption."""

    def __init__(self, job: list[Any]) -> None:
        self._path = settings().folder("follow") / f"{hashlib.sha256(json.dumps(job).encode()).hexdigest()[:20]}.jsonl"
        self.read: dict[str, Values] = {}
        for each in self._path.parent.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - each.stat().st_mtime > _SECONDS_TO_RESUME:
                    each.unlink()
        for line in self._path.read_text().splitlines() if self._path.exists() else ():
            with suppress(ValueError):  # the line that was being written
                self.read |= json.loads(line)

    def add(self, address: str, values: Values) -> None:
        self.read[address] = values
        with self._path.open("a") as file:
            file.write(f"\n{json.dumps({address: values})}")

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)


class _Crawl:
    def __init__(
        self,
        driver: BaseDriver,
        reader: PageReader,
        progress: _Progress,
        rows: dict[str, tuple[RowData, Element | None]],
        report: Callable[[int, int], None],
    ) -> None:
        self.failures: dict[str, str] = {}
        self._driver, self._reader, self._progress, self._report = driver, reader, progress, report
        self._rows = rows
        progress.read = {address: values for address, values in progress.read.items() if address in self._rows}
        self._pending = [each for each in self._rows if each not in progress.read]
        self._warmed_up = asyncio.Event()

    async def run(self) -> None:
        self._report(len(self._progress.read), len(self._rows))
        for address in list(self._pending):
            if not address.startswith("http"):
                await self._attempt(address, self._by_clicking(*self._rows[address]))
            elif not self._may_visit(address):
                self.failures[address] = f"it is not on the list's site; give --allow {host_of(address)} too"
            else:
                continue
            self._pending.remove(address)
        tabs = [asyncio.create_task(self._work(first=not n)) for n in range(min(_TABS, len(self._pending)))]
        try:
            await asyncio.gather(*tabs)
        finally:
            for each in tabs:
                each.cancel()
            await asyncio.gather(*tabs, return_exceptions=True)

    def _may_visit(self, address: str) -> bool:
        """Returns whether the address is on the list's site. With an allow list, the gate decides instead."""
        home, host = host_of(self._driver.window.tab.url), host_of(address)
        return bool(self._driver.rules.scope.allow or (home and host and host.family == home.family))

    async def _work(self, first: bool) -> None:
        """Reads pages in one side tab. The first tab starts alone, so that the others need not each ask a model."""
        if not first:
            await self._warmed_up.wait()
        if not self._pending:
            return
        async with side_window(self._driver.window) as window:
            driver = _driver_like(self._driver, window, Snapshotter(window), self._driver.budget)
            driver.describes_new_pages = False
            while self._pending:
                await self._attempt(address := self._pending.pop(0), self._reader.read(driver, address))
                if self._reader.rendered >= 2:
                    self._warmed_up.set()
        self._warmed_up.set()

    async def _attempt(self, address: str, reading: Awaitable[Values]) -> None:
        try:
            self._progress.add(address, await reading)
        except PageError as error:
            self.failures[address] = str(error)
        except TooBusy as busy:
            self.failures |= dict.fromkeys([address, *self._pending], str(busy))
            self._pending.clear()
        self._report(len(self._progress.read) + len(self.failures), len(self._rows))

    async def _by_clicking(self, row: RowData, opener: Element | None) -> Values:
        """Opens a row that has no address by clicking it in the list's own tab, and then goes back."""
        driver, before = self._driver, (await self._driver.look()).url
        try:
            found = (await record_on_page(driver, row["cells"])).row
        except Refused as refusal:
            raise PageError(str(refusal)) from None
        same = (each for each in controls_of(found) if opener and each.name == opener.name)
        target = next((each for each in same if each is not found.element), None) or plain_text(found)
        if not (target := target or (found.element if opener and not found.element.children else None)):
            raise PageError("the row has no link of its own")
        outcome = await seek(driver, "click", target=target)
        if not outcome.ok or outcome.no_effect:
            raise PageError(
                outcome.problem or (outcome.summary if outcome.refusal else "clicking the row opened nothing")
            )
        values = await self._reader.read_shown(driver)
        if outcome.url != before:
            await driver.step("back", {}, counted=False)
        return values


def _named_fields(rows: list[RowData], pages: list[Values], fields: list[Field]) -> list[Values]:
    """Returns the fields of each row. A column comes from the pages or from the list, and never partly from each."""
    from_the_list = {each.name: each.in_the_list for each in fields if not any(each.name in page for page in pages)}

    def value(name: str, row: RowData, page: Values) -> str:
        return page.get(name) or (row["cells"] | {URL: row["url"]}).get(from_the_list.get(name) or "", "")

    return [{each.name: value(each.name, row, page) for each in fields} for row, page in zip(rows, pages, strict=True)]


def _all_facts(rows: list[RowData], pages: list[Values], remarks: list[str]) -> list[Values]:
    """Returns each row with all its page's facts.

    A label that only one page of many has is that page's text, and no column. A fact that only repeats the list's column
    is left out, and one that differs from it is kept as "Price 2".
    """
    counts = Counter(label for page in pages for label in page)
    labels = [label for label, count in counts.items() if count > 1 or len(pages) < 10]
    if rare := [label for label in counts if label not in labels]:
        remarks.append(f"left out what only one page has (name it to get it): {clip(', '.join(rare), 200)}")
    cells = [row["cells"] for row in rows]
    names = {label: f"{label} 2" if cells and label in cells[0] else label for label in labels}
    repeated = {
        label
        for label in labels
        if all(one.get(label) == page.get(label, one.get(label)) for one, page in zip(cells, pages, strict=True))
    }
    return [
        row["cells"]
        | {name: page.get(label, "") for label, name in names.items() if label not in repeated}
        | {URL: row["url"]}
        for row, page in zip(rows, pages, strict=True)
    ]


def _remarks(reader: PageReader, read: dict[str, Values]) -> list[str]:
    nowhere = [
        each.name
        for each in reader.fields
        if not (each.in_the_list or any(each.name in page for page in read.values()))
    ]
    remarks = [f'no page has "{each}"; they have {", ".join([*reader.labels][:12])}' for each in nowhere if read]
    for each in reader.fields:
        if 0 < (blank := sum(each.name not in page for page in read.values())) < len(read):
            remarks.append(f'"{each.name}" is blank for {blank:,} pages, which have none or several')
    if reader.asked_a_model:
        remarks.append(f"a model read {reader.asked_a_model} pages")
    if reader.was_busy:
        remarks.append("the site said that it was busy, so Surefoot waited and then sent one request at a time")
    return remarks
