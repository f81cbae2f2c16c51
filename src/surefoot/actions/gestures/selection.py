"""Defines the `select_text` action, which selects words so that they can be copied, formatted or typed over."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.textbox import enter_text_field
from surefoot.actions.registry import Target, built_in
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Node
from surefoot.core.text import clip
from surefoot.perception.context import described

Words = Annotated[str, Field(min_length=1)]


@built_in(effect="sets", wants="any")
async def select_text(ctx: StepContext, text: Words, target: Target | None = None) -> None:
    """Select these words, in the target or anywhere on the page."""
    holders = [ctx.element] if target else _holding(text, ctx.before.elements)
    if len(holders) != 1:
        raise not_once("the page", text, len(holders))
    holder, node = holders[0], holders[0].node
    if holder.has("editable") and target:
        node = (await enter_text_field(ctx)).node
    elif holder.is_field:
        await ctx.input.click(node)
    await select_words(ctx, holder, node, text)
    ctx.outcome.summary, ctx.outcome.value = f'selected the text "{clip(text, 100)}"', text


def _holding(text: str, elements: list[Element]) -> list[Element]:
    """Returns the innermost elements that contain the text."""
    said = [each for each in elements if " ".join(text.split()) in " ".join((each.value or each.text).split())]
    outer = {holder for each in said for holder in each.ancestors()}
    return [each for each in said if each not in outer]


async def select_words(ctx: StepContext, holder: Element, node: Node, words: str) -> None:
    if holder.is_password:  # the result would reveal whether a guess is part of it
        raise Refused("invalid", f"{described(holder)} is a password")
    if (times := await ctx.tab.call(node, "selectWords", words)) != 1:
        raise not_once(described(holder), words, times)
    await ctx.settle()  # an editor learns of the selection by an event


def not_once(where: str, words: str, times: int) -> Refused:
    if times:
        return Refused("ambiguous", f'{where} says "{clip(words, 80)}" {times} times: give more of the words around it')
    return Refused("absent", f'{where} does not say "{clip(words, 80)}"')
