"""The fields that a run has changed, from the step that sets one to the write that sends it."""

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
from surefoot.perception.page_state import search_boxes
from surefoot.perception.records import record_of
from surefoot.perception.signature import held_by

_SHORTEST_TELLING = 3
_DECIMAL = re.compile(r"(\d+)[.,](\d+)")


@dataclass(eq=False)
class Edit:
    field: Element
    was: str | bool
    value: str | bool
    """What the field showed once it had been set."""
    sender: Element | None = None
    """The button that is there to send it. A field with none saves itself, or only changes what is shown."""

    def now_in(self, page: Snapshot) -> Element | None:
        """A field that is redrawn keeps its ref."""
        same_ref = (each for each in page.fields if self.field.ref and each.ref == self.field.ref)
        return page.by_node.get(self.field.node) or next(same_ref, None)


class _Sent:
    """The values that a request carries. `in` tells whether what a field held is among them, or part of one."""

    def __init__(self, values: Iterable[str]) -> None:
        self.whole = set(map(fold, values))
        self._joined = "\n".join(self.whole)

    def __contains__(self, held: str | bool) -> bool:
        text = fold(held) if isinstance(held, str) else ""
        return bool(text) and (text in self._joined if len(text) > _SHORTEST_TELLING else text in self.whole)


def _shown(value: str | bool) -> str:
    return f'"{clip(value, 60)}"' if isinstance(value, str) else "ticked" if value else "unticked"


def sender_of(field: Element) -> Element | None:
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
        """Where what the last commit sent, or what the page then showed, is not what had been set."""

    def note(self, field: Element, after: Snapshot) -> None:
        """`field` is as it was before the step that has set it."""
        edit = Edit(field, held_by(field), "")
        if not (now := edit.now_in(after)) or now.is_password or now in search_boxes(after):
            return
        edit.value, edit.sender = held_by(now), sender_of(now)
        for earlier in [each for each in self.unsent if each.now_in(after) is now]:
            edit.was = earlier.was
            self.unsent.remove(earlier)
        if edit.value != edit.was:
            self.all.append(edit)
            self.unsent.append(edit)

    def note_press(self, control: Element, commits: bool, wrote: bool, after: Snapshot) -> None:
        """A page may keep what is saved to itself, so the press of a form's button counts with no write at all."""
        gives_up = control.name in lexicon("page")["dismiss"] or lexicon("safety")["clears_fields"].begins(control.name)
        moves_on = control.role in ("button", "clickable") or control.is_field

        def is_dealt_with(edit: Edit) -> bool:
            now = edit.now_in(after)
            if not now:
                return moves_on
            if now.node == control.node:  # worked by keys or by the pointer since it was set
                return held_by(now) != edit.value
            is_its_button = edit.sender is not None and (edit.sender.role, edit.sender.name) == (
                control.role,
                control.name,
            )
            sends_its_form = control.has("submits") or (wrote and control.role == "button")
            return is_its_button or (sends_its_form and _same_form(control, edit))

        self.unsent = [] if commits or gives_up else [each for each in self.unsent if not is_dealt_with(each)]

    def note_sent(self, writes: list[Write], worked: Element | None) -> None:
        """A commit sends all that was changed. A draft sends what it holds, and the field whose change set it off."""
        for write in (each for each in writes if each.fate != "refused" and not each.is_aside):
            sent = _Sent(write.fields.values())
            left = (each for each in self.unsent if write.is_draft and each.value not in sent)
            self.unsent = [each for each in left if each.field is not worked]

    def take_undone(self, control: Element, page: Snapshot) -> list[str]:
        """The fields that the control would send, and that have gone back to what they held. Each is told of once."""
        undone = []
        for edit in list(self.unsent):
            now = edit.now_in(page)
            if not now or held_by(now) != edit.was or form_of(now) is not form_of(control) or now.role == "radio":
                continue
            # A box for tags is emptied as each becomes part of the page, and a list gives its choice to another.
            is_taken = edit.was == "" and mentions((form_of(now) or page.root).text, str(edit.value))
            if not (is_taken or (now.role == "listbox" and len(now.options) < len(edit.field.options))):
                self.unsent.remove(edit)
                undone.append(f"{described(now)} was set to {_shown(edit.value)}, and is {_shown(edit.was)} again")
        return undone

    def compare(self, writes: list[Write], after: Snapshot) -> None:
        """Called when a commit has been accepted, before its fields count as sent."""
        sent = _Sent(value for write in writes for value in write.fields.values())
        typed = [each for each in self.unsent if each.field.has("editable") and each.value]
        if typed:
            self.mismatches = [fault for each in typed if (fault := _mismatch(each, sent, after))]

    def found_in(self, values: Iterable[str]) -> frozenset[str]:
        """Returns what the run has typed or chosen that is among them."""
        sent = _Sent(values if self.all else ())
        return frozenset(str(each.value) for each in self.all if each.value in sent)

    def are_saved_by(self, values: Iterable[str]) -> bool:
        """Whether they hold a change to a field that has no button to send it."""
        sent = _Sent(values if self.unsent else ())
        return any(each.value in sent for each in self.unsent if not each.sender)

    def have_replaced(self, write: Write) -> bool:
        """Whether a value that it saved was then found in its field, and typed over."""
        sent = _Sent(write.fields.values())
        return any(each.was in sent for each in self.all)


def _same_form(control: Element, edit: Edit) -> bool:
    one, other = form_of(control), form_of(edit.field)
    return one is not None and other is not None and one.node == other.node


def _mismatch(edit: Edit, sent: _Sent, after: Snapshot) -> str:
    was, value = str(edit.was), str(edit.value)
    what = f'"{edit.field.name}" was set to {_shown(value)}'
    is_telling = len(was) >= _SHORTEST_TELLING and re.sub(r"\W", "", fold(was)) != re.sub(r"\W", "", fold(value))
    if is_telling and fold(was) in sent.whole and value not in sent:
        return f"{what}, and {_shown(was)} was sent"
    shown = [each.value or each.name for each in after.elements if each.is_field or each.role in ("text", "link")]
    if any(mentions(each, value) for each in shown):
        return ""
    if (number := _DECIMAL.fullmatch(value)) and any(
        mentions(each.replace(",", ""), number[1] + number[2]) for each in shown
    ):
        return f"{what}, and the page shows {number[1]}{number[2]}"
    labelled = (each for each in after.elements if each.name.strip(": ") == edit.field.name.strip(": *"))
    beside = (each.value if each.is_field else _text_after(each, after) for each in labelled)
    return f"{what}, and the page still shows {_shown(was)}" if is_telling and was in beside else ""


def _text_after(label: Element, page: Snapshot) -> str:
    following = page.elements[page.elements.index(label) + 1 :]
    return next((each.name for each in following if each.role == "text"), "")
