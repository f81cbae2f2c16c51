"""Tracks the field values that a person corrects while watching a run, so that the run does not overwrite them.

A person either edits a value of the paused step, or takes over and sets the field by hand. The field's ref, which is its
id on the page, then joins `driver.set_by_a_person`, and the driver skips any step that would set it.

A correction replaces only the one value that the run meant for the field. It stands until a write is accepted, or a step
means another value for the field, or sets it again after another kind of step, as in the next round of a loop.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.driver import Driver
from surefoot.actions.registry import registry
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.grounding.names import is_called
from surefoot.perception.context import form_of
from surefoot.perception.signature import held_by

NOT_VALUES = ("target", "to", "intent")


@dataclass
class _Edit:
    """Records that a person replaced one of the paused step's values."""

    was: Any
    text: str
    overrules: set[str]
    """The edit overrides these fields, which the person had set by hand before."""


class Corrections:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._descriptions: dict[str, str] = {}
        self._meant: dict[str, list[str] | None] = {}
        """This maps a field's ref to what a step last meant it to hold, or to None once another kind of step has followed."""
        self._edits: dict[str, _Edit] = {}
        self._set_as_edited: dict[Step, str] = {}

    @property
    def summary(self) -> str:
        return " ".join(self._descriptions.values())

    def edit(self, name: str, was: Any, text: str) -> None:
        first = self._edits[name].was if name in self._edits else was
        self._edits[name] = _Edit(first, text, set(self._driver.set_by_a_person))

    def before(self, ctx: StepContext) -> None:
        """Drops a correction that does not concern this step, before the driver would skip the field because of it."""
        field, protected = ctx.worked, self._driver.set_by_a_person
        is_in_a_compound_field = any(each.target for each in ctx.parents)
        if not field or is_in_a_compound_field:  # such as the clicks within a date picker
            return
        if ctx.action.effect != "sets" and not field.is_toggle:
            return
        values = [str(each) for name, each in ctx.step.params.items() if name not in NOT_VALUES]
        group = _group_of(field, ctx.before)
        if edit := self._edit_of(field, values):
            values = [str(edit.was) if each == edit.text else each for each in values]  # as the run meant them
            protected -= group & edit.overrules
            self._set_as_edited[ctx.step] = field.ref
        elif self._meant.get(field.ref, values) != values:
            protected -= group
        self._meant |= dict.fromkeys(group, None) | {field.ref: values}

    def _edit_of(self, field: Element, values: list[str]) -> _Edit | None:
        """Returns the edit that gave the field its value, preferring one of the same name, since two may share a text."""
        fitting = {name: each for name, each in self._edits.items() if each.text in values}
        named = (each for name, each in fitting.items() if is_called(field.name, name))
        return next(named, next(iter(fitting.values()), None))

    async def protect_edited_field(self, step: Step) -> None:
        """Protects an edited field as soon as its step ends, since a form's later steps may remove the field."""
        if (ref := self._set_as_edited.pop(step, None)) and step.outcome.ok:
            page = await self._driver.look()
            for field in (each for each in page.fields if each.ref == ref):
                self.keep(field, page)

    def after(self, step: Step) -> None:
        self._edits = {}
        if any(each.fate == "accepted" and not (each.is_draft or each.is_aside) for each in step.outcome.writes):
            self.release()
        elif step.outcome.ok and step.action != "fill_form" and registry[step.action].effect != "sets":
            self._meant = dict.fromkeys(self._meant, None)

    def release(self) -> None:
        """Drops all corrections, since the same fields may now belong to another record."""
        self._driver.set_by_a_person.clear()
        self._meant.clear()

    def move(self, old: str, new: str) -> None:
        """Follows a field to its new ref, once its page has been loaded again."""
        if old in self._driver.set_by_a_person:
            self._driver.set_by_a_person.add(new)
        for edit in (each for each in self._edits.values() if old in each.overrules):
            edit.overrules.add(new)
        if old in self._meant:
            self._meant[new] = self._meant[old]

    def keep(self, field: Element, page: Snapshot) -> str:
        """Protects the field's value as a person's, and returns a sentence that describes it."""
        group = _group_of(field, page)
        self._driver.set_by_a_person |= group
        if self._driver.block:
            self._driver.block.mark("corrected")
        for edit in self._edits.values():
            edit.overrules -= group
        value, name = held_by(field), field.name or "a field"
        if isinstance(value, bool):
            what = f"turned {name} {'on' if value else 'off'}"
        elif field.is_password:
            what = f"set {name}"
        else:
            what = f'set {name} to "{clip(value, 100)}"' if value else f"left {name} empty"
        self._descriptions[field.ref] = f"A person {what}."
        return self._descriptions[field.ref]


def _group_of(field: Element, page: Snapshot) -> set[str]:
    """Returns the field's ref with those of its radio group, since choosing one button clears the others."""

    def group(radio: Element) -> object:
        return radio.closest("radiogroup") or (form_of(radio), radio.attributes.get("name") or radio.parent)

    rivals = (each for each in page.fields if each.role == field.role == "radio" and group(each) == group(field))
    return {field.ref, *(each.ref for each in rivals)}
