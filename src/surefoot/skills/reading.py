"""Defines the actions that read one value (`read`, `read_fact`), test for one (`exists`) and wait for one (`expect`).

A target is a ref (`@e12`), a selector or words, and `select` returns None for words. A fact is a label with its value.
With `row`, that row of a list is found first, and the target is sought within it.
"""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import skill
from surefoot.actions.targets import resolve, select
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, fold, says
from surefoot.extraction.facts import facts_in, facts_named
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.named import are_the_same_name
from surefoot.extraction.state import switch_state
from surefoot.extraction.text import beside_label, disclosed_by, opens_a_section, section_named, shown, visible_text
from surefoot.grounding.printed import printed_as
from surefoot.perception.context import title_of
from surefoot.perception.refs import REF
from surefoot.perception.signature import label
from surefoot.skills.lists import as_data
from surefoot.skills.looking import loaded, seek
from surefoot.skills.records import Record
from surefoot.skills.row_targets import record_on_page, target_in

Subject = Annotated[str, Field(min_length=1, alias="target")]
"""This target is not resolved before the action runs, since it need not be an element."""


@skill(effect="reads")
async def read(ctx: StepContext, what: Subject, row: Record | None = None) -> str:
    """Read the value beside a label, what a field holds, or the text of a section or an element."""
    text = await (_text_of(ctx, what) if row is None else _text_in(ctx, what, row))
    ctx.outcome.summary = f'read {what}: "{clip(text, 100)}"'
    return text


@skill(effect="reads")
async def read_fact(ctx: StepContext, label: Annotated[str, Field(min_length=1)], row: Record | None = None) -> str:
    """Read the one value that has exactly this label, on the page or in a row's column. A similar label will not do."""
    if row is None:
        page = await loaded(ctx.driver)
        labelled = [(each.label, each.value) for each in facts_in(page.modal or page.root)]
    else:
        labelled = list(as_data((await record_on_page(ctx.driver, row)).row)["cells"].items())
    values = list(dict.fromkeys(value for name, value in labelled if are_the_same_name(label, name)))
    if len(values) > 1:
        raise Refused("ambiguous", f'"{label}" labels {len(values)} values: {clip(", ".join(values), 200)}')
    if not values:
        labels = clip(", ".join(dict.fromkeys(name for name, _ in labelled)), 300) or "none"
        raise Refused("not_found", f'nothing is labelled "{label}"; the labels here are: {labels}')
    ctx.outcome.summary = f'read {label}: "{clip(values[0], 100)}"'
    return values[0]


async def _text_of(ctx: StepContext, what: str) -> str:
    """Tries the words as a field's name, a label, a dialog's title and a heading, and last as any element."""
    page = await loaded(ctx.driver)
    scope = page.modal or page.root
    if not REF.fullmatch(what) and await select(ctx.driver, what, page) is None:
        if len(fields := [each for each in scope.walk() if each.is_field and fold(each.name) == fold(what)]) == 1:
            return _content_of(fields[0])
        facts, under = facts_named(what, scope), section_named(what, scope)
        is_a_title = len(under) > 1 and label(under[0].text) == label(what) and label(what) not in map(label, facts)
        if facts and not is_a_title:  # a heading in these very words outweighs a label that is only like them
            return "\n".join(facts.values())
        if page.modal and fold(title_of(page.modal)) == fold(what):
            return visible_text(page.modal)
        if section := under[1:] or beside_label(what, scope):
            _refuse_if_cut(page, *section)
            return visible_text(*section)
    found = await resolve(ctx.driver, what, page, "any")
    if not isinstance(found, Element):
        raise Refused("invalid", "target: read needs an element, not a point")
    if opens_a_section(found) and fold(found.name) == fold(what):
        if not (found.has("expanded") and (section := disclosed_by(found))):
            raise Refused("invalid", f"{found} opens a section that is not shown: click it first")
        _refuse_if_cut(page, *section)
        return visible_text(*section)
    _refuse_if_cut(page, found)
    return _content_of(found)


def _refuse_if_cut(page: Snapshot, *needed: Element) -> None:
    """Raises if the page was too large to read whole, and these parts reach to where the reading stopped."""
    if page.truncated and any(page.elements[-1].within(each) or page.elements[-1] is each for each in needed):
        raise PageError("the page is too large to read to its end, and the answer may lie in the rest")


async def _text_in(ctx: StepContext, what: str, row: Record) -> str:
    cells = as_data((await record_on_page(ctx.driver, row)).row)["cells"]
    if column := best_label(what, list(cells)):
        return cells[column]
    try:
        aim = await target_in(ctx.driver, row, what, "any")
        assert isinstance(aim.at, Element)
        return _content_of(aim.at)
    except Refused as refusal:
        raise Refused(refusal.kind, f"{refusal}; its columns are {', '.join(cells)}") from None


def _content_of(element: Element) -> str:
    if state := switch_state(element):
        return state
    return (element.value or "") if element.is_field else (visible_text(element) or element.name)


@skill(effect="reads")
async def exists(ctx: StepContext, what: Subject, row: Record | None = None) -> bool:
    """Say whether the page now shows this control or these words."""
    is_there = await (_is_there(ctx, what) if row is None else _is_in(ctx, what, row))
    ctx.outcome.summary = f'"{what}" is {"there" if is_there else "not there"}'
    if not (is_there or row) and (menu := _closed_menu_with(what, await ctx.driver.look())):
        ctx.outcome.remarks.append(f"the closed menu {menu} has it, and a click would find it there")
    return is_there


def _closed_menu_with(what: str, page: Snapshot) -> Element | None:
    menus = (each for each in page.controls if not each.is_field)
    return next(
        (each for each in menus if fold(what) in map(fold, each.attributes.get("offers", "").splitlines())), None
    )


async def _is_there(ctx: StepContext, what: str, scope: Element | None = None) -> bool:
    """A program branches on this, so near spellings and like meanings do not count."""
    page = await loaded(ctx.driver)
    if REF.fullmatch(what):
        return any(each.ref == what for each in (scope or page.root).walk())
    if (selected := await select(ctx.driver, what, page)) is not None:
        return any(not scope or each.within(scope) for each in selected)
    is_there = bool(printed_as(what, list((scope or page.root).walk()))) or _shows(scope or page.root, what)
    if not (is_there or scope):
        _refuse_if_cut(page, page.elements[-1])
    return is_there


async def _is_in(ctx: StepContext, what: str, row: Record) -> bool:
    try:
        record = (await record_on_page(ctx.driver, row)).row.element
    except Refused as refusal:
        if refusal.kind == "absent":
            return False
        raise
    await seek(ctx.driver, "hover", target=record)
    return await _is_there(ctx, what, (await record_on_page(ctx.driver, row)).row.element)


def _shows(scope: Element, text: str) -> bool:
    return says(shown(scope), text) or any(says(each.name, text) for each in scope.walk())


@skill(effect="reads")
async def expect(
    ctx: StepContext, text: Annotated[str, Field(min_length=1)], seconds: Annotated[float, Field(ge=0, le=3600)] = 10
) -> None:
    """Wait until the page shows this text, and fail if it does not."""
    budget = ctx.driver.budget
    deadline, ctx.outcome.summary = budget.seconds_used + seconds, f'saw "{text}"'
    earlier = ctx.driver.steps[-2:-1]
    # If the previous step's write is in doubt over a message that has this text, the write now counts as accepted.
    ctx.driver.ledger.expected(text, [each for step in earlier for each in step.outcome.writes])
    if any(says(message.text, text) for step in earlier for message in step.outcome.messages):
        return  # a toast may have gone already
    while not _shows((await ctx.driver.look()).root, text):
        left = deadline - budget.seconds_used
        if left <= 0 or not (await seek(ctx.driver, "wait", seconds=left)).ok:
            ctx.outcome.summary, ctx.outcome.problem = f'waited for "{text}"', f'the page does not show "{text}"'
            return
