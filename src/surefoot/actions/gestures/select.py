"""Choosing from a list: a native `<select>`, or a widget that opens, searches and scrolls."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.fields import enter_field, suggestions
from surefoot.actions.registry import Target, built_in
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, mentions
from surefoot.grounding.choices import matching_options
from surefoot.grounding.profile import shown_in
from surefoot.perception.context import described
from surefoot.perception.page_state import is_loading

_MOST_SCROLLS = 30


@built_in(effect="sets", wants="field")
async def select(ctx: StepContext, target: Target, option: str | list[str]) -> None:
    """Choose an option of a dropdown or list by its label. A list that takes several keeps those it has."""
    wanted = [option] if isinstance(option, str) else option
    ctx.outcome.summary = f'selected "{", ".join(wanted)}" in {described(ctx.element)}'
    if ctx.element.options:
        await _select_natively(ctx, wanted)
    elif len(wanted) == 1:
        await _select_in_widget(ctx, wanted[0])
    else:
        for each in wanted:
            ctx.outcome.value = (await ctx.must("select", target=ctx.element, option=each)).value


def _not_offered(field: Element, wanted: str, labels: list[str], fitting: int) -> Refused:
    listed = clip(", ".join(label for label in labels if label.strip(" -")), 300)
    if fitting:
        return Refused("ambiguous", f'{described(field)} has {fitting} options like "{wanted}"')
    return Refused("absent", f'{described(field)} has no option "{wanted}"' + (listed and f"; it shows: {listed}"))


async def _select_natively(ctx: StepContext, wanted: list[str]) -> None:
    field, chosen = ctx.element, []
    labels = [each.label for each in field.options]
    if len(wanted) > 1 and not field.has("multiple"):
        raise Refused("invalid", f"option: {described(field)} takes only one")
    for each in wanted:
        fitting = matching_options(each, labels)
        if len(fitting) != 1:
            raise _not_offered(field, each, labels, len(fitting))
        if field.options[fitting[0]].disabled:
            raise Refused("absent", f'"{each}" is disabled in {described(field)}')
        chosen.append(fitting[0])
    if not all(field.options[index].selected for index in chosen):
        await ctx.reach()
        await ctx.tab.call(field.node, "selectOptions", chosen)
        ctx.outcome.remarks.append("by script, as for any native list")
    now = (await ctx.look()).by_node.get(field.node)
    ctx.outcome.value = now.value if now else labels[chosen[0]]
    selected = {each.label for each in now.options if each.selected} if now else set(labels)
    if not selected.issuperset(labels[index] for index in chosen) and not (ctx.outcome.writes or ctx.tab.dialog):
        ctx.outcome.problem = f'it holds "{ctx.outcome.value}" instead'


async def _select_in_widget(ctx: StepContext, wanted: str) -> None:
    field = ctx.element
    is_open = field.has("expanded") and not field.has("editable")
    box = None if is_open else await enter_field(ctx)
    page = await _loaded(ctx)
    found = _options_like(wanted, _offered(ctx, page), strictly=box is not None)
    if box and not found:
        if box[1]:
            await ctx.input.key("Control+A")
        await ctx.input.type(wanted)
        page = await _loaded(ctx)
        found = _options_like(wanted, _offered(ctx, page))
    for _ in range(_MOST_SCROLLS):
        panel = next((each for option in _offered(ctx, page)[:1] for each in option.ancestors() if each.scroll), None)
        if found or not (panel and panel.scroll and panel.scroll.y < panel.scroll.max_y - 1):
            break
        await ctx.do("scroll", target=panel, direction="down")
        page = await _loaded(ctx)
        found = _options_like(wanted, _offered(ctx, page))
    if len(found) != 1 or found[0].has("disabled"):
        labels = [each.name for each in _offered(ctx, page)]
        await _close(ctx, clear=box is not None and bool(labels))
        if not labels:
            raise Refused("not_found", f"{described(field)} opened no list")
        raise _not_offered(field, wanted, labels, len(found) if len(found) > 1 else 0)
    await _pick(ctx, found[0])


async def _pick(ctx: StepContext, option: Element) -> None:
    field, label = ctx.element, option.name
    if not (option.has("selected") and mentions(_around(field), label)):  # a second click would take it off again
        await ctx.must("click", target=option)
    await _close(ctx)
    page = await ctx.look()
    now = page.by_node.get(field.node)
    ctx.outcome.value = label
    parts = [label, *(each.name for each in option.walk() if each.role == "text"), ctx.step.params["option"]]
    shown = _around(now) if now else shown_in(page.root)
    if not any(mentions(shown, str(each)) for each in parts) and page.root.node == ctx.before.root.node:
        ctx.outcome.problem = f'it does not show "{label}"'


def _around(field: Element) -> str:
    """Chosen options are often drawn beside the input, not in it."""
    return " ".join(
        shown_in(each) for each in (field, *[*field.ancestors()][:2]) if each is field or each.box.height < 200
    )


def _offered(ctx: StepContext, page: Snapshot) -> list[Element]:
    options = [each for each in page.controls if each.role == "option" and not page.behind_modal(each)]
    new = suggestions(ctx.before, page, ctx.element)
    return [each for each in new if each.role == "option"] or new or options


def _options_like(wanted: str, options: list[Element], strictly: bool = False) -> list[Element]:
    """Before a search, only the whole label will do: a better match may not have been loaded yet."""
    found = [options[index] for index in matching_options(wanted, [each.name for each in options])]
    if strictly:
        return [each for each in found if each.name.casefold() == wanted.casefold()]
    parts = (each for each in options if matching_options(wanted, [part.name for part in each.children]))
    return found or list(parts)


async def _loaded(ctx: StepContext) -> Snapshot:
    page = await ctx.look()
    for _ in range(3):
        waiting = any(lexicon("page")["loading"].begins(each.name) for each in _offered(ctx, page)[:1])
        if not (waiting or (is_loading(page) and not is_loading(ctx.before))):
            break
        await ctx.do("wait", seconds=2)
        page = await ctx.look()
    return page


async def _close(ctx: StepContext, clear: bool = False) -> None:
    """Escape comes last, and only for a list that is still open: otherwise it would close the dialog around it."""
    if clear:
        await ctx.input.key("Control+A")
        await ctx.input.key("Delete")
    for key in ("Escape",) if not ctx.before.modal else ("", "Escape"):
        page = await ctx.look()
        if page.dialog or not any(
            each.role == "option" or not each.within(ctx.element) for each in suggestions(ctx.before, page, ctx.element)
        ):
            return
        await (ctx.input.key(key) if key else ctx.tab.call(page.root.node, "blur"))
