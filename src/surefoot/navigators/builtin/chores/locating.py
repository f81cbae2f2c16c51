"""Finding the one record that a request is about, in whichever section of the site it is."""

from __future__ import annotations

from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import mentions, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.results import main_records, opener_of
from surefoot.grounding.terms import Term, agreement, terms
from surefoot.navigators.builtin.chores.request import Request
from surefoot.navigators.builtin.explore import find_records, next_page_link, sections, unfoldings
from surefoot.navigators.builtin.pilot import Pilot
from surefoot.navigators.builtin.records import Description, best_records, has_word, is_telling
from surefoot.perception.context import cells, column_title
from surefoot.perception.signals import search_boxes

_MOST_SECTIONS = 9


async def locate(pilot: Pilot, request: Request) -> Element | None:
    """Raises `failed` only if the list that the goal names has been searched for an exact key."""
    start = pilot.now.page
    named = sections(start, request.nouns)[:2]
    is_here = not named or _is_about(start, named[0])
    if is_here and (record := await _in_this_list(pilot, request, named=True)):
        return record
    guesses = [each for each in _lists_linked_from(start) if each not in named] if request.subjects[0].keys else []
    searched = [start.title] if is_here and _is_a_list(start) and (_is_named(start, request) or not guesses) else []
    if not (named or _is_a_list(start)):
        async for _ in unfoldings(pilot):
            if _is_a_list(pilot.now.page) and (record := await _in_this_list(pilot, request, named=True)):
                return record
    for link in [*(each for each in named if not (is_here and each is named[0])), *guesses][:_MOST_SECTIONS]:
        if (
            searched
            and link not in named
            and request.text.partition(request.subjects[0].keys[0])[0].split()[-1:] == [request.nouns[0].word]
        ):
            break  # "order SO-1" is an order, and is not to be looked for among the customers
        if not await _follow(pilot, link):
            continue
        has_rows = _is_a_list(pilot.now.page)
        if record := await _in_this_list(pilot, request, named=link in named):
            return record
        searched += [link.name] if link in named and has_rows else []
    key = request.subjects[-1].keys[:1]
    if (
        not searched
        and not is_here
        and search_boxes(pilot.now.page)
        and (record := await _in_this_list(pilot, request, named=True))
    ):
        return record
    if searched and key and (" " in key[0] or not key[0].isalpha()) and not next_page_link(pilot.now.page):
        raise pilot.failed(f'There is no "{key[0]}" in {searched[0]}.')
    return None


def _heading_terms(page: Snapshot) -> tuple[Term, ...]:
    return terms(" ".join([page.title, *[each.text for each in page.elements if each.role == "heading"][:2]]))


def _is_about(page: Snapshot, link: Element) -> bool:
    asked = [each for each in terms(link.name) if is_telling(each)]
    return (
        len(main_records(page)) > 1
        and all(any(agreement(each, shown) for shown in _heading_terms(page)) for each in asked)
        and link not in [each for record in main_records(page) for each in record.walk()]
    )


def _is_named(page: Snapshot, request: Request) -> bool:
    return any(agreement(noun, shown) for noun in request.nouns if is_telling(noun) for shown in _heading_terms(page))


def _lists_linked_from(page: Snapshot) -> list[Element]:
    """A list is nearly always linked to by a plural."""
    found: dict[str, Element] = {}
    for link in page.controls:
        said, href = words(link.name), link.attributes.get("href", "")
        is_plural = (
            0 < len(said) <= 2
            and (said[-1].endswith("s") or said[-1] == "list")
            and link.name not in lexicon("synonyms")["settings"]
        )
        if is_plural and urlsplit(href).netloc == urlsplit(page.url).netloc and not looks_like_commit(link):
            found.setdefault(href, link)
    return list(found.values())


async def _follow(pilot: Pilot, link: Element) -> bool:
    """The link may be on a page that has since been left."""
    href = link.attributes.get("href")
    here = pilot.now.current(link) or next(
        (each for each in pilot.now.page.controls if href and each.attributes.get("href") == href), None
    )
    if here:
        return (await pilot.peek("click", target=here)).ok
    return bool(href) and (await pilot.peek("navigate", url=href)).ok


async def _in_this_list(pilot: Pilot, request: Request, named: bool) -> Element | None:
    """In a list that was only guessed at, the key must be the record's own title: Ada's order is not Ada."""
    if not (named or _is_a_list(pilot.now.page)):
        return None
    fullest, *others = request.subjects
    found = best_records(fullest, pilot.now.page)
    if not found or next_page_link(pilot.now.page) or not _is_a_list(pilot.now.page):
        found = await find_records(
            pilot, request.subjects[-1] if fullest.keys and others[-1:] and others[-1].keys else fullest, thorough=named
        )
    for subject in request.subjects:
        found = _narrowed(best_records(subject, pilot.now.page), request)
        found = [each for each in found if named or _is_titled(each, subject)]
        if len(found) == 1:
            return found[0]
        if found:
            raise pilot.stuck(
                f'"{subject}" fits {len(found)} records: {"; ".join(each.text[:60] for each in found[:3])}'
            )
    return None


def _narrowed(records: list[Element], request: Request) -> list[Element]:
    """Among records with the same keys, the rest of the wording decides."""
    said = [each for each in terms(request.without_facts(0, len(request.text))) if is_telling(each)]
    verbs = {each.verb for each in request.orders}
    scores = [sum(has_word(record, each) for each in said if each.word not in verbs) for record in records]
    return [record for record, score in zip(records, scores, strict=True) if score == max(scores)]


def _is_titled(record: Element, subject: Description) -> bool:
    title = opener_of(record) or next(iter(cells(record)), record)
    return any(
        mentions(title.text, key) or "@" in key or (any(map(str.isdigit, key)) and not key.isdigit())
        for key in subject.keys
    )


def _is_a_list(page: Snapshot) -> bool:
    """Of records, and not of a form's rows or a menu's links."""
    records = main_records(page)
    return (
        any(column_title(cell) for record in records[:1] for cell in cells(record))
        or sum(len(cells(each)) > 1 for each in records) > 2
    )
