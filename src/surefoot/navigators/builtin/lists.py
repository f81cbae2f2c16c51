"""Going through a list for a record: by its search, its pages or its scrolling. All of it is bounded, and none writes."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import words
from surefoot.extraction import paging
from surefoot.extraction.choose import tables_of
from surefoot.grounding.results import main_records
from surefoot.navigators.builtin.explore import has_table, is_in_the_frame
from surefoot.navigators.builtin.pilot import Pilot
from surefoot.navigators.builtin.records import Description, best_records, is_page_of, is_titled
from surefoot.perception.context import form_of
from surefoot.perception.page_state import search_boxes

_MOST_PAGES = 30
_MOST_PAGES_ON_A_GUESS = 4
_MOST_SEARCHES = 3


def next_page_link(page: Snapshot) -> Element | None:
    """The control that brings more of the page's main list."""
    return next((paging.next_page(each) or paging.load_more(each) for each in tables_of(page.modal or page.root)), None)


async def further_records(pilot: Pilot, most: int = _MOST_PAGES) -> AsyncIterator[None]:
    """Goes down a list that loads as it scrolls, and through its pages, pausing whenever there is more to see."""
    for _ in range(most):
        page = pilot.now.page
        records = main_records(page)
        if not records:
            return
        seen = {each.text for each in records}
        if link := next_page_link(page):
            if pilot.entered or not (await pilot.peek("click", target=link)).ok:
                return
        elif not await _scroll_on(pilot, records):
            return
        if not {each.text for each in main_records(pilot.now.page)} - seen:
            return
        yield


async def _scroll_on(pilot: Pilot, records: list[Element]) -> bool:
    """A virtual list holds only the rows near the view, so it is scrolled no further than to the last of those."""
    page, last = pilot.now.page, records[-1]
    panel = next((each for each in last.ancestors() if each.scroll and each.scroll.max_y), None)
    scroll, box = (panel.scroll, panel.box) if panel and panel.scroll else (page.scroll, page.viewport)
    if scroll.y >= scroll.max_y - 1:
        return False
    pixels = max(int(last.box.bottom - box.y), int(box.height * 0.8))
    return (await pilot.attempt("scroll", direction="down", pixels=pixels, **({"target": panel} if panel else {}))).ok


async def _search_for(pilot: Pilot, text: str) -> bool:
    box = _box_for(text, search_boxes(pilot.now.page))
    if not box or not (await pilot.peek("fill", target=box, text=text)).ok:
        return False
    await pilot.peek("press", key="Enter", target=box)
    pilot.now.last_field = None
    return True


def _box_for(text: str, boxes: list[Element]) -> Element | None:
    """A search form may have a box for names, one for addresses and one for codes."""
    is_a_code = " " not in text and any(map(str.isdigit, text))
    labels = ("email",) if "@" in text else lexicon("page")["code_label"].listed if is_a_code else ()
    fitting = (each for each in boxes if form_of(each) is form_of(boxes[0]) and {*labels} & {*words(each.name)})
    return next(fitting, next(iter(boxes), None))


async def find_records(
    pilot: Pilot, wanted: Description, thorough: bool = True, fit: Callable[[Element], int] = lambda record: 0
) -> list[Element]:
    """The records that `wanted` describes: on this page, by the page's search, or further down its list.

    `fit` tells namesakes apart.
    """
    start = pilot.now.page
    if (found := best_records(wanted, start)) and (wanted.is_coded or not next_page_link(start)):
        return found
    # The site's own search box may know nothing of the list that is shown.
    has_search = any(not (is_in_the_frame(each) and has_table(start)) for each in search_boxes(start))
    # A search for a small number looks through the text of records, and not at their ids.
    texts = [each for each in _search_terms(wanted) if not (each.isdigit() and len(each) < 4)] if has_search else []
    for text in texts if thorough else texts[:1]:
        if await _search_for(pilot, text) and is_page_of(pilot.now.page, wanted):
            return [pilot.now.page.root]
        if best_records(wanted, pilot.now.page):
            break
    if texts and not (best_records(wanted, pilot.now.page) and next_page_link(pilot.now.page)):
        return best_records(wanted, pilot.now.page)
    return await _page_through(pilot, wanted, fit, thorough)


async def _page_through(
    pilot: Pilot, wanted: Description, fit: Callable[[Element], int], thorough: bool
) -> list[Element]:
    """A customer's name is on all of her orders, so the first to be seen may not be the one."""
    seen: dict[str, tuple[int, str]] = {}
    most = _MOST_PAGES if thorough else _MOST_PAGES_ON_A_GUESS

    def is_settled() -> bool:
        page = pilot.now.page
        found = best_records(wanted, page)
        if found and not (thorough or any(is_titled(each, wanted) for each in found)):
            return True  # a list that was guessed at only refers to such things
        seen.update({each.text: (fit(each), page.url) for each in found})
        is_alone = len(seen) == 1 and found and is_titled(found[0], wanted) and found[0] is not main_records(page)[-1]
        return bool(found) and (wanted.is_coded or bool(is_alone))

    if not is_settled():
        async for _ in further_records(pilot, most):
            if is_settled():
                break
    best = [(text, url) for text, (score, url) in seen.items() if score == max(seen.values())[0]]
    if len(best) > 1:
        raise pilot.stuck(f'"{wanted}" fits {len(best)} records: {"; ".join(text[:60] for text, _ in best[:3])}')

    def is_shown() -> list[Element]:
        return [each for each in best_records(wanted, pilot.now.page) if each.text in dict(best)]

    if best and not is_shown():
        await pilot.peek("navigate", url=best[0][1])
        if not is_shown():  # its pages have no addresses of their own
            async for _ in further_records(pilot, most):
                if is_shown():
                    break
    return is_shown()


def _search_terms(wanted: Description) -> list[str]:
    """Codes before names, since they are surer; then the longest words, since they are rarer."""
    keys = sorted(
        wanted.keys, key=lambda key: (key.isdigit(), not any(char.isdigit() or char == "@" for char in key), -len(key))
    )
    plain = [each.word for each in wanted.words if each.word not in lexicon("goals")["kind_of_record"]]
    # A site that keeps a name in two columns may not find it whole.
    surnames = [key.split()[-1] for key in keys[:1] if key.istitle() and " " in key]
    return ([*keys[:2], *surnames] or sorted(plain, key=len, reverse=True))[:_MOST_SEARCHES]
