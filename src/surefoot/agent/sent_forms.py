"""Skips a run's steps for a form that a person has already submitted during a takeover, so that it is not sent twice.

Say the run has typed Name, and a person takes over, types City and presses Save (`press`). The run's next steps, which
would type City and click Save, are then reported as done. If the person sent other values in a form that the run had
not begun, and its fields are still there to fill, that was a record of their own, and no step is skipped.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.values import holds_same
from surefoot.agent.corrections import Corrections
from surefoot.core.errors import Refused
from surefoot.core.outcome import Outcome, Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.exact import find_named
from surefoot.grounding.rank import Wanted
from surefoot.perception.context import described, form_of, identity
from surefoot.perception.refs import REF
from surefoot.perception.signature import held_by
from surefoot.safety.edits import Edit

Held = tuple[Step, dict[str, Any]]
"""This is a paused step with its parameters, which may still be changed."""


class SentForm:
    """Stands in for the next steps, for as long as they would only fill this form's fields and press its button."""

    def __init__(self, press: StepContext, corrections: Corrections, unsent: Sequence[Edit]) -> None:
        self.press, self._corrections = press, corrections
        found = ((find_again(each.field, press.before), each.value) for each in unsent)
        self._begun = {field: value for field, value in found if field and self._is_in_the_form(field)}
        """The run had already set these fields of the form to these values."""
        self.has_stood_in = False

    def is_the_runs(self, held: Held) -> bool:
        """Returns whether the person has sent what the step was for, and not a record of their own."""
        fields = self._fields_of(held)
        return fields is not None and (bool(self._begun) or all(_holds(*each) for each in fields.items()))

    def is_in_the_way_of(self, held: Held) -> bool:
        """Returns whether the run might send the form a second time if it continued."""
        return bool(self._begun) or self._fields_of(held) is not None

    def stand_in_for(self, held: Held, page: Snapshot) -> Outcome | None:
        """Returns the step's outcome, if it is not to be taken. `page` is the page as it is now."""
        if (fields := self._fields_of(held)) is None:
            return None
        (step, params), driver = held, self.press.driver
        differing = [field for field, value in fields.items() if not _holds(field, value)]
        corrected = driver.set_by_a_person if self._begun or self.has_stood_in else set()
        if any(each.ref not in corrected and _named(each.name, page, "field") for each in differing):
            return None
        overwritten = (field for field, value in self._begun.items() if held_by(field) != value)
        for field in (*differing, *overwritten):
            self._corrections.keep(field, self.press.before)
        self.has_stood_in = True
        _, button = _work_of(step, params)
        if not button:
            return Outcome(step.action, f"left {', '.join(map(described, fields))} as a person sent it", url=page.url)
        step.commits, step.target = True, self.press.step.target
        if driver.block:
            driver.block.mark("acted")
        summary = f"left {described(self.press.element)} alone, since a person has pressed it"
        return replace(self.press.outcome, action=step.action, summary=summary)

    def _fields_of(self, held: Held) -> dict[Element, Any] | None:
        """Returns the fields that the step would set, with their values. It is None if the step would do anything more."""
        (values, button), page = _work_of(*held), self.press.before
        fields = {field: each for words, each in values.items() if (field := _named(words, page, "field"))}
        if not (values or button) or len(fields) < len(values) or not all(map(self._is_in_the_form, fields)):
            return None
        return None if button and _named(button, page, "clickable") is not self.press.element else fields

    def _is_in_the_form(self, field: Element) -> bool:
        return form_of(field) is form_of(self.press.element)


def find_again(element: Element, page: Snapshot) -> Element | None:
    """Returns the element on a page that may have been loaded again, if only one there can be it."""
    namesakes = (each for each in page.elements if (each.role, each.name) == (element.role, element.name))
    alike = [each for each in namesakes if identity(each) == identity(element)]
    return page.by_node.get(element.node) or (alike[0] if len(alike) == 1 else None)


def _work_of(step: Step, params: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Returns the values that a step would set, by their fields' names, and the name of what it would press."""
    match step.action, params:
        case "click", {"target": str(button)}:
            return {}, button
        case "fill_form", {"fields": dict(values)}:
            return values, params.get("submit") or ""
        case "fill" | "select" | "check", {"target": str(field)}:
            return {field: params.get("text", params.get("option", params.get("on", True)))}, ""
    return {}, ""


def _named(words: str, page: Snapshot, wanted: Wanted) -> Element | None:
    if REF.fullmatch(words):
        return next((each for each in page.elements if each.ref == words), None)
    with contextlib.suppress(Refused):
        if (found := find_named(words, page, wanted)) and found.is_whole:
            return found.element
    return None


def _holds(field: Element, value: Any) -> bool:
    held = held_by(field)
    return held == value if isinstance(held, bool) else holds_same(str(value), held)
