"""Defines `confirm`, which answers "are you sure?", and `clear_way`, which closes a banner or pop-up that covers the
page.
"""

from __future__ import annotations

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, NativeDialog, Snapshot
from surefoot.core.text import clip, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.questions import Question, asks, declines, question_on
from surefoot.perception.page_state import consent_button, cookie_banner, dismiss_button


@skill()
async def confirm(ctx: StepContext, accept: bool = True) -> None:
    """Say yes (or no) to the "are you sure?" that is open, native or drawn."""
    if native := ctx.before.dialog:
        if accept and native.kind == "prompt":
            raise Refused("invalid", f"{native} wants an answer: use dialog with its text")
        await ctx.adopt("dialog", accept=accept)
        return
    if not (question := _drawn_question(ctx.driver, ctx.before)):
        raise Refused("not_found", 'the page is not asking "are you sure?"')
    asked = f'"{clip(question.holder.text, 100)}"'
    if accept and not question.yes:
        raise Refused(
            "ambiguous",
            f"it is not clear which button says yes to {asked}: click {' or '.join(map(str, question.answers))}",
        )
    button = question.yes if accept else question.no or _close_button(question.holder)
    answered = await (ctx.adopt("click", target=button) if button else ctx.adopt("press", key="Escape"))
    if not accept and answered.no_effect:
        raise Refused("not_found", f"there is no way to say no to {asked}")


@skill(effect="sets")
async def clear_way(ctx: StepContext) -> bool:
    """Close the banner or pop-up that is in the way, declining cookies. It never writes.

    The data says whether there was one.
    """
    if not (cover := covering_element(ctx.before)):
        ctx.outcome.summary = "nothing is in the way"
        return False
    is_banner = cover is cookie_banner(ctx.before)
    button = consent_button(cover) if is_banner else _close_button(cover)
    with ctx.driver.only_looking():
        closed = await (ctx.do("click", target=button) if button else ctx.do("press", key="Escape"))
    left = (await ctx.driver.look()).by_node.get(cover.node)
    what = "the cookie banner" if is_banner else f'"{clip(cover.name or cover.text, 40)}"'
    if left and left.text == cover.text and not left.has("offscreen"):
        raise Refused("covered", f"{what} did not close: {closed.problem or closed.summary}")
    ctx.outcome.summary = f"closed {what}"
    return True


def covering_element(page: Snapshot, target: Element | None = None) -> Element | None:
    """Returns what `clear_way` would close, or None if the target is inside it."""
    banner = cookie_banner(page)
    cover = banner if banner and not page.behind_modal(banner) else page.modal
    if not cover and any(each.states & {"covered", "disabled"} for each in page.controls):
        floating = (each for each in page.elements if each.has("floating") and each.children)
        cover = next(filter(_close_button, floating), None)
    return None if cover and target and target.within(cover) else cover


async def pending_question(driver: BaseDriver) -> NativeDialog | Element | None:
    """Returns the native dialog that is open, or else the yes of the drawn question that the last press has led to.

    A question whose yes cannot be told is returned itself, so that it is not taken for none.
    """
    page = await driver.look()
    question = None if page.dialog else _drawn_question(driver, page)
    return question.yes or question.holder if question else page.dialog


def _drawn_question(driver: BaseDriver, page: Snapshot) -> Question | None:
    question = question_on(page, _last_press([*driver.history.steps, *driver.steps]))
    return question if question and not question.is_a_form else None


def _close_button(cover: Element) -> Element | None:
    """Returns the button that only closes. Under a question, "Cancel booking" looks like one, but is the yes."""
    button = dismiss_button(cover)
    says_more = button and len(words(button.name)) > 1 and not declines(button)
    if button and says_more and (looks_like_commit(button) or asks(cover.text)):
        return next((each for each in Question(cover, button).answers if declines(each) and each.role != "link"), None)
    return button


def _last_press(steps: list[Step]) -> Step | None:
    for step in reversed(steps):
        if press := _last_press(step.children) or (step if step.target and not step.outcome.refusal else None):
            return press
    return None
