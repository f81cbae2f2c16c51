"""Tracks the fields that a run has changed, from the step that sets each one to the write (the request) that submits it.

This catches a form that was filled in but never submitted (`unsent`), a field that the page reset (`pop_reverted`), and
a save that sent an old value (`mismatches`). A press commits if its button looks as if it saves, sends, pays or deletes.
A write `is_draft` if it is an autosave, sent with no button pressed, and `is_aside` if it is outside the chore, like
the answer to a cookie banner.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Write
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, fold, mentions
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import described, form_of
from surefoot.perception.page_state import is_a_search_box
from surefoot.perception.records import record_of
from surefoot.perception.signature import held_by

_MIN_LENGTH = 3
"""A shorter value could occur in a request by chance."""
_DECIMAL = re.compile(r"(\d+)[.,](\d+)")


@dataclass(eq=False)
class Edit:
    field: Element
    was: str | bool
    value: str | bool
    """This is what the field showed after it was set."""
    sender: Element | None = None
    """This is the button that submits the field. A field with none autosaves, or only changes what is shown."""

    def now_in(self, page: Snapshot) -> Element | None:
        """Returns the field in a later snapshot. A redrawn field has a new node, but keeps its ref."""
        same_ref = (each for each in page.fields if self.field.ref and each.ref == self.field.ref)
        return page.by_node.get(self.field.node) or next(same_ref, None)


class _SentValues:
    """Holds a request's values. `in` tests whether a field's value is one of them or, unless it is short, part of one."""

    def __init__(self, values: Iterable[str]) -> None:
        self.whole = set(map(fold, values))
        self._joined = "\n".join(self.whole)

    def __contains__(self, held: str | bool) -> bool:
        text = fold(held) if isinstance(held, str) else ""
        return bool(text) and (text in self._joined if len(text) > _MIN_LENGTH else text in self.whole)


def _shown(value: str | bool) -> str:
    return f'"{clip(value, 60)}"' if isinstance(value, str) else "ticked" if value else "unticked"


def sender_of(field: Element) -> Element | None:
    """Returns the button that submits the field: its form's, or with no form, the nearest such as "Save" that follows it."""
    if form := form_of(field):
        buttons = (each for each in form.walk() if each.role == "button" and looks_like_commit(each))
        return next(buttons, None)
    if record_of(field) and field.is_toggle:  # it picks a row
        return None
    for holder in field.ancestors():
        parts = list(holder.walk())
        if any(each.role == "table" and not field.within(each) for each in parts):
            return None  # a filter above a list
        after = (each for each in parts[parts.index(field) :] if each.role == "button")
        if button := next((each for each in after if lexicon("safety")["sends_fields"].begins(each.name)), None):
            return button
    return None


class Edits:
    def __init__(self) -> None:
        self.all: list[Edit] = []
        self.unsent: list[Edit] = []
        self.mismatches: list[str] = []
        """Each entry says how the last save's request, or the page after it, differs from what was typed."""

    def note(self, field: Element, after: Snapshot) -> None:
        """Records that a step has set a field. `field` comes from the snapshot before that step."""
        edit = Edit(field, held_by(field), "")
        if not (now := edit.now_in(after)) or now.is_password or is_a_search_box(now):
            return
        edit.value, edit.sender = held_by(now), sender_of(now)
        for earlier in [each for each in self.unsent if each.now_in(after) is now]:
            edit.was = earlier.was
            self.unsent.remove(earlier)
        if edit.value != edit.was:
            self.all.append(edit)
            self.unsent.append(edit)

    def note_press(self, control: Element, commits: bool, wrote: bool, after: Snapshot) -> None:
        """Drops the unsent edits that a press submitted or discarded. A page may save locally, so no write is required."""
        discards = control.name in lexicon("page")["dismiss"] or lexicon("safety")["clears_fields"].begins(control.name)
        moves_on = control.role in ("button", "clickable") or control.is_field

        def is_resolved(edit: Edit) -> bool:
            now = edit.now_in(after)
            if not now:  # A wizard's Next takes its fields with it, but following a link abandons them.
                return moves_on
            if now.node == control.node:  # the field itself was operated again
                return held_by(now) != edit.value
            sender = edit.sender
            is_its_button = sender is not None and (sender.role, sender.name) == (control.role, control.name)
            sends_its_form = control.has("submits") or (wrote and control.role == "button")
            return is_its_button or (sends_its_form and _same_form(control, edit))

        self.unsent = [] if commits or discards else [each for each in self.unsent if not is_resolved(each)]

    def note_sent(self, writes: list[Write], operated: Element | None) -> None:
        """Drops the edits that were sent. A save sends all; an autosave sends its values and the field that triggered it."""
        for write in (each for each in writes if each.fate != "refused" and not each.is_aside):
            sent = _SentValues(write.fields.values())
            left = [each for each in self.unsent if each.value not in sent] if write.is_draft else []
            self.unsent = [each for each in left if each.field is not operated]

    def pop_reverted(self, control: Element, page: Snapshot) -> list[str]:
        """Describes the fields of the control's form that have reverted to their old values. Each is reported only once."""
        undone = []
        for edit in list(self.unsent):
            now = edit.now_in(page)
            if not now or held_by(now) != edit.was or form_of(now) is not form_of(control) or now.role == "radio":
                continue
            # A tag input empties when it adds a tag, and a dual list box moves the choice to its other list.
            is_taken = edit.was == "" and mentions((form_of(now) or page.root).text, str(edit.value))
            if not (is_taken or (now.role == "listbox" and len(now.options) < len(edit.field.options))):
                self.unsent.remove(edit)
                undone.append(f"{described(now)} was set to {_shown(edit.value)}, and is {_shown(edit.was)} again")
        return undone

    def compare(self, writes: list[Write], after: Snapshot) -> None:
        """Updates `mismatches` after an accepted save. Call it before `note_sent`."""
        sent = _SentValues(value for write in writes for value in write.fields.values())
        typed = [each for each in self.unsent if each.field.has("editable") and each.value]
        if typed:
            self.mismatches = [fault for each in typed if (fault := _mismatch(each, sent, after))]

    def found_in(self, values: Iterable[str]) -> frozenset[str]:
        """Returns those of the run's typed or selected values that occur in `values`."""
        sent = _SentValues(values if self.all else ())
        return frozenset(str(each.value) for each in self.all if each.value in sent)

    def are_saved_by(self, values: Iterable[str]) -> bool:
        """Returns whether the values include a change to a field that has no submit button."""
        sent = _SentValues(values if self.unsent else ())
        return any(each.value in sent for each in self.unsent if not each.sender)

    def have_replaced(self, write: Write) -> bool:
        """Returns whether the run later overwrote, in its field, a value that this write saved."""
        sent = _SentValues(write.fields.values())
        return any(each.was in sent for each in self.all)


def _same_form(control: Element, edit: Edit) -> bool:
    one, other = form_of(control), form_of(edit.field)
    return one is not None and other is not None and one.node == other.node


def _mismatch(edit: Edit, sent: _SentValues, after: Snapshot) -> str:
    """Returns how the save's request or the page after it contradicts the edit, or "" if neither does."""
    was, value = str(edit.was), str(edit.value)
    what = f'"{edit.field.name}" was set to {_shown(value)}'
    # The old value is evidence only if it is not the new one in another format, as "555 0100" is of "555-0100".
    is_distinctive = len(was) >= _MIN_LENGTH and re.sub(r"\W", "", fold(was)) != re.sub(r"\W", "", fold(value))
    if is_distinctive and fold(was) in sent.whole and value not in sent:
        return f"{what}, and {_shown(was)} was sent"
    shown = [each.value or each.name for each in after.elements if each.is_field or each.role in ("text", "link")]
    if any(mentions(each, value) for each in shown):
        return ""
    if decimal := _DECIMAL.fullmatch(value):  # a site with the other decimal mark takes 12.50 for 1250
        digits = decimal[1] + decimal[2]
        if any(mentions(each.replace(",", ""), digits) for each in shown):
            return f"{what}, and the page shows {digits}"
    labels = (each for each in after.elements if each.name.strip(": ") == edit.field.name.strip(": *"))
    under_its_label = (each.value if each.is_field else _text_after(each, after) for each in labels)
    return f"{what}, and the page still shows {_shown(was)}" if is_distinctive and was in under_its_label else ""


def _text_after(label: Element, page: Snapshot) -> str:
    following = page.elements[page.elements.index(label) + 1 :]
    return next((each.name for each in following if each.role == "text"), "")
