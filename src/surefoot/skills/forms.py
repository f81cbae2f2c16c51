"""Implements `fill_form`, which fills fields across a form's tabs and submits only if they still hold their values.

A page may undo an entry, as when choosing a country resets the town. So what each field showed just after it was set is
compared with what it shows at the end. A fold is a tab or a collapsed section, which is opened to reach a field.
A match `is_whole` if the label is the control's whole name, and not only a part of it.
"""

from __future__ import annotations

from dataclasses import dataclass

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.fill import controls_for
from surefoot.actions.gestures.popups import suggestions
from surefoot.actions.gestures.readback import choices_of, find_again
from surefoot.actions.gestures.toggles import is_ticked
from surefoot.actions.gestures.values import Value, holds_same
from surefoot.actions.registry import Target, skill
from surefoot.actions.targets import resolve, resolve_target
from surefoot.core.errors import Refused
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import LIST_ROLES, Element, Snapshot
from surefoot.core.text import clip
from surefoot.grounding.exact import Named, find_named
from surefoot.grounding.names import is_called
from surefoot.grounding.rank import Wanted
from surefoot.perception.context import described, form_of
from surefoot.perception.records import record_of
from surefoot.perception.refs import REF
from surefoot.skills.folds import MOST_FOLDS, is_a_fold, open_fold, open_tab


@dataclass
class _Entry:
    label: str
    value: Value
    controls: list[Element]
    shown: list[str]
    """This is what each control showed just after it was set."""
    tab: Element | None
    """This is the form's tab that was open at the time."""


@skill()
async def fill_form(ctx: StepContext, fields: dict[str, Value], submit: Target | None = None) -> None:
    """Set any fields by label, across tabs; check that all still hold; then click that form's `submit`."""
    entries: list[_Entry] = []
    for label, value in fields.items():
        try:
            entries.append(await _fill_field(ctx, label, value))
        except Refused as refusal:
            ctx.outcome.problem = f"{label}: {refusal}"
            break
    labels = ", ".join(each.label for each in entries)
    ctx.outcome.summary = f"filled {len(entries)} of {len(fields)} fields" + (f": {labels}" if labels else "")
    if ctx.outcome.ok and (submit or len(entries) > 1):
        ctx.outcome.problem = await _lost_value(ctx, entries, is_sent_next=bool(submit))
    if submit and ctx.outcome.problem:
        ctx.outcome.problem += f'; "{submit}" was not pressed'
    elif submit:
        await _submit(ctx, submit, entries)


async def _submit(ctx: StepContext, submit: str, entries: list[_Entry]) -> None:
    try:
        sent = await ctx.do("click", target=await _button(ctx, submit, entries))
    except Refused as refusal:
        sent = Outcome("click", str(refusal), refusal.kind)
    if sent.refusal == "needs_human":
        raise Refused(sent.refusal, sent.summary)
    ctx.outcome.summary += f"; {sent.summary}" if not sent.refusal else ""
    ctx.outcome.problem = f"{submit}: {sent.summary}" if sent.refusal else sent.problem
    if sent.no_effect:
        ctx.outcome.remarks.append(f'"{submit}" had no effect')


async def _button(ctx: StepContext, submit: str, entries: list[_Entry]) -> Element | str:
    """Returns the button of that name nearest to the fields, or else the name itself. It refuses another form's button."""
    page = await _reveal(ctx, submit, "clickable")
    nodes = [each.node for entry in reversed(entries) for each in await _controls_now(ctx, entry)]
    if not (fields := [page.by_node[each] for each in nodes if each in page.by_node]):
        return submit
    named = [each for each in page.controls if not each.is_field and is_called(each.name, submit)]
    found = [*named] if named else [await resolve(ctx.driver, submit, page, "clickable")]
    if all(isinstance(each, Element) and _belongs_to_another_form(each, fields) for each in found):
        raise Refused("not_found", "it belongs to another form than the one that was filled")
    own = [each for each in named if not _belongs_to_another_form(each, fields)]
    for holder in fields[0].ancestors():
        near = [each for each in own if each.within(holder)]
        senders = [each for each in near if each.has("submits")]
        # A long form may have the same Save at its top and its bottom. Those of two rows are different buttons.
        are_all_alike = len({(form_of(each), record_of(each)) for each in senders}) == 1
        if len(near) == 1 or are_all_alike:
            return (senders or near)[0]
        if near:
            raise Refused("ambiguous", f"it could be any of: {', '.join(map(described, near))}")
    return submit


def _belongs_to_another_form(button: Element, fields: list[Element]) -> bool:
    """Returns True if the button belongs to another form. One in no form, as in a toolbar, may submit any."""
    form = button.closest("form")
    if not form or any(each.within(form) for each in fields):
        return False
    return any(each.is_field for each in form.walk()) or any(each.closest("form") for each in fields)


async def _fill_field(ctx: StepContext, label: str, value: Value) -> _Entry:
    page = await _reveal(ctx, label, "field")
    aim = await resolve_target(ctx.driver, label, page, "field")
    if not isinstance(target := aim.at, Element):
        raise Refused("invalid", "a field is needed, not a point")
    ctx.block_further_writes(aim.doubt)  # only if the label is just a part of the field's name
    outcome = await ctx.must("fill", target=target, text=value)
    before, page = page, await ctx.driver.look()
    if target.role in LIST_ROLES and suggestions(before, page, target):  # it may drop what is only typed
        await ctx.tab.call(target.node, "blur")
        now = find_again(target, page := await ctx.look())
        if not (now and (await choices_of(ctx, now)).has(outcome.value or "")):
            raise Refused("absent", outcome.summary)
    target = find_again(target, page) or target
    controls = [each for each in controls_for(target, value) if each.node in page.by_node] or [target]
    shown = [await _shown(ctx, each) if each.node in page.by_node and not page.dialog else "" for each in controls]
    return _Entry(label, value, controls, shown, open_tab(target, page))


async def _shown(ctx: StepContext, control: Element) -> str:
    if control.is_toggle:
        return "on" if is_ticked(control) else "off"
    if control.role in LIST_ROLES and not control.options:
        return ", ".join(sorted((await choices_of(ctx, control)).labels))
    if control.value is not None:
        return control.value
    return f"{control.attributes.get('text', control.text)}{' (on)' if is_ticked(control) else ''}"


async def _lost_value(ctx: StepContext, entries: list[_Entry], is_sent_next: bool) -> str:
    """Describes the first field that lost its value, visible ones first. A missing field counts only before a submit."""
    page = await ctx.look()
    if page.dialog:
        return f"a dialog is open: {page.dialog}" if is_sent_next else ""
    last_tab, switched_tab = entries[-1].tab if entries else None, False
    for entry in sorted(entries, key=lambda each: find_again(each.controls[0], page) is None):
        now = await _controls_now(ctx, entry)
        if not now and entry.tab and is_sent_next:
            switched_tab = await open_fold(ctx.driver, entry.tab)
            now = await _controls_now(ctx, entry)
        if not now and is_sent_next and not any(each.is_file for each in entry.controls):
            return f"{entry.label} is no longer shown"
        for control, was in zip(now, entry.shown, strict=False):
            if not (control.is_file or holds_same(was, held := await _shown(ctx, control))):
                return f'{entry.label} no longer holds its value: {described(control)} is now "{clip(held, 80)}"'
    if switched_tab and last_tab:
        await open_fold(ctx.driver, last_tab)
    return ""


async def _controls_now(ctx: StepContext, entry: _Entry) -> list[Element]:
    """Finds an entry's controls on the current page, falling back to its label if the page has reloaded."""
    page = await ctx.driver.look()
    found = [now for each in entry.controls if (now := find_again(each, page))]
    if len(found) == len(entry.controls):
        return found
    match = _named(entry.label, page, "field")
    is_the_same = match and (match.is_whole or match.element.name == entry.controls[0].name)
    return controls_for(match.element, entry.value) if match and is_the_same else []


async def _reveal(ctx: StepContext, label: str, wanted: Wanted) -> Snapshot:
    """Opens the tab or collapsed section that contains this label, unless the label is already visible.

    If a partial match is visible, only that form's tabs are tried, since leaving the form might lose its values.
    """
    page = await ctx.driver.look()
    if page.dialog or REF.fullmatch(label) or label.startswith(("css=", "xpath=", "#", "//")):
        return page
    here = _named(label, page, wanted)
    if here and here.is_whole:
        return page
    holder = form_of(here.element) if here else page.modal or page.root
    folds = [each for each in holder.walk() if is_a_fold(each)][:MOST_FOLDS] if holder else []
    first_open_tab = open_tab(folds[0], page) if folds else None
    for fold in folds:
        if await open_fold(ctx.driver, fold):
            found = _named(label, page := await ctx.driver.look(), wanted)
            if found and (found.is_whole or not here):
                return page
    if first_open_tab:
        await open_fold(ctx.driver, first_open_tab)
    return await ctx.driver.look()


def _named(label: str, page: Snapshot, wanted: Wanted) -> Named | None:
    try:
        return find_named(label, page, wanted)
    except Refused:
        return None
