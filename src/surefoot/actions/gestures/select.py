"""Defines the `select` action, which chooses options in a native `<select>`, a custom dropdown or a tag input.

A native list is set by script, and a group of radios or boxes by `set_group`. Any other is opened and clicked through
`Dropdown`. Each is then read back, and the step has a problem if it does not hold what was asked for. A "listbox" is
always open, and shows unchosen options too.
"""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.dropdown import Dropdown
from surefoot.actions.gestures.groups import set_group
from surefoot.actions.gestures.options import not_offered, offers_to_create, options_like
from surefoot.actions.gestures.popups import label_of
from surefoot.actions.gestures.readback import Choices, choices_of, find_again
from surefoot.actions.registry import Target, built_in
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element
from surefoot.grounding.choices import likeliest_options, matching_options
from surefoot.grounding.fields import controls_of
from surefoot.perception.context import described

_MOST_TAGS = 200


@built_in(effect="sets", wants="field")
async def select(ctx: StepContext, target: Target, option: str | list[str]) -> None:
    """Choose an option of a dropdown or list by its label. A list that takes several keeps those it has."""
    wanted, field = [option] if isinstance(option, str) else option, ctx.element
    told = f'"{", ".join(wanted)}" in {described(field)}'
    ctx.outcome.summary = f"tried to select {told}"
    if field.options:
        await select_natively(ctx, wanted)
    elif field.role != "listbox" and len(controls := controls_of(field)) > 1:
        await set_group(ctx, controls, wanted, only=False)
    elif len(wanted) != 1:
        await choose_several(ctx, wanted, only=False)
    elif dropdown := await opened(ctx, wanted[0]):
        await dropdown.take(wanted[0], await dropdown.find(wanted[0]))
    if ctx.outcome.ok:
        ctx.outcome.summary = f"selected {told}"


async def select_natively(ctx: StepContext, wanted: list[str], only: bool = False, loosely: bool = False) -> None:
    field, chosen = ctx.element, []
    labels, only = [each.label for each in field.options], only and field.has("multiple")
    if len(wanted) != 1 and not field.has("multiple"):
        raise Refused("invalid", f"option: {described(field)} takes only one")
    for each in wanted:
        fitting = (likeliest_options if loosely else matching_options)(each, labels)
        if len(fitting) != 1:
            raise not_offered(field, each, labels, len(fitting))
        if field.options[fitting[0]].disabled:
            raise Refused("absent", f'"{each}" is disabled in {described(field)}')
        chosen.append(fitting[0])
    held = {at for at, each in enumerate(field.options) if each.selected}
    if not held.issuperset(chosen) or (only and held != set(chosen)):
        await ctx.reach()
        await ctx.tab.call(field.node, "selectOptions", chosen, only)
        ctx.outcome.remarks.append("by script, as for any native list")
    now = find_again(field, await ctx.look())
    asked = {labels[at] for at in chosen}
    ctx.outcome.value = now.value if now else ", ".join(asked)
    selected = {each.label for each in now.options if each.selected} if now else asked
    is_right = selected == asked if only else selected >= asked
    if not (is_right or ctx.outcome.writes or ctx.tab.dialog):
        ctx.outcome.problem = f'it holds "{ctx.outcome.value}" instead'


async def opened(ctx: StepContext, wanted: str) -> Dropdown | None:
    """Opens the dropdown, or returns None if it already shows the value. Text that was only typed does not count."""
    field = ctx.element
    shown = await choices_of(ctx, field)
    shows_only_its_name = not field.is_field and shown.labels == [ctx.step.params["target"]]  # as a menu button does
    is_only_typed = field.has("editable") and shown.typed
    if shown.has(wanted) and not (shows_only_its_name or is_only_typed or field.role == "listbox"):
        ctx.outcome.value = wanted
        ctx.outcome.remarks.append("it was already so")
        return None
    dropdown = Dropdown(ctx, shown)
    await dropdown.open()
    return dropdown


async def choose_several(ctx: StepContext, wanted: list[str], only: bool, may_add: bool = False) -> None:
    """Chooses each option. `only` then removes the others, and `may_add` types a tag that the list does not offer."""
    dropdown = Dropdown(ctx, await choices_of(ctx, ctx.element))
    labels = [each for each in wanted if dropdown.shown.has(each) and ctx.element.role != "listbox"]
    await dropdown.open()
    if may_add and await _is_a_path(ctx, dropdown, wanted):
        await dropdown.take(" / ".join(wanted), await dropdown.follow(wanted))
        return
    for each in wanted:
        if each not in labels:
            await dropdown.reopen()
            try:
                labels.append(await _add(ctx, dropdown, each, may_add))
            except Refused as refusal:
                if all(map(dropdown.shown.has, labels)):  # nothing has been added yet
                    raise
                ctx.outcome.problem = f"{refusal}; those before it were added"
                return
    if only:
        await _deselect_others(ctx, dropdown, labels)
    await _close_and_read_back(ctx, dropdown, labels, only)


async def _close_and_read_back(ctx: StepContext, dropdown: Dropdown, labels: list[str], only: bool) -> None:
    """Checks the choices by what the closed control lists, or by its list's ticks if it only says "3 selected"."""
    await dropdown.look()
    ticked = [label_of(each) for each in dropdown.options if each.states & {"checked", "selected"}]
    offered = list(map(label_of, dropdown.options))
    await dropdown.close()
    if (shown := await _shown(ctx)) is None:
        return
    held = [label for label, _ in shown.tags] or [each for each in offered if shown.has(each)]
    if not held or ctx.element.role == "listbox":
        held = ticked or [*filter(shown.has, labels)]
    ctx.outcome.value = ", ".join(held)
    is_cut_short = any(each.startswith("+") for each in shown.texts)  # as in "Design, Legal, +2"
    chosen = held + ticked if is_cut_short else held
    is_one_missing = any(not matching_options(each, chosen) for each in labels)
    if is_one_missing or (only and any(not matching_options(each, labels) for each in held)):
        ctx.outcome.problem = f'it holds "{ctx.outcome.value}" instead'


async def _is_a_path(ctx: StepContext, dropdown: Dropdown, wanted: list[str]) -> bool:
    """Returns whether the values are a path through a cascading menu, which they are if the first opens a submenu."""
    first = options_like(wanted[0], dropdown.options) if len(wanted) > 1 else []
    return len(first) == 1 and first[0].role != "treeitem" and await ctx.tab.call(first[0].node, "opensALevel")


async def _shown(ctx: StepContext) -> Choices | None:
    page = await ctx.look()
    now = None if page.dialog else find_again(ctx.element, page)
    return await choices_of(ctx, now) if now else None


async def _add(ctx: StepContext, dropdown: Dropdown, wanted: str, may_add: bool) -> str:
    """Chooses one option, and returns its label. With `may_add`, it falls back on a new tag and then a loose match."""
    found = await dropdown.find(wanted)
    if len(found) == 1 and not found[0].has("disabled"):
        if not found[0].has("selected") or ctx.element.role != "listbox":
            await dropdown.pick(found[0])
        return label_of(found[0])
    if may_add and not found and dropdown.box and dropdown.box.is_own:
        await dropdown.box.type_over(wanted)
        options = [each for each in await dropdown.look() if each.interactive and not each.has("disabled")]
        if offer := next((each for each in options if offers_to_create(each, wanted)), None):
            await dropdown.create(offer, wanted)
            return wanted
        if not options:  # otherwise Enter would take the first of them
            await dropdown.box.press_enter()
            if not await dropdown.box.read():
                return wanted
    if may_add and not found and len(found := await dropdown.loose_matches(wanted)) == 1:
        return await _add(ctx, dropdown, label_of(found[0]), may_add=False)
    raise await dropdown.refuse(wanted, found)


async def _deselect_others(ctx: StepContext, dropdown: Dropdown, keep: list[str]) -> None:
    """Removes the other choices with each tag's remove button, or else by clicking each chosen option again."""
    tried: set[str] = set()
    for _ in range(_MOST_TAGS):
        shown = await _shown(ctx) or Choices()
        crosses = {label: cross for label, cross in shown.tags if not matching_options(label, keep)}
        if label := next((each for each in crosses if each not in tried), None):
            await ctx.input.click(crosses[label])
        elif shown.tags:
            return
        else:
            await dropdown.reopen()
            chosen = (each for each in dropdown.options if _is_chosen(each, ctx.element, shown))
            option = next((each for each in chosen if label_of(each) not in (*keep, *tried)), None)
            if not option:
                return
            label = label_of(option)
            await ctx.must("click", target=option)
        tried.add(label)


def _is_chosen(option: Element, field: Element, shown: Choices) -> bool:
    return option.has("checked") or (option.has("selected") if field.role == "listbox" else shown.has(label_of(option)))
