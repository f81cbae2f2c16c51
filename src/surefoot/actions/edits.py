"""The fields that a run has changed, from the step that sets one to the write that sends it."""

from __future__ import annotations

from dataclasses import dataclass

from surefoot.core.outcome import Write
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold
from surefoot.perception.signature import held_by


@dataclass(eq=False)
class Edit:
    field: Element
    was: str | bool
    value: str | bool
    """What the field showed once it had been set."""

    def now_in(self, page: Snapshot) -> Element | None:
        """A field that is redrawn keeps its ref."""
        same_ref = (each for each in page.fields if self.field.ref and each.ref == self.field.ref)
        return page.by_node.get(self.field.node) or next(same_ref, None)

    def is_in(self, write: Write) -> bool:
        return _is_text_in(self.value, write)


def _is_text_in(value: str | bool, write: Write) -> bool:
    text = fold(value) if isinstance(value, str) else ""
    return bool(text) and any(
        text in sent if len(text) > 3 else text == sent for sent in map(fold, write.fields.values())
    )


class Edits:
    def __init__(self) -> None:
        self.all: list[Edit] = []
        self.unsent: list[Edit] = []

    def note(self, field: Element, after: Snapshot) -> None:
        """`field` is as it was before the step that has set it."""
        edit = Edit(field, held_by(field), "")
        if not (now := edit.now_in(after)):
            return
        edit.value = held_by(now)
        for earlier in [each for each in self.unsent if each.now_in(after) is now]:
            edit.was = earlier.was
            self.unsent.remove(earlier)
        if edit.value != edit.was:
            self.all.append(edit)
            self.unsent.append(edit)

    def note_sent(self, writes: list[Write], worked: Element | None) -> None:
        """A commit sends all that was changed. A draft sends what it holds, and the field whose change set it off."""
        for write in (each for each in writes if each.fate != "refused" and not each.is_aside):
            left = (each for each in self.unsent if write.is_draft and not each.is_in(write))
            self.unsent = [each for each in left if each.field is not worked]

    def are_in(self, write: Write) -> bool:
        """Whether it carries anything that the run has typed."""
        return any(each.is_in(write) for each in self.all)

    def have_replaced(self, write: Write) -> bool:
        """Whether a value that it saved was then found in its field, and typed over."""
        return any(_is_text_in(each.was, write) for each in self.all)
