"""Answering the part of a goal that asks: finding the page that has the answer, and reading it there."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction import paging
from surefoot.extraction.answers.question import Question, read_question
from surefoot.extraction.answers.reply import has_columns_for, list_about, record_for, reply_on
from surefoot.extraction.choose import Unfit
from surefoot.extraction.rows import Table
from surefoot.extraction.schema import Shape, json_schema, validated
from surefoot.grounding.results import opener_of
from surefoot.perception.page_state import is_loading, search_boxes
from surefoot.planners.builtin import explore, lists
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.questions import filters, links
from surefoot.skills.answer import fields_of

_ABOUT_THIS_PAGE = re.compile(r"\bthis (?!(?:web ?)?site|shop|store|app|week|month|year|company|place)[a-z]")
_MOST_STEPS = 36
_MOST_FOLDS = 8
_LINKS_AT_DEPTH = (4, 2, 1)


async def answer(executor: Executor, question: str) -> Conclusion:
    schema = executor.task.options.output_schema
    described = None if schema is None else json_schema(schema)
    wants_rows = described is not None and fields_of(Shape(described)) == "rows"
    search = _AnswerSearch(executor, read_question(question, wants_rows), described)
    start = (await executor.look()).url
    with executor.task.driver.only_looking():
        outcome = await search.visit(depth=0)
        if not outcome:
            await search.return_to(start)
            raise executor.stuck(f'"{question}" has no sure answer here: {search.doubt}')
    try:
        data = outcome.data if schema is None else validated(outcome.data, schema)
    except Unfit as unfit:
        raise executor.stuck(str(unfit)) from None
    return Conclusion("done", f"R{outcome.summary[1:]}.", answer=outcome.value, data=data)


@dataclass
class _AnswerSearch:
    executor: Executor
    question: Question
    schema: dict[str, Any] | None
    given: str = ""
    """The words that the links and filters on the way here have dealt with."""
    doubt: str = ""
    steps: int = 0
    seen: set[str] = field(default_factory=set)
    """The links that have been followed, and the lists that have been read."""

    offered: list[set[str]] = field(default_factory=list)
    """The links of each page on the way here."""

    @property
    def page(self) -> Snapshot:
        return self.executor.now.page

    @property
    def may_go_on(self) -> bool:
        return self.steps < _MOST_STEPS

    async def do(self, action: str, /, **params: Any) -> Outcome:
        """A step that is refused or blocked is only a dead end."""
        self.steps += 1
        outcome = await self.executor.task.driver.do(action, **params, intent=self.question.text)
        if outcome.refusal == "needs_human":
            raise self.executor.stop_for(outcome)
        if (await self.executor.look()).dialog:
            await self.executor.attempt("dialog", accept=False)
        return outcome

    async def visit(self, depth: int) -> Outcome | None:
        """Looks on this page, in its folded parts, and then behind the links that lead on from it."""
        self.seen.add(self.page.url)
        self.offered[depth:] = [{links.address_of(each) for each in self.page.controls}]
        if is_loading(self.page) or not self.page.root.text:
            await explore.wait_for_loading(self.executor)
        if view := filters.view_named(self.question, self.page, self.given):
            await self._choose(view)
        here = self.page.url
        if _ABOUT_THIS_PAGE.search(self.question.text):
            return await self._read() or await self._read_the_folds() or await self._read_the_details(depth)
        if outcome := await self._read() or await self._open_record(depth):
            return outcome
        if self.page.url != here:
            await self.return_to(here)
        if outcome := await self._follow(depth, by_name=True):
            return outcome
        if outcome := await self._read_the_folds():
            return outcome
        if not depth and (outcome := await self._follow_the_menus()):
            return outcome
        return await self._follow(depth, by_name=False) or (None if depth else await self._search_the_site())

    async def _read_the_folds(self) -> Outcome | None:
        async for _ in self._unfoldings():
            if outcome := await self._read():
                return outcome
        return None

    async def _read_the_details(self, depth: int) -> Outcome | None:
        found = links.worth_following(self.question, self.page, by_name=False, by_meaning=True) if not depth else []
        link = next(filter(links.gives_details, found), None)
        return await self._enter(link, depth, same_subject=True) if link else None

    async def _follow_the_menus(self) -> Outcome | None:
        """A menu shuts when the next one opens, so its links are gone to by their addresses."""
        here, shown = self.page.url, {each.name for each in self.page.controls}
        hidden: dict[str, Element] = {}
        async for _ in explore.menus(self.executor, self.question.text):
            hidden |= {links.address_of(each): each for each in self.page.controls if each.name not in shown}
        for link in links.likeliest(self.question, self.page, list(hidden.values()))[: _LINKS_AT_DEPTH[0]]:
            address = links.address_of(link)
            has_arrived = address not in self.seen and self.may_go_on and (await self.do("navigate", url=address)).ok
            if has_arrived and (outcome := await self.visit(depth=1)):
                return outcome
        await self.return_to(here)
        return None

    async def _read(self) -> Outcome | None:
        """Takes the answering step if this page, or the list that it shows a part of, looks able to answer."""
        question, table = self.question, list_about(self.question, self.page)
        if table and question.form != "fact" and not await self._unfilter(table):
            return None
        if not self._can_answer(surely=True):
            is_a_lookup = question.form == "fact" or (question.noun in question.exact and question.form == "count")
            if table and (question.superlatives() or not is_a_lookup):
                await self._filter()
            elif table and paging.goes_on(table):
                await self._search_the_list()
        if not self._can_answer(surely=False) and not self._is_worth_paging():
            return None
        schema = {"schema": self.schema} if self.schema else {}
        outcome = await self.do(
            "answer", question=question.text, **({"given": self.given} if self.given else {}), **schema
        )
        self.doubt = outcome.summary
        return outcome if outcome.ok else None

    def _can_answer(self, surely: bool) -> bool:
        try:
            reply, table = reply_on(
                self.question, self.page, self.given, fields_of(Shape(self.schema) if self.schema else None)
            )
        except Unfit as unfit:
            self.doubt = self.doubt or str(unfit)
            return False
        return not surely or reply.is_final or not (table and paging.goes_on(table))

    def _is_worth_paging(self) -> bool:
        table = list_about(self.question, self.page)
        if not (table and has_columns_for(self.question, table, self.page)):
            return False
        mark = f"{table.columns} {self.given} {[row.cells for row in table.rows[:1]]}"
        may_grow = len(table.rows) >= 10 and bool(self.page.scroll.max_y or paging.panel_of(table))
        is_new = mark not in self.seen
        self.seen.add(mark)
        return is_new and (paging.goes_on(table) or may_grow)

    async def _choose(self, choice: filters.Choice) -> bool:
        outcome = await self.do(choice.action, **choice.params)
        if took := outcome.ok and not outcome.no_effect:
            self.given = f"{self.given} {choice.words}".strip()
        return took

    async def _filter(self) -> None:
        """Uses the list's own filters for the values that the question names."""
        tried: set[str] = set()
        while self.may_go_on and (table := list_about(self.question, self.page)):
            choice = next(
                (each for each in filters.choices(self.question, table, self.given) if each.words not in tried), None
            )
            if not choice:
                return
            tried.add(choice.words)
            given, rows = self.given, [row.cells for row in table.rows]
            if await self._choose(choice) and not await self._took_effect(choice, rows):
                self.given = given

    async def _took_effect(self, choice: filters.Choice, rows: list[dict[str, str]]) -> bool:
        """A filter that is a field may wait for its form's button."""

        def changed() -> bool:
            table = list_about(self.question, self.page)
            return table is None or [row.cells for row in table.rows] != rows

        field = self.executor.now.current(choice.params["target"])
        if not changed() and field and field.is_field and (button := filters.apply_button(field)):
            return (await self.do("click", target=button)).navigated or changed()
        return changed() or not field

    async def _unfilter(self, table: Table) -> bool:
        """A site's own default may hide some records, such as the closed ones. Returns whether the list can be trusted."""
        hidden = filters.hidden_by(self.question, table, self.page, self.given)
        if not hidden:
            return True
        here, given = self.page.url, self.given
        if (link := filters.search_form_link(self.page)) and (await self.do("click", target=link)).ok:
            choices = filters.form_choices(self.question, self.page)
            button = choices and filters.apply_button(choices[0].params["target"])
            if (
                button
                and all([await self._choose(each) for each in choices])
                and (await self.do("click", target=button)).ok
            ):
                found = list_about(self.question, self.page)
                if found and not filters.hidden_by(self.question, found, self.page, self.given):
                    return True
            self.given = given
            await self.return_to(here)
        self.doubt = f"the list is filtered by {hidden}, and may leave some out"
        return False

    async def _search_the_list(self) -> None:
        here = self.page.url
        for text in links.search_terms(self.question, self.page):
            if not self.may_go_on or not await self._search(text):
                return
            table = list_about(self.question, self.page)
            if table and table.rows:
                return
        if search_boxes(self.page) and search_boxes(self.page)[0].value:
            await self._search("")
        else:
            await self.return_to(here)

    async def _search(self, text: str) -> bool:
        boxes = search_boxes(self.page)
        if not boxes or not (await self.do("fill", target=boxes[0], text=text)).ok:
            return False
        await self.do("press", key="Enter", target=boxes[0])
        return True

    async def _open_record(self, depth: int) -> Outcome | None:
        """What a list does not show of a record may be on the record's own page."""
        if depth >= len(_LINKS_AT_DEPTH) or not list_about(self.question, self.page):
            return None
        opener = self._opener()
        if not opener and self.question.form == "fact" and not search_boxes(self.page):
            async for _ in lists.further_records(self.executor):
                self.steps += 1
                if (opener := self._opener()) or self.steps > _MOST_STEPS / 2:
                    break
        if not opener or not self.may_go_on or links.address_of(opener) in self.seen:
            return None
        return await self._enter(opener, depth, same_subject=True)

    def _opener(self) -> Element | None:
        table = list_about(self.question, self.page)
        row = table and record_for(self.question, table, self.page)
        return opener_of(row.element) if row else None

    async def _enter(self, link: Element, depth: int, same_subject: bool) -> Outcome | None:
        """A record's page need not say that it is a book, nor a data sheet what it is the sheet of."""
        here, given, tabs = self.page.url, self.given, len(self.executor.task.driver.window.tabs)
        self.seen.add(links.address_of(link))
        if same_subject:
            self.given = f"{given} {links.subject_words(self.question, self.page)}".strip()
        outcome = await self.do("click", target=link)
        if outcome.ok and not outcome.no_effect and (found := await self.visit(depth + 1)):
            return found
        self.given = given
        if len(self.executor.task.driver.window.tabs) > tabs:
            await self.do("tab", do="close")
        elif self.page.modal:
            await self.do("press", key="Escape")
        await self.return_to(here)
        return None

    async def return_to(self, url: str) -> None:
        if self.page.url != url:
            await self.do("navigate", url=url)

    async def _follow(self, depth: int, by_name: bool) -> Outcome | None:
        """A link that an earlier page also offered is left for that page to try."""
        menus = set().union(*self.offered[:depth])
        for _ in range(_LINKS_AT_DEPTH[depth] if depth < len(_LINKS_AT_DEPTH) else 0):
            found = links.worth_following(self.question, self.page, by_name=by_name, by_meaning=depth < 2)
            link = next((each for each in found if links.address_of(each) not in self.seen | menus), None)
            if not link or not self.may_go_on:
                break
            if outcome := await self._enter(link, depth, same_subject=links.gives_details(link)):
                return outcome
        return None

    async def _unfoldings(self) -> AsyncIterator[None]:
        """Brings lazy frames into view and opens folded parts, the likeliest first, pausing after each."""
        for frame in [each for each in self.page.elements if each.role == "frame" and not each.children][:3]:
            await self.do("scroll", target=frame)
            if (now := self.executor.now.current(frame)) and not now.children:
                await self.do("wait", seconds=2)
            yield
        tried: set[str] = set()
        while len(tried) < _MOST_FOLDS and self.may_go_on:
            fold = next((each for each in links.folds(self.question, self.page) if each.name not in tried), None)
            if not fold:
                return
            tried.add(fold.name)
            await self.do("click", target=fold)
            if is_loading(self.page):
                await explore.wait_for_loading(self.executor)
            yield

    async def _search_the_site(self) -> Outcome | None:
        is_a_lookup = self.question.form == "fact" or (self.question.form == "count" and self.question.exact)
        for text in links.search_terms(self.question, self.page)[:2] if is_a_lookup else ():
            if not self.may_go_on or not await self._search(text):
                break
            if outcome := await self.visit(depth=1):
                return outcome
        return None
