"""Sets numbers that cannot be typed: sliders, meters, and steppers with plus and minus buttons."""

from __future__ import annotations

import re
from decimal import Decimal

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.values import number_in
from surefoot.actions.registry import Target, built_in
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Point
from surefoot.perception.context import described

_MOST_STEPS = 600
_ROUNDS = 4
"""The first round presses one key to measure the step size, and the others cover the remaining distance."""


def _number(value: str) -> Decimal:
    if (number := number_in(value)) is None or re.search(r"\d[eE][+-]?\d", value):
        raise Refused("invalid", f'value: "{value}" is not a plain number')
    return number


def _steps(now: Decimal, wanted: Decimal, stride: Decimal) -> int:
    """Returns how many presses reach the wanted value. While the `stride` of one press is unknown (0), it is one."""
    return min(round(abs(wanted - now) / stride), _MOST_STEPS) if stride else int(now != wanted)


def _report(ctx: StepContext, now: Decimal, wanted: Decimal) -> None:
    ctx.outcome.value = f"{now.normalize():f}"
    if now != wanted:
        ctx.outcome.problem = f"it stops at {ctx.outcome.value}, not at {wanted}"


@built_in(effect="sets", wants="field")
async def slide(ctx: StepContext, target: Target, value: str) -> None:
    """Move a slider to a value."""
    await set_slider(ctx, value)
    ctx.outcome.summary = f"moved {described(ctx.element)} to {ctx.outcome.value}"


async def set_slider(ctx: StepContext, value: str) -> None:
    """Moves a slider with the arrow keys, or with a click on its track if it ignores them."""
    slider, wanted = ctx.element, _number(value)
    less, more = ("ArrowDown", "ArrowUp") if slider.role == "spinbutton" else ("ArrowLeft", "ArrowRight")

    async def position() -> Decimal:
        nonlocal slider
        await ctx.settle(patience=0)
        slider = find_again(slider, await ctx.driver.look()) or slider
        return number_in(await ctx.tab.call(slider.node, "value") or "") or Decimal(0)

    await ctx.reach()
    now = start = await position()
    stride = Decimal(0)
    for _ in range(_ROUNDS):
        await ctx.tab.call(slider.node, "focus")
        await ctx.input.repeat(more if wanted > now else less, _steps(now, wanted, stride))
        was, now = now, await position()
        if now in (was, wanted):
            break
        stride = stride or abs(now - was)
    least, most = (number_in(slider.attributes.get(name, usual)) for name, usual in (("min", "0"), ("max", "100")))
    ignored_the_keys = now == start and now != wanted
    if ignored_the_keys and least is not None and most is not None and least < most and least <= wanted <= most:
        spot = await ctx.tab.call(slider.node, "pointOnTrack", float((wanted - least) / (most - least)))
        if spot:
            await ctx.input.click_at(Point(**spot))
            now = await position()
    _report(ctx, now, wanted)


def stepper_of(controls: list[Element]) -> tuple[Element, Element] | None:
    """Returns the minus and plus buttons, if the controls form a stepper."""

    def button(signs: tuple[str, ...], sense: str) -> Element | None:
        fitting = (each for each in controls if each.name in signs or lexicon("controls")[sense].occurs_in(each.name))
        return next((each for each in fitting if not each.is_field), None)

    down, up = button(("-", "−", "–"), "step_down"), button(("+",), "step_up")
    return (down, up) if down and up and down is not up and len(controls) <= 3 else None


async def set_stepper(ctx: StepContext, buttons: tuple[Element, Element], value: str) -> None:
    (minus, plus), wanted, stride = buttons, _number(value), Decimal(0)
    now = await _stepper_value(ctx, buttons)
    for _ in range(_MOST_STEPS):
        button = find_again(plus if wanted > now else minus, await ctx.driver.look())
        if not (button and _steps(now, wanted, stride)) or button.has("disabled"):
            break
        await ctx.input.click(button.node)
        was, now = now, await _stepper_value(ctx, buttons)
        if not (stride := abs(now - was)):
            break
    _report(ctx, now, wanted)


async def _stepper_value(ctx: StepContext, buttons: tuple[Element, Element]) -> Decimal:
    page = await ctx.look()
    down, up = (find_again(each, page) for each in buttons)
    holder = next((each for each in down.ancestors() if up.within(each)), None) if down and up else None
    parts = [each for each in holder.walk() if not each.children] if holder else []
    numbered = [each for each in parts if number_in(each.value or each.text) is not None]
    if not (down and numbered):
        raise Refused("invalid", f"{described(ctx.element)} shows no number")
    nearest = min(numbered, key=lambda each: each.box.gap(down.box))
    return _number(nearest.value or nearest.text)
