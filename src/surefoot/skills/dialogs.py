"""Answering "are you sure?", and closing what is in the way."""

from __future__ import annotations

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Identity, NativeDialog, Snapshot
from surefoot.core.text import clip, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.terms import meet, terms
from surefoot.perception.context import identity, record_of
from surefoot.perception.page_state import consent_button, cookie_banner, dismiss_button

_LONGEST_QUESTION = 400


@skill()
async def confirm(ctx: StepContext, accept: bool = True) -> None:
    """Say yes (or no) to the "are you sure?" that is open, native or drawn."""
    if not (yes := await pending_question(ctx.driver)):
        raise Refused("not_found", 'the page is not asking "are you sure?"')
    if isinstance(yes, NativeDialog):
        if accept and yes.kind == "prompt":
            raise Refused("invalid", f"{yes} wants an answer: use dialog with its text")
        await ctx.adopt("dialog", accept=accept)
    else:
        button = yes if accept else _no_button(yes, ctx.before)
        answered = await (ctx.adopt("click", target=button) if button else ctx.adopt("press", key="Escape"))
        if not accept and answered.no_effect:
            raise Refused("not_found", f"there is no way to say no to {yes}")


@skill(effect="sets")
async def clear_way(ctx: StepContext) -> bool:
    """Close the banner or pop-up that is in the way, declining cookies. It never writes.

    The data says whether there was one.
    """
    if not (cover := in_the_way(ctx.before)):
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


def in_the_way(page: Snapshot, target: Element | None = None) -> Element | None:
    """What `clear_way` would close; None if the target is in it."""
    banner = cookie_banner(page)
    cover = banner if banner and not page.behind_modal(banner) else page.modal
    if not cover and any(each.states & {"covered", "disabled"} for each in page.controls):
        floating = (each for each in page.elements if each.has("floating") and each.children)
        cover = next(filter(_close_button, floating), None)
    return None if cover and target and target.within(cover) else cover


async def pending_question(driver: BaseDriver) -> NativeDialog | Element | None:
    """Returns the native dialog that is open, or else the yes of the drawn question that the last press has led to."""
    page = await driver.look()
    return page.dialog or open_question(page, _last_pressed([*driver.history.steps, *driver.steps]))


def open_question(page: Snapshot, pressed: Identity | None = None) -> Element | None:
    """The yes of a drawn "are you sure?". `pressed` is the control that led to it, which is not its own answer.

    A dialog with something to fill in is a form, and pressing its button is more than a yes.
    """
    yes = yes_button(page, pressed.name if pressed else "") or yes_button(page)
    if not yes:
        return None
    if not (holder := _asking_dialog(page)):  # on the page itself, a record's own "Delete" answers nothing
        holder = yes.closest("form") or yes
        if identity(yes) == pressed or (record_of(yes) and not lexicon("page")["affirm"].begins(yes.name)):
            return None
    is_a_form = any(each.has("editable") or each.options for each in holder.walk())
    return None if is_a_form and not (holder.role != "form" and _asks(holder)) else yes


def yes_button(page: Snapshot, verb: str = "") -> Element | None:
    """The button with which a dialog or a page is agreed to. `verb` is the name of the control that led to it."""
    dialog, said = _asking_dialog(page), lexicon("page")
    is_asked = _asks(page.root) or ("?" in page.root.text and any(map(_is_a_lone_yes, page.controls)))
    holder = dialog or (page.root if is_asked else None)
    if not holder or any(each.has("editable") and each.has("required") and not each.value for each in holder.walk()):
        return None
    buttons = [each for each in _buttons(holder) if not _declines(each) and (dialog or each.role == "button")]
    asked = [each for each in terms(verb) if not each.filler][:1]
    found = (
        [each for each in buttons if said["affirm"].begins(each.name)]
        or [each for each in buttons if meet(asked, terms(each.name)[:2])]
        or [each for each in buttons if dialog and not verb and looks_like_commit(each)]
    )
    is_one = len({each.name for each in found}) == 1 and (len(found) == 1 or not record_of(found[0]))
    return found[0] if is_one else None


def _asking_dialog(page: Snapshot) -> Element | None:
    floating = (each for each in reversed(page.elements) if each.role == "dialog" or each.has("floating"))
    short = (each for each in floating if each.children and len(each.text) < _LONGEST_QUESTION)
    found = page.modal or next((each for each in short if _asks(each) or "?" in each.text), None)
    return None if found is cookie_banner(page) else found


def _asks(holder: Element) -> bool:
    return lexicon("login")["asks_to_confirm"].occurs_in(holder.text)


def _is_a_lone_yes(button: Element) -> bool:
    """The button of a form that has nothing to fill in."""
    form = button.closest("form") if button.has("submits") and words(button.name)[:1] == ("yes",) else None
    return form is not None and not record_of(button) and not any(each.is_field for each in form.walk())


def _buttons(holder: Element) -> list[Element]:
    return [each for each in holder.walk() if each.interactive and not each.is_field and not each.closest("navigation")]


def _declines(button: Element) -> bool:
    return button.name in lexicon("page")["dismiss"] or lexicon("login")["declines"].begins(button.name)


def _no_button(yes: Element, page: Snapshot) -> Element | None:
    dialog = _asking_dialog(page)
    for holder in [dialog] if dialog else [*yes.ancestors()][:2]:
        if no := next(filter(_declines, _buttons(holder)), None):
            return no
    return _close_button(dialog) if dialog else None


def _close_button(cover: Element) -> Element | None:
    """Under a question, "Cancel booking" and "Close ticket" begin like one, and are the yes."""
    button = dismiss_button(cover)
    says_more = button and len(words(button.name)) > 1 and not _declines(button)
    if button and says_more and (looks_like_commit(button) or _asks(cover) or "?" in cover.text):
        return next((each for each in _buttons(cover) if _declines(each) and each.role != "link"), None)
    return button


def _last_pressed(steps: list[Step]) -> Identity | None:
    for step in reversed(steps):
        if pressed := _last_pressed(step.children) or (None if step.outcome.refusal else step.target):
            return pressed
    return None
