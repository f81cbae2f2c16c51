"""Sets a group that has a control for each answer, such as radio buttons, checkboxes, a row of buttons or stars."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.options import not_offered
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.toggles import is_ticked
from surefoot.actions.gestures.values import is_on, is_yes_or_no
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element
from surefoot.core.text import has_letters, words
from surefoot.grounding.choices import matching_options
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import described


def radios_with(radio: Element) -> list[Element]:
    """Returns the radio's group: those of its `name` in its form or radiogroup, or the nearest unnamed ones."""
    name = radio.attributes.get("name")
    for holder in radio.ancestors():
        radios = [each for each in holder.walk() if each.role == "radio" and each.attributes.get("name") == name]
        if len(radios) > 1 and (not name or holder.role in ("radiogroup", "form", "page")):
            return radios
    return [radio]


def answers_like(wanted: str, controls: list[Element]) -> list[Element]:
    """Returns the controls that match by label (True matches "Yes", 4 matches "4 stars"), or by position if unlabelled."""
    if found := matching_options(wanted, [each.name for each in controls]):
        return [controls[at] for at in found]
    if by_a_part := [each for each in controls if matching_options(wanted, [part.name for part in each.children])]:
        return by_a_part
    if wanted.isdecimal():
        if numbered := [each for each in controls if words(each.name)[:1] == (wanted,)]:
            return numbered
        # Five stars all have one label, or none. A name that was guessed, as from an icon, is no label.
        labels = {(each.text or "") if each.has("guessed") else each.name for each in controls}
        is_a_scale = len(labels) == 1 or not any(has_letters(each.name) or words(each.name) for each in controls)
        return controls[int(wanted) - 1 : int(wanted)] if is_a_scale and int(wanted) else []
    yes_or_no = [each for each in controls if words(each.name) and is_yes_or_no(each.name)]
    return [each for each in yes_or_no if is_yes_or_no(wanted) and is_on(each.name) == is_on(wanted)]


async def set_group(ctx: StepContext, controls: list[Element], wanted: list[str], only: bool) -> None:
    """Selects the wanted answers. With `only`, it also unticks the others."""
    answers = [each for each in controls if each.is_toggle or not each.is_field]
    chosen = [_answer(ctx, each, answers) for each in wanted]
    takes_one = not any(each.is_toggle and each.role != "radio" for each in answers)
    if len(chosen) != 1 and all(each.role == "radio" for each in answers):
        raise Refused("invalid", f"{described(ctx.element)} takes only one")
    for answer in answers:
        is_wanted = answer in chosen
        # Among radios or plain buttons, choosing one answer is expected to clear the others.
        is_in_the_way = only and not is_wanted and (len(chosen) != 1 or not takes_one)
        if is_wanted or is_in_the_way:
            await _set(ctx, answer, is_wanted, is_a_scale=wanted[:1] != [answer.name] and "".join(wanted).isdecimal())
    ctx.outcome.value = ", ".join(each.name or text for each, text in zip(chosen, wanted, strict=True))


def _answer(ctx: StepContext, wanted: str, answers: list[Element]) -> Element:
    found = answers_like(wanted, answers)
    if len(found) != 1:
        raise not_offered(ctx.element, wanted, [each.name for each in answers], len(found))
    if looks_like_commit(found[0]) and not any(map(is_ticked, answers)):
        # With no answer selected, nothing shows that these are choices, and the click might save or send something.
        raise Refused("invalid", f"{described(found[0])} is not a field")
    return found[0]


async def _set(ctx: StepContext, answer: Element, on: bool, is_a_scale: bool) -> None:
    """Ticks or unticks an answer. Lowering a rating from 5 stars to 3 needs a click, though the third is lit."""
    now = find_again(answer, await ctx.driver.look()) or answer
    siblings = [each for each in (now.closest("radiogroup", "list") or now).walk() if each.role == now.role]
    is_rated_higher = is_a_scale and any(map(is_ticked, siblings[siblings.index(now) + 1 :]))
    if now.is_toggle and not is_rated_higher:
        await ctx.must("check", target=now, on=on)
    elif is_rated_higher or is_ticked(now) != on:
        clicked = await ctx.must("click", target=now)
        after = find_again(now, await ctx.driver.look())
        others = after.parent.children if after and after.parent else []
        # A button may not show its state, so the click has failed only if nothing happened or a sibling is selected.
        if after and is_ticked(after) != on and (clicked.no_effect or any(map(is_ticked, others))):
            ctx.outcome.problem = f"{described(now)} did not take the click"
