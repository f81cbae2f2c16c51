"""Skips a step that picks an autocomplete suggestion, by click or by keys, when `fill` has just picked it already.

A program may say `fill("Town", "Leeds")` and then `click("Leeds")`, or press ArrowDown and Enter. By then the list of
suggestions has closed, so the click would fail, and Enter would submit the form.
"""

from __future__ import annotations

from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.core.outcome import Outcome
from surefoot.core.text import mentions
from surefoot.grounding.choices import holds_every_word


async def already_picked(driver: BaseDriver, action: str, params: dict[str, Any]) -> Outcome | None:
    """Returns the outcome to report in place of such a step, or None for any other step."""
    last = next(reversed([*driver.history.steps, *driver.steps]), None)
    # A `fill` has child steps if it did more than type, as when it clicked a suggestion.
    if not (last and last.action == "fill" and last.outcome.ok and last.children and last.signature):
        return None
    label, target, key = last.outcome.value or "", str(params.get("target", "")), params.get("key")
    # The signature describes the step's target. Only a field that takes typing has suggestions.
    if "editable" not in last.signature.states:
        return None
    if action == "press" and (key == "ArrowDown" or (key == "Enter" and driver.history.arrowed_after is last)):
        driver.history.arrowed_after = last if key == "ArrowDown" else None
        return Outcome(action, f'"{label}" was already chosen', url=last.outcome.url, value=label)
    if action != "click" or not (mentions(target, label) or holds_every_word(label, target)):
        return None
    page = await driver.look()
    # A field may show its choice as a chip, which is a button of the same name. Any other control of that name is a
    # real target, so the click goes ahead.
    others = (each for each in page.controls if each.role in ("link", "tab", "option") or each.name != label)
    if any(each.name in (label, target) for each in others):
        return None
    return Outcome(action, f'"{label}" was already chosen', url=page.url, value=label)
