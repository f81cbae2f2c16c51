"""Implements `submit_form`, which finds and presses the button of the form that was just filled, whatever its name.

The candidates are the form's submit buttons and plain Saves, or else `sender_of(field)`, a nearby button that commits.
A field has saved itself if its step sent a write and the ledger has no `unsent` edit left.
"""

from __future__ import annotations

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import registry, skill
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import words
from surefoot.grounding.commits import looks_destructive
from surefoot.perception.context import described, form_of, identity
from surefoot.safety.edits import sender_of


@skill()
async def submit_form(ctx: StepContext, only_to_save: bool = False) -> None:
    """Press the button that sends the field that was set last, or with no such field the page's Save.

    With `only_to_save`, a field that saves itself needs no press, and a button that says more than Save gets none.
    """
    if _has_answered_a_prompt(ctx.driver):
        ctx.outcome.summary = "the prompt has been answered"
        return
    page, last = ctx.before, _last_setter(ctx.driver)
    field = _set_by(last, page) if last else None
    buttons = _buttons_for(field, page)
    is_saved = last is not None and bool(last.outcome.writes) and not ctx.driver.ledger.edits.unsent
    if only_to_save and (is_saved or not (field and buttons)):
        ctx.outcome.summary = "there is no button to save it with"
        return
    button = _plainest(buttons)
    if only_to_save and lexicon("page")["commit"].begins(button.name) and not _is_plain_save(button):
        raise Refused("not_found", f"the form is sent by {described(button)}, which may do more than save: click it")
    await ctx.adopt("click", target=button)


def press_of(step: Step) -> Step | None:
    """Returns the click by which a step sent its form, if it did."""
    sends = step.action == "submit_form" or (step.action == "fill_form" and step.params.get("submit"))
    return next((each for each in step.children[-1:] if sends and each.action == "click"), None)


def _has_answered_a_prompt(driver: BaseDriver) -> bool:
    """Returns whether the step before this one typed into a native prompt, which leaves no form to send."""
    earlier = [*driver.history.steps, *driver.steps][-2:-1]
    return any(step.action == "type_text" and each.action == "dialog" for step in earlier for each in step.children)


def _last_setter(driver: BaseDriver) -> Step | None:
    """Returns the last step that set a field, unless the page has been left since."""
    setters = {each.name for each in registry if each.effect == "sets" and each.wants in ("field", "toggle")}
    for step in reversed([*driver.history.steps, *driver.steps]):
        for each in (step, *reversed(step.children)):
            if each.action in (*setters, "upload", "pick_date") and each.target and each.outcome.ok:
                return each
        if step.outcome.navigated:
            break
    return None


def _set_by(step: Step, page: Snapshot) -> Element | None:
    """Returns the control that the step set. A dropdown may since have been renamed after its new choice."""
    same = [each for each in page.elements if step.target and each.role == step.target.role]
    renamed = (each for each in same if step.outcome.value and step.outcome.value in (each.name, each.value))
    return next((each for each in same if identity(each) == step.target), None) or next(renamed, None)


def _buttons_for(field: Element | None, page: Snapshot) -> list[Element]:
    form = form_of(field) if field else None
    if field and not form:
        return list(filter(None, [sender_of(field)]))
    holder = form or page.modal or page.root
    controls = (each for each in holder.walk() if each.interactive and not (each.is_field or looks_destructive(each)))
    return [
        each
        for each in controls
        if _is_plain_save(each) or (form and each.has("submits") and each.name not in lexicon("page")["dismiss"])
    ] or list(filter(None, [field and sender_of(field)]))


def _is_plain_save(button: Element) -> bool:
    """Returns True for a plain Save button, and False for one that does more, such as "Save and publish"."""
    return lexicon("page")["saves"].begins(button.name) and not {"and", "as"} & set(words(button.name))


def _plainest(buttons: list[Element]) -> Element:
    """Returns the plainest submit button. Duplicates are fine, but a choice such as Approve or Reject is refused."""
    fitting = [each for each in buttons if _is_plain_save(each) and len(words(each.name)) == 1]
    fitting = fitting or list(filter(_is_plain_save, buttons)) or buttons
    if not fitting:
        raise Refused("not_found", "no button here sends the form: click one by its name")
    if len({(each.name, form_of(each)) for each in fitting}) > 1:
        raise Refused("ambiguous", f"the form could be sent by any of: {', '.join(map(described, fitting[:5]))}")
    return fitting[0]
