"""Finding the one record that a request is about, in whichever section of the site it is."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import mentions, words
from surefoot.extraction.answers.subject import page_subject
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.profile import shown_in
from surefoot.grounding.results import main_records, opener_of
from surefoot.grounding.terms import Term, agreement, meet, terms
from surefoot.models.embedder import embedder
from surefoot.perception.context import cells, column_title, record_of
from surefoot.perception.page_state import search_boxes
from surefoot.planners.builtin.chores.request import Request
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.explore import find_sections, has_table, menus, sections, unfoldings
from surefoot.planners.builtin.lists import find_records, next_page_link
from surefoot.planners.builtin.literals import masked, quotations
from surefoot.planners.builtin.phrasing import is_statement
from surefoot.planners.builtin.records import (
    best_records,
    contradicted_by,
    has_word,
    is_page_of,
    is_telling,
    is_titled,
)

_MOST_SECTIONS = 9


async def enter_section(executor: Executor, request: Request) -> None:
    """ "The thread in Swaps" and "a Swaps thread" are behind the link called Swaps."""
    page = executor.now.page
    for link in (each for each in page.controls if each.role == "link" and not page.behind_modal(each)):
        title, kind = re.escape(link.name), re.escape(request.new_thing)
        pattern = rf"\b(?:in|under) (?:the )?({title})(?![\w'’-]| (?-i:[A-Z\d]))" + (kind and rf"|\b({title}) {kind}\b")
        said = re.search(pattern, masked(request.text), re.I) if len(link.name) > 2 else None
        if said and not (looks_like_commit(link) or _is_a_value_or_a_filter(link)):
            if (await executor.peek("click", target=link)).navigated:
                request.place = said[said.lastindex or 1]
            return


def _is_a_value_or_a_filter(link: Element) -> bool:
    record = record_of(link)
    is_a_later_cell = bool(column_title(link)) and record is not None and opener_of(record) is not link
    return is_a_later_cell or bool(urlsplit(link.attributes.get("href", "")).query)


async def locate(executor: Executor, request: Request) -> Element | None:
    """Raises `failed` only if the list that the goal names, or the whole site, has been searched in vain for an exact key."""
    search = _Search(executor, request)
    record = await search.run()
    searched = search.searched or ["what the site's search finds"] * search.is_unknown_to_the_site
    if not record and searched and not search.was_seen and (key := _the_records_name(request)):
        raise executor.failed(f'There is no "{key}" in {searched[0]}.')
    return record


def _the_records_name(request: Request) -> str:
    """Empty unless it is sure: in "assign Ann Lee to the issue about failed calls", Ann is not what is missing."""
    key = next(iter(request.subjects[-1].keys), "")
    makes_one = request.new_thing or any(lexicon("goals")["create"].begins(each.verb) for each in request.orders)
    if key.isalpha() or not key or makes_one or request.orders[1:] or request.subjects[0].keys[2:]:
        return ""
    ordered = terms(" ".join(each.clause.text for each in request.parts if not is_statement(each.clause)))
    follows_the_verb = any(each.clause.text.partition(" ")[2].startswith(key) for each in request.orders)
    follows_its_kind = request.says_what_kind and not follows_the_verb
    return key if follows_its_kind or sum(each in ordered for each in request.qualifiers) <= 2 else ""


@dataclass
class _Search:
    executor: Executor
    request: Request
    searched: list[str] = field(default_factory=list)
    """The lists that the request names and that have been gone through to their end."""
    was_seen: bool = False
    """Whether some record held the key, though it could not be taken for the one meant."""

    is_unknown_to_the_site: bool = False
    """Whether the site's own search page said that it has nothing for the key."""

    async def run(self) -> Element | None:
        executor, request, start = self.executor, self.request, self.executor.now.page
        if request.place and (record := await self._look(named=True, title=request.place)):
            return record
        if request.place and self.searched:
            return None
        named = sections(start, request.nouns)[:2]
        is_likely_here = _is_a_list(start) and (_is_named(start, request) or best_records(request.subjects[-1], start))
        links = list(start.controls)
        if not (named or is_likely_here):
            named = (await find_sections(executor, request.nouns, links))[:2]
        is_here = not named or _is_about(start, named[0])
        if is_here:
            is_of_its_kind = meet(request.nouns[:1], terms(page_subject(start)))
            is_the_list = request.subjects[0].keys and request.says_what_kind and is_of_its_kind
            is_the_only_list = not _lists_among(links, start) and meet(request.nouns, terms(page_subject(start)))
            title = (start.title or "the list") if is_the_list or is_the_only_list else ""
            if record := await self._look(named=True, title=title):
                return record
        if not (named or _is_a_list(start)):
            async for _ in unfoldings(executor):
                if _is_a_list(executor.now.page) and (record := await self._look(named=True)):
                    return record
        for link in named[is_here:]:
            if await _follow(executor, link) and (record := await self._look(named=True, title=link.name)):
                return record
        if request.subjects[0].keys and not (self.searched and request.says_what_kind):
            self.searched = self.searched if not named or request.says_what_kind else []
            if record := await self._in_other_lists(links, start, but=named):
                return record
        if not (self.searched or is_here) and search_boxes(executor.now.page):
            return await self._look(named=True)
        return None

    async def _in_other_lists(self, links: list[Element], start: Snapshot, but: list[Element]) -> Element | None:
        if but or len(links) == len(start.controls):  # the menus have not all been looked through
            async for _ in menus(self.executor):
                links += self.executor.now.page.controls
        done = {start.url, *(each.attributes.get("href") for each in but)}
        others = [each for each in _lists_among(links, start) if each.attributes["href"] not in done]
        ended = []
        for link in _likeliest_first(others, self.request)[:_MOST_SECTIONS]:
            if await _follow(self.executor, link):
                if record := await self._look(named=False):
                    return record
                ended += (
                    [link.name]
                    if has_table(self.executor.now.page) and not next_page_link(self.executor.now.page)
                    else []
                )
        if ended and len(ended) == len(others):
            self.searched.append(", ".join(ended))
        return None

    async def _look(self, named: bool, title: str = "") -> Element | None:
        executor, request = self.executor, self.request
        is_a_list = _is_a_list(executor.now.page)
        path = urlsplit(executor.now.page.url).path
        record = await _in_this_list(executor, request, named)
        # A title in quotation marks is what such a search knows. An address or a person's name may not be.
        page, keys = executor.now.page, {*request.subjects[-1].keys[:1]} & {*quotations(request.text)}
        is_for_the_key = any(key in unquote_plus(urlsplit(page.url).query) for key in keys)
        if is_for_the_key and urlsplit(page.url).path != path and not _is_a_list(page):
            self.is_unknown_to_the_site |= lexicon("page")["empty"].occurs_in(page.root.text)
        self.was_seen |= bool(best_records(request.subjects[-1], executor.now.page))
        has_other_views = any(each.role == "tab" and not each.has("selected") for each in page.controls)
        if title and is_a_list and not (next_page_link(page) or executor.now.has_unread_rows or has_other_views):
            self.searched.append(title)
        return record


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


def _lists_among(links: list[Element], page: Snapshot) -> list[Element]:
    """A list is nearly always linked to by a plural."""
    found: dict[str, Element] = {}
    for link in links:
        said, href = words(link.name), link.attributes.get("href", "")
        is_plural = 0 < len(said) <= 2 and (said[-1].endswith("s") or said[-1] == "list")
        is_a_page = urlsplit(href).netloc == urlsplit(page.url).netloc and not href.endswith("#")
        if is_plural and is_a_page and not (looks_like_commit(link) or link.name in lexicon("synonyms")["settings"]):
            found.setdefault(href, link)
    return list(found.values())


def _likeliest_first(links: list[Element], request: Request) -> list[Element]:
    """Each wrong guess costs steps. A price is sooner a product's than a group's."""
    model = embedder() if len(links) > 2 else None
    if not model:
        return links
    scores = dict(zip(links, model.similarities(request.text, [each.name for each in links]), strict=True))
    return sorted(links, key=lambda each: -scores[each])


async def _follow(executor: Executor, link: Element) -> bool:
    """The link may be on a page that has since been left."""
    href = link.attributes.get("href")
    here = executor.now.current(link) or next(
        (each for each in executor.now.page.controls if href and each.attributes.get("href") == href), None
    )
    if here:
        return (await executor.peek("click", target=here)).ok
    return bool(href) and (await executor.peek("navigate", url=href)).ok


async def _in_this_list(executor: Executor, request: Request, named: bool) -> Element | None:
    """In a list that was only guessed at, the key must be the record's own title."""
    if not (named or _is_a_list(executor.now.page)):
        return None
    fullest, plainest = request.subjects[0], request.subjects[-1]
    plainest = plainest if plainest.keys else fullest

    def fit(record: Element) -> int:
        keys = sum(mentions(shown_in(record), key) for key in (*fullest.keys, *request.companions))
        return 10 * keys + sum(has_word(record, each) for each in request.qualifiers)

    if (
        not best_records(fullest, executor.now.page)
        or next_page_link(executor.now.page)
        or not _is_a_list(executor.now.page)
    ):
        await find_records(executor, plainest, thorough=named, fit=fit)
    page = executor.now.page
    if is_page_of(page, plainest):
        return page.root
    for subject in request.subjects:
        found = [each for each in best_records(subject, page) if named or is_titled(each, subject)]
        found = [each for each in found if fit(each) == max(map(fit, found))]
        if len(found) > 1:
            raise executor.stuck(
                f'"{subject}" fits {len(found)} records: {"; ".join(each.text[:60] for each in found[:3])}'
            )
        if found and not subject.is_coded and (word := contradicted_by(found[0], request.qualifiers, page)):
            raise executor.stuck(f'the record that fits "{subject}" best is not "{word}": {found[0].text[:80]}')
        if found:
            return found[0]
    return None


def _is_a_list(page: Snapshot) -> bool:
    """Of records, and not of a form's rows or a menu's links."""
    worded = (each for each in main_records(page) if len(cells(each)) > 1 and not _only_links(each))
    return has_table(page) or len(list(worded)) > 2


def _only_links(record: Element) -> bool:
    return all(each.role == "link" for each in cells(record))
