"""Working out the steps of a chore: get to the form or the record, put the values in, commit, and see it taken."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import mentions, words
from surefoot.extraction.tables import tables_in
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.profile import shown_in
from surefoot.grounding.rank import LIKELY
from surefoot.grounding.results import main_records, opener_of
from surefoot.grounding.terms import meet, terms
from surefoot.perception.context import form_of, record_of
from surefoot.perception.page_state import search_boxes
from surefoot.planners.builtin.chores.audit import does, objection
from surefoot.planners.builtin.chores.completing import Completion, see_it_taken
from surefoot.planners.builtin.chores.filling import Filling
from surefoot.planners.builtin.chores.formless import download, edit_cell, flip_switch
from surefoot.planners.builtin.chores.locating import enter_section, locate
from surefoot.planners.builtin.chores.request import Request
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.explore import find_sections, sections, unfoldings
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.moves import Move
from surefoot.planners.builtin.steps import carry_out
from surefoot.planners.builtin.targets import find


async def do_chore(executor: Executor, clauses: Sequence[Clause], make_way: Callable[[], Awaitable[bool]]) -> None:
    """Returns only when the site has taken the change."""
    request = Request(clauses)
    executor.intent = request.text
    if not (request.orders or lexicon("goals")["demand"].occurs_in(request.text)):
        raise executor.stuck(f'nothing on the page answers to "{clauses[0]}", and it does not ask for a change')
    shown = {"no", "not", "any", *(word for _, name in executor.now.seen for word in words(name))}
    said = (word for each in request.orders for word in masked(each.clause.text).split() if word not in shown)
    if quantifier := next((each for each in said if each in lexicon("goals")["quantifier"].listed), None):
        raise executor.stuck(f'"{quantifier}" asks for more judgement than can be given here')
    chore = _Chore(executor, request, make_way)
    if not (request.parts and await chore.do()):
        raise executor.stuck(chore.why or f'nothing on the page answers to "{clauses[0]}"')


class _Chore:
    def __init__(self, executor: Executor, request: Request, make_way: Callable[[], Awaitable[bool]]) -> None:
        self.executor, self.request, self.make_way = executor, request, make_way
        self.record_text = ""
        """The text of the record that was found."""
        self.why = ""
        """The last reason for holding back."""

    async def do(self) -> bool:
        request, now = self.request, self.executor.now
        if await download(self.executor, request) or await flip_switch(self.executor, request):
            return True
        # A page that shows the request's keys in its own fields is that record's form, not a blank one.
        values = " ".join(each.value or "" for each in now.page.fields if each.has("editable"))
        editing = any(
            mentions(f"{values} {now.page.title}", each.text)
            for each in request.facts
            if each.kind != "number" and not request.is_value(each)
        )
        if await self._fill_in(editing and not request.new_thing) or (
            not request.new_thing and await self._press_here()
        ):
            return True
        if self._is_amid_a_form:
            return False
        await enter_section(self.executor, request)
        if request.new_thing and await self._open_blank_form():
            return await self._fill_in(editing=False) or await self._behind_folds(editing=False)
        if (
            request.new_thing
            and not request.is_about_a_record
            and not any(each.kind == "name" for each in request.facts)
        ):
            return await self._go_to_named_page()
        if request.subjects and await self._go_to_record():
            return True
        return not self.record_text and await self._go_to_named_page()

    @property
    def _is_amid_a_form(self) -> bool:
        """A value with no place in the form that the goal's steps have led to is no record to go looking for."""
        first, now = self.request.parts[0].clause, self.executor.now
        is_a_value = first.verb in ("type", "fill") or not self.request.orders
        has_a_form = any(each.has("editable") and each not in search_boxes(now.page) for each in now.page.fields)
        return is_a_value and has_a_form and now.last is not None

    async def _open_blank_form(self) -> bool:
        """By a link that names the thing, here or in the thing's section; failing that, by the only link that adds."""
        now, thing = self.executor.now, self.request.new_thing
        wordings = dict.fromkeys((f"add {thing}", f"add {thing.split()[-1]}"))
        adder = self._adder(*wordings)
        if not adder and (links := await find_sections(self.executor, list(terms(thing)))):
            await self.executor.act("click", target=links[0])
            adder = self._adder(*wordings)
            if not (adder or self._adder("add")) and Filling(self.request, now, editing=False).bindings:
                return True  # the list has its form beside it
        if adder := adder or (None if self.request.is_about_a_record else self._adder("add")):
            tables = tables_in(now.page.root)
            now.examples = {words(column): table.column(column) for table in tables for column in table.columns}
            await self.executor.act("click", target=adder)
            await self.make_way()
        return adder is not None

    def _adder(self, *wordings: str) -> Element | None:
        now = self.executor.now
        adders = [
            each
            for each in now.page.controls
            if not each.is_field and any("add" in term.senses for term in terms(each.name)[:1])
            if each.role == "link" or not any(field.is_field for field in (form_of(each) or each).walk())
        ]
        if wordings == ("add",) and len({(each.name, each.attributes.get("href")) for each in adders}) == 1:
            return adders[0]
        found = (find(wording, now, adders) for wording in wordings)
        return next(
            (each.element for each in found if each and each.confidence >= LIKELY + 0.1 and not each.doubt), None
        )

    async def _go_to_record(self) -> bool:
        executor = self.executor
        if not (record := await locate(executor, self.request)):
            self.why = self.why or f'no record fits "{self.request.subjects[0]}"'
            return False
        if record.role == "page":
            self.record_text = executor.now.page.title
            return await self._on_its_page()
        self.record_text = shown_in(record)
        if await self._in_row(record):
            return True
        record = executor.now.current(record) or record
        editor = next((each for each in record.walk() if _edits(each)), None)
        if not (opener := editor or opener_of(record)):
            return await self._fill_in(editing=False) or await edit_cell(
                executor, self.request, record, self.record_text
            )
        await executor.act("click", target=opener)
        return await self._on_its_page()

    async def _in_row(self, record: Element) -> bool:
        """By the row's own button, which may show only under the pointer or in the row's menu."""
        executor, now = self.executor, self.executor.now
        if await self._press([*record.walk()]):
            return True
        if only_changes := all(each.verb in lexicon("goals")["change"] for each in self.request.orders):
            if opener_of(record) or any(map(_edits, record.walk())):
                return False
            if any(each.is_field for each in record.walk()) and await self._fill_in(editing=True, within=record):
                return True
        await executor.attempt("hover", target=record)
        if await self._press([*(now.current(record) or record).walk()]):
            return True
        async for _ in unfoldings(executor, near=record):
            items = [each for each in now.page.controls if now.is_new(each)]
            if await self._press(items):
                return True
            if only_changes and (item := self._way_to_change(items)):
                await executor.peek("click", target=item)
                return await self._on_its_page()
            await executor.attempt("press", key="Escape")
        return False

    def _way_to_change(self, items: list[Element]) -> Element | None:
        """Of a row's menu, "Record mileage" for a new mileage; else its Edit."""
        said = [each for each in self.request.qualifiers if each.word not in lexicon("goals")["kind_of_record"]]
        harmless = [each for each in items if not looks_like_commit(each)]
        named = [each for each in harmless if meet(said, terms(each.name)[-1:])]
        found = named or list(filter(_edits, harmless))
        return found[0] if len(found) == 1 else None

    async def _on_its_page(self) -> bool:
        await self.make_way()
        if await self._fill_in(editing=True) or await self._press_here() or await self._behind_folds(editing=True):
            return True
        editor = next(
            (each for each in self.executor.now.page.controls if _edits(each) and not each.closest("navigation")), None
        )
        if not editor or self.executor.now.page.modal:
            return False
        await self.executor.act("click", target=editor)
        return await self._fill_in(editing=True) or await self._press_here() or await self._behind_folds(editing=True)

    async def _behind_folds(self, editing: bool) -> bool:
        async for _ in unfoldings(self.executor, self.request.text):
            if await self._fill_in(editing) or (editing and await self._press_here()):
                return True
        return False

    async def _go_to_named_page(self) -> bool:
        """The thing may have a link of its own, outside any list: a channel, a settings page."""
        executor, keys = self.executor, [each.text for each in self.request.facts if not self.request.is_value(each)]
        links = [each for each in executor.now.page.controls if each.role == "link" and not looks_like_commit(each)]
        by_key = [each for each in links if any(words(each.name) == words(key) for key in keys)]
        if not (link := next(iter(by_key or sections(executor.now.page, self.request.nouns)), None)):
            return False
        await executor.peek("click", target=link)
        return await self._on_its_page() if by_key else await self._fill_in(editing=False)

    async def _press_here(self) -> bool:
        page = self.executor.now.page
        rows = main_records(page) if len(main_records(page)) > 1 and not self.record_text else []
        return await self._press(
            [each for each in page.controls if record_of(each) not in rows and not page.behind_modal(each)]
        )

    async def _press(self, among: list[Element]) -> bool:
        """Presses the one control that does what the order says, and sees to what it asks next."""
        request, executor = self.request, self.executor
        doing = [
            each
            for each in among
            if (each.interactive or each.has("guessed"))
            and not each.is_field
            and any(does(each, order) for order in request.orders)
        ]
        doing = [
            each
            for each in doing
            if not (each.has("submits") and "save" in terms(each.name)[0].senses) and not _edits(each)
        ]
        # "Cancel" beside a form's Save gives up the form; it does not cancel what the form is about.
        doing = [
            each
            for each in doing
            if not (each.name in lexicon("page")["dismiss"] and form_of(each) and not record_of(each))
        ]
        if len({(each.name, each.attributes.get("href"), record_of(each)) for each in doing}) != 1:
            return False
        control, brings_values = doing[0], any(map(request.is_value, request.facts))
        why = objection(request, executor.now.page, control, (), self.record_text)
        if why and not (brings_values and self.record_text and not looks_like_commit(control)):
            self.why = why
            return False
        outcome = await carry_out(executor, Move("click", {"target": control}))
        if await self.make_way():
            return True
        if why:  # such as Reply or Rename, which opens the form for the value
            return await self._answer_prompt() or await self._fill_in(editing=True, opened_by=control)
        await see_it_taken(executor, control, outcome)
        return True

    async def _answer_prompt(self) -> bool:
        dialog, values = self.executor.now.page.dialog, list(filter(self.request.is_value, self.request.facts))
        if not (dialog and dialog.kind == "prompt" and len(values) == 1):
            return False
        await self.executor.act("dialog", text=values[0].text)
        return True

    async def _fill_in(self, editing: bool, within: Element | None = None, opened_by: Element | None = None) -> bool:
        completion = Completion(self.executor, self.request, self.record_text, editing, within, opened_by)
        if await completion.run():
            return True
        self.why = self.why or completion.why
        if completion.placed:
            raise self.executor.stuck(self.why or "the form has no button that sends it")
        return False


def _edits(control: Element) -> bool:
    said = [each for each in terms(control.name) if each.word not in ("this", "the")]
    return (
        control.interactive
        and not control.is_field
        and 0 < len(said) <= 2
        and "edit" in said[0].senses
        and "password" not in words(control.name)
    )


async def open_record(executor: Executor, clause: Clause) -> bool:
    """For a step such as "open ticket 12", when the ticket is not on the page."""
    request = Request([clause])
    record = await locate(executor, request) if request.subjects and request.subjects[0].keys else None
    if record and record.role == "page":
        return True
    opener = record and opener_of(record)
    if opener and clause.verb == "open":
        await executor.act("click", target=opener)
    elif record:
        executor.now.subject = str(request.subjects[0])
    return bool(opener if clause.verb == "open" else record)
