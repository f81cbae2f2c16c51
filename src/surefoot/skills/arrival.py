"""Waits for a list to load before it is read, so that stale rows or a failed request are never taken for the result.

It first waits while the list is marked as busy, or a request or a timer may still bring rows. It then looks for a fault:
an error status, a login form, a failed request or an alert.

A gesture is a click, key press or other input since the last read, which may have asked for new rows. For an empty
list, requests and timers count from when the page opened, and failures from when it last had rows. For a list with
rows, they count only after an unanswered gesture, which is one that has not yet changed its rows.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.browser.settle import Moment, has_timers, settle
from surefoot.browser.traffic import Failure
from surefoot.core.errors import PageError
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import SITE_FRAME, Element, Snapshot
from surefoot.core.text import clip
from surefoot.extraction.choose import empty_notice, lists_of
from surefoot.extraction.rows import Table
from surefoot.perception.page_state import login_form
from surefoot.policy.hosts import is_same_site
from surefoot.policy.requests import without_tokens

Pick = Callable[[Snapshot], Table | None]
Pause = Callable[[float], Awaitable[object]]

_SECONDS_FOR_A_LIST = 20.0
_LONGEST_TIMER = 8.0
_LONGEST_TIMER_AFTER_A_SCROLL = 3.0
_LONGER_THAN_ANY_PAGE_IS_OPEN = 1e5
_POLL_SECONDS = 0.1
_NOT_LOADED = "the list did not load"
_OUT_OF_DATE = "the list was not brought up to date"
_SECONDS_TO_DRAW = 2.0
_MOST_ELEMENTS = 250_000


async def arrived(driver: BaseDriver, pick: Pick, pause: Pause) -> tuple[Snapshot, Table | None]:
    """Returns the page and its list once that reflects the latest gestures. Raises `PageError` if it cannot be trusted."""
    deadline = time.monotonic() + min(_SECONDS_FOR_A_LIST, driver.budget.seconds_left - 1)
    if (await driver.look()).truncated:  # raise the limit on a snapshot's elements, and take it again
        await asyncio.gather(*(each.call("walkUpTo", _MOST_ELEMENTS) for each in driver.window.tab.documents))
        await driver.look(fresh=True)
    window, last_wait, rechecked = driver.window, None, False
    while True:
        page, requests = await driver.look(), window.traffic.started
        arrival = _Arrival(driver, page, pick(page))
        awaited = "" if page.dialog else await arrival.awaited()
        if time.monotonic() > deadline:
            break
        if awaited:
            last_wait = Moment(window)
            await pause(_POLL_SECONDS)
        elif last_wait:  # what was awaited has come, and the page has yet to draw it
            await settle(last_wait, limit=_SECONDS_TO_DRAW, patience=_POLL_SECONDS)
            last_wait = None
        elif rechecked or (requests == window.traffic.started and not await driver.snapshotter.has_changed()):
            break
        else:  # it came while the page was being read
            rechecked = True
    if awaited:
        raise PageError(f"the list has not finished loading: {awaited}")
    if fault := await arrival.fault():
        raise PageError(fault)
    driver.history.unread.clear()
    return page, arrival.table


def is_the_sites_fault(problem: str) -> bool:
    """Returns True if the site failed to deliver a list, which no change to the program would fix."""
    return _NOT_LOADED in problem or _OUT_OF_DATE in problem


class _Arrival:
    """Judges from one snapshot whether a list is still loading or has failed to load."""

    def __init__(self, driver: BaseDriver, page: Snapshot, table: Table | None) -> None:
        self.table = table
        self._driver = driver
        self._page = page
        self._is_empty = not (table and table.rows)
        self._gestures = [each for each in driver.history.unread if each.before.root.node == page.root.node]

    def _unanswered_gesture(self) -> StepContext | None:
        """Returns the earliest of the recent gestures since which the list has not changed."""
        found, now = None, [row.cells for row in self.table.rows] if self.table else []
        for gesture in reversed(self._gestures):
            if now and all([row.cells for row in each.rows] != now for each in lists_of(gesture.before.root)):
                break
            found = gesture
        return found

    async def awaited(self) -> str:
        """Describes what may still change the list, or returns "". Rows are compared only if something is pending, for speed."""
        if busy := self._busy():
            return "it is marked as busy" + (f" ({clip(busy.text, 40)})" if busy.text else "")
        if self._is_empty:
            since = Moment(self._driver.window, at=time.monotonic() - _LONGER_THAN_ANY_PAGE_IS_OPEN)
        elif self._gestures:
            since = self._gestures[0].since
        else:
            return ""
        if urls := self._pending_requests(since):
            return f"{short_url(without_tokens(urls[0]))} has not answered"
        return "the page is still at work" if await self._has_pending_timer(since) else ""

    def _pending_requests(self, since: Moment) -> list[str]:
        traffic = self._driver.window.traffic
        if not (urls := traffic.unanswered_since(since.at)):
            return []
        if not self._is_empty:
            gesture = self._unanswered_gesture()
            return traffic.unanswered_since(gesture.since.at) if gesture else []
        # If the page says "No orders" and its requests have long been open, they are long polls, which never end.
        are_all_old = not traffic.unanswered_since(time.monotonic() - _LONGEST_TIMER)
        return [] if are_all_old and self._empty_notice() else urls

    async def _has_pending_timer(self, since: Moment) -> bool:
        """Returns whether a script's timer may yet draw rows, as that of a search box does after a pause in typing."""
        if any(each.outcome.writes and each.outcome.messages for each in self._gestures):
            return False  # the timer of a toast such as "Saved" only takes it away again
        has_scrolled = self._gestures and self._gestures[-1].action.name == "scroll"
        seconds = _LONGEST_TIMER_AFTER_A_SCROLL if has_scrolled else _LONGEST_TIMER
        if not await has_timers(since, seconds):
            return False
        if self._is_empty:
            return True
        gesture = self._unanswered_gesture()
        return gesture is not None and await has_timers(gesture.since, seconds)

    def _empty_notice(self) -> Element | None:
        """Returns the page's own words for an empty list, such as "No results"."""
        return empty_notice(self._page.modal or self._page.root)

    def _busy(self) -> Element | None:
        """Returns the busy indicator over the list. A "loading" class may be permanent, so it counts only if it is new."""
        if not self.table:
            return None
        body = self.table.rows[0].element if self.table.rows else self.table.element
        for each in (each for each in self._page.elements if each.has("busy")):
            covers = body.within(each) or (each.has("floating") and not each.box.gap(self.table.element.box))
            is_only_a_class = any(word in each.attributes.get("class", "") for word in ("load", "spinner"))
            is_new_and_wide = self._has_become_busy(each) and each.box.width > body.box.width / 2
            if covers and (is_new_and_wide or not is_only_a_class):
                return each
        return None

    def _has_become_busy(self, element: Element) -> bool:
        if not self._gestures:
            return False
        before = self._gestures[0].before.by_node.get(element.node)
        return not (before and before.has("busy"))

    async def fault(self) -> str:
        """Returns why the list cannot be trusted, or "" if it can."""
        page = self._page
        if page.truncated:
            return f"the page is too large to read to its end (over {_MOST_ELEMENTS:,} elements): narrow the list first"
        if self._is_empty and (page.http_status or 0) >= 400:
            return f"{_NOT_LOADED}: the page answered {page.http_status}"
        if self._is_empty and self._empty_notice() and login_form(page) and not self.table:
            return "the page asks for a login in place of the list"
        if why := await self._failed_request() or (self._is_empty and self._alert()):
            return f"{_NOT_LOADED if self._is_empty else _OUT_OF_DATE}: {why}"
        return ""

    async def _failed_request(self) -> str:
        """Describes a failed request that may explain the list. If a gesture emptied the list, earlier failures are ignored."""
        failures = list(filter(self._may_have_asked_for_rows, self._driver.window.traffic.failures.values()))
        if not failures:
            return ""
        if not self._is_empty:
            since = gesture.since.at if (gesture := self._unanswered_gesture()) else float("inf")
        else:
            had_rows = (each for each in self._gestures[::-1] if self._had_rows(each.before))
            since = next((each.since.at for each in had_rows), 0.0)
        write_urls = {write.url for each in self._gestures for write in each.outcome.writes}
        for each in failures[::-1]:
            if each.at >= since and each.url not in write_urls and not await self._was_unneeded(each):
                return f"{each.method} {short_url(without_tokens(each.url))} {each.why}"
        return ""

    def _may_have_asked_for_rows(self, failure: Failure) -> bool:
        """A request to another site is taken for tracking if it was aborted, or was a POST that got no answer at all."""
        if is_same_site(failure.url, self._page.url):
            return True
        return "ABORTED" not in failure.why and (failure.method == "GET" or "answered" in failure.why)

    async def _was_unneeded(self, failure: Failure) -> bool:
        """Returns True if the page says that the list is empty, and has shown that it did not need this response."""
        if failure.method == "GET" or not (self._is_empty and self._empty_notice()):
            return False
        # A report, such as a POST of statistics, is a request whose answer the page's script does not need.
        asked = (each.call("wasAReport", failure.url) for each in self._driver.window.tab.documents)
        return True in await asyncio.gather(*asked, return_exceptions=True)

    def _had_rows(self, page: Snapshot) -> bool:
        columns = self.table and self.table.columns
        lists = (each for each in lists_of(page.root) if each.rows and not each.element.closest(*SITE_FRAME))
        return any(not columns or set(columns) & set(each.columns) for each in lists)

    def _alert(self) -> str:
        """Describes an error or alert beside an empty list, unless its markup or wording shows that it is harmless."""
        notice, scope = self._empty_notice(), self._page.modal or self._page.root
        for text in (each for each in scope.walk() if each.role == "text" and not each.closest(*SITE_FRAME)):
            alert = text.closest("alert")
            is_harmless = (
                text is notice
                or text.has("success")
                or lexicon("page")["success"].occurs_in(text.name)
                or "info" in (alert or text).attributes.get("class", "")
            )
            replaces_the_rows = self.table is not None and text.within(self.table.element) and text.closest("cell")
            is_bad = text.has("error") or (replaces_the_rows and lexicon("page")["refusal"].occurs_in(text.name))
            if len(text.name) > 3 and (is_bad or (alert and not is_harmless)):
                return f'the page says "{clip(text.name, 120)}"'
        return ""
