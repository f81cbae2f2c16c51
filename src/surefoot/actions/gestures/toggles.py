"""Defines the `check` action, which sets checkboxes, radio buttons and switches."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.pointer import click_element
from surefoot.actions.gestures.popups import asks_a_question
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.registry import Target, built_in
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element
from surefoot.grounding.fields import controls_of
from surefoot.perception.context import described


def is_ticked(control: Element) -> bool:
    """Returns whether a control is on. A button that serves as a switch is on when it is selected or current."""
    return control.has("checked") or (not control.is_toggle and bool(control.states & {"selected", "current"}))


@built_in(effect="sets", wants="toggle")
async def check(ctx: StepContext, target: Target, on: bool = True) -> None:
    """Bring a checkbox, radio button or switch to the state wanted."""
    if len(controls := controls_of(ctx.element)) > 1:
        raise Refused("ambiguous", f"{described(ctx.element)} is any of: {', '.join(map(described, controls[:5]))}")
    await set_toggle(ctx, on)


async def set_toggle(ctx: StepContext, on: bool) -> None:
    toggle, state, verb = ctx.element, "on" if on else "off", "check" if on else "uncheck"
    ctx.outcome.value = state
    if is_ticked(toggle) == on:
        ctx.outcome.summary = f"{described(toggle)} was already {state}"
        return
    if not on and toggle.role == "radio":
        raise Refused("invalid", f"{described(toggle)} goes off only when another of its group is chosen")
    ctx.outcome.summary = f"{verb}ed {described(toggle)}"
    await click_element(ctx)
    after = await ctx.look()
    now = find_again(toggle, after)
    is_asking = asks_a_question(ctx.before, after) or (now and after.behind_modal(now))
    if now and is_ticked(now) != on and not is_asking:
        ctx.outcome.summary, ctx.outcome.value = f"tried to {verb} {described(toggle)}", "off" if on else "on"
        ctx.outcome.problem = f"it is still {ctx.outcome.value}"
