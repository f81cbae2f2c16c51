"""Going through a list for a record: by its search, its pages or its scrolling. All of it is bounded, and none writes."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import words
from surefoot.extraction import paging
from surefoot.extraction.choose import lists_of
from surefoot.grounding.results import main_records
from surefoot.perception.context import form_of
from surefoot.perception.page_state import search_boxes
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.explore import has_table, is_in_the_frame
from surefoot.planners.builtin.records import Description, best_records, is_page_of, is_titled
from surefoot.skills.walker import ListWalker

_MOST_PAGES = 30
_MOST_PAGES_ON_A_GUESS = 4
_MOST_SEARCHES = 3


def next_page_link(page: Snapshot) -> Element | None:
    return paging.more_of(page.modal or page.root)


async def further_records(executor: Executor, most: int = _MOST_PAGES) -> AsyncIterator[None]:
    """Goes down the main list, pausing whenever there is more to see. Turning a page would lose what has been entered."""
    tables = lists_of(executor.now.page.modal or executor.now.page.root)
    table = next(filter(paging.goes_on, tables), next(iter(tables), None))
    if not table or (executor.entered and next_page_link(executor.now.page)):
        return
    walker = ListWalker(executor.task.driver, table, most_pages=most + 1)
    while await walker.advance():
        await executor.look()
        yield
    await executor.look()
    executor.now.has_unread_rows = bool(walker.short)


async def _search_for(executor: Executor, text: str) -> bool:
    box = _box_for(text, search_boxes(executor.now.page))
    if not box or not (await executor.peek("fill", target=box, text=text)).ok:
        return False
    await executor.peek("press", key="Enter", target=box)
    executor.now.last_field = None
    return True


def _box_for(text: str, boxes: list[Element]) -> Element | None:
    """A search form may have a box for names, one for addresses and one for codes."""
    is_a_code = " " not in text and any(map(str.isdigit, text))
    labels = ("email",) if "@" in text else lexicon("page")["code_label"].listed if is_a_code else ()
    fitting = (each for each in boxes if form_of(each) is form_of(boxes[0]) and {*labels} & {*words(each.name)})
    return next(fitting, next(iter(boxes), None))


async def find_records(
    executor: Executor, wanted: Description, thorough: bool = True, fit: Callable[[Element], int] = lambda record: 0
) -> list[Element]:
    """The records that `wanted` describes: on this page, by the page's search, or further down its list.

    `fit` tells namesakes apart.
    """
    start = executor.now.page
    if (found := best_records(wanted, start)) and (wanted.is_coded or not next_page_link(start)):
        return found
    # The site's own search box may know nothing of the list that is shown.
    has_search = any(not (is_in_the_frame(each) and has_table(start)) for each in search_boxes(start))
    # A search for a small number looks through the text of records, and not at their ids.
    texts = [each for each in _search_terms(wanted) if not (each.isdigit() and len(each) < 4)] if has_search else []
    for text in texts if thorough else texts[:1]:
        if await _search_for(executor, text) and is_page_of(executor.now.page, wanted):
            return [executor.now.page.root]
        if best_records(wanted, executor.now.page):
            break
    if texts and not (best_records(wanted, executor.now.page) and next_page_link(executor.now.page)):
        return best_records(wanted, executor.now.page)
    return await _page_through(executor, wanted, fit, thorough)


async def _page_through(
    executor: Executor, wanted: Description, fit: Callable[[Element], int], thorough: bool
) -> list[Element]:
    """A customer's name is on all of her orders, so the first to be seen may not be the one."""
    seen: dict[str, tuple[int, str]] = {}
    most = _MOST_PAGES if thorough else _MOST_PAGES_ON_A_GUESS

    def is_settled() -> bool:
        page = executor.now.page
        found = best_records(wanted, page)
        if found and not (thorough or any(is_titled(each, wanted) for each in found)):
            return True  # a list that was guessed at only refers to such things
        seen.update({each.text: (fit(each), page.url) for each in found})
        is_alone = len(seen) == 1 and found and is_titled(found[0], wanted) and found[0] is not main_records(page)[-1]
        return bool(found) and (wanted.is_coded or bool(is_alone))

    if not is_settled():
        async for _ in further_records(executor, most):
            if is_settled():
                break
    best = [(text, url) for text, (score, url) in seen.items() if score == max(seen.values())[0]]
    if len(best) > 1:
        raise executor.stuck(f'"{wanted}" fits {len(best)} records: {"; ".join(text[:60] for text, _ in best[:3])}')

    def is_shown() -> list[Element]:
        return [each for each in best_records(wanted, executor.now.page) if each.text in dict(best)]

    if best and not is_shown():
        await executor.peek("navigate", url=best[0][1])
        if not is_shown():  # its pages have no addresses of their own
            async for _ in further_records(executor, most):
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
