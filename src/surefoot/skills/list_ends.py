"""Decides whether a list really ends where its pager, the controls that turn its pages, offers nothing more.

A part of a list must never be taken for the whole. So the end is doubted if the list states a larger total, shows later
page numbers, or has a control nearby that nothing explains, such as "Weiter" on a site whose language is not known.
"""

from __future__ import annotations

from dataclasses import dataclass

from surefoot.core.snapshot import Element
from surefoot.extraction import doubts, paging
from surefoot.extraction.captions import span, stated_total
from surefoot.extraction.rows import Table
from surefoot.perception.refs import REF
from surefoot.policy.paging import Pager

WHAT_TO_PASS = 'Name the control that brings the rest with next="…" or more="…", or pass all_pages=False'


@dataclass(frozen=True, kw_only=True)
class ListEnd:
    last_page: Table
    page_size: int
    rows_read: int
    pages_read: int
    pager: Pager
    has_turned: bool
    """It is true if a page has replaced another, and false if the list has only grown or has not moved."""
    dead_end: Element | None
    """Pressing this control brought no new rows."""
    ruled_out: set[str]
    """Controls with these names have been pressed, or stood by while another proved to be the pager."""

    def sign_of_more(self) -> str:
        """Returns a message if there may be more rows, and otherwise ""."""
        total, stated = stated_total(self.last_page), span(self.last_page)
        if stated and stated.last == total == self.rows_read:
            return ""  # as in "51 to 57 of 57", beside which any other number is a choice of page size
        signs = [sign] if (sign := self._sign_in_numbers(total)) else []
        if controls := self._unexplained_controls():
            signs.append(f"it offers {' and '.join(map(paging.quoted_name, controls[:3]))}")
        return f"the list may go on: {', and '.join(signs)}. {WHAT_TO_PASS}" if signs else ""

    def _sign_in_numbers(self, total: int | None) -> str:
        if total and total > self.rows_read:
            return f"it says that it has {total:,} rows"
        if later := paging.sign_of_later(self.last_page, self.pages_read, self.dead_end):
            return later
        return doubts.doubtful_count(self.last_page) if self.pages_read == 1 else ""

    def _unexplained_controls(self) -> list[Element]:
        table = self.last_page
        if not self.has_turned:
            return [each for each in doubts.doubtful_controls(table) if each.name not in self.ruled_out]
        is_plainly_the_last = len(table.rows) < self.page_size or self.dead_end or stated_total(table)
        if is_plainly_the_last:
            return []
        # A ref, such as @e12, names an element of one page. The pager may still be here under another ref.
        may_have_lost_the_pager = REF.fullmatch(self.pager.next or "") and not self.pager.has_icons
        return doubts.doubtful_controls(table) if may_have_lost_the_pager else doubts.past_the_last_page(table)
