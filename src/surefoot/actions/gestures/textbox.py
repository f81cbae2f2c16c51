"""Types into a text field or an editor, and reads the text back to check that the page accepted it.

A caller clicks the field (`enter_field`), types (`TextBox.put` or `append`), and then blurs and checks it (`finish`).
A "write" is a request that may change the site's data, such as an autosave. A "mask" is what snapshots show in place
of a secret. A field is "redrawn" when the page replaces its node with a new one, which some pages do at every key.
"""

from __future__ import annotations

import contextlib
import sys

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.readback import Choices, choices_of, find_again
from surefoot.actions.gestures.values import holds_same
from surefoot.browser.document import Gone
from surefoot.browser.input import Focus, Unreachable
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.core.text import clip
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.fields import is_picker
from surefoot.perception.context import described
from surefoot.perception.private_fields import place_for_a_secret, private_kind
from surefoot.policy.credentials import MASKS
from surefoot.policy.secrets import MASK

_END_OF_TEXT = "Meta+ArrowDown" if sys.platform == "darwin" else "Control+End"


async def reveal(ctx: StepContext, text: str, fields: list[Element] | None = None) -> str:
    """Returns the text with each {SECRET} filled in, and masks the fields that are about to hold something private."""
    secrets, masks, fields = ctx.driver.secrets, ctx.driver.snapshotter.masks, fields or [ctx.element]
    typed, private = text, private_kind(fields[0], text) if text else None
    if MASK in text:
        raise Refused("invalid", "that is the mask for a hidden value, and not the value: read() gives it to a program")
    if secrets.named_in(text):
        # A secret's first use binds it to that kind of field, but a user name may be typed elsewhere too.
        is_a_user_name = any(each.action == "log_in" for each in ctx.parents) and not fields[0].is_password
        url = await ctx.tab.call(fields[0].node, "url")
        typed = secrets.reveal(text, url, place_for_a_secret(fields[0]), is_binding=not is_a_user_name)
    for each in fields:
        if secrets.escaped(typed) != text:  # a secret was filled in
            masks[each.node] = text
        elif private and not each.is_password:  # such as a card number that was spelled out
            masks[each.node] = MASKS[private]
        elif not each.is_password:
            masks.pop(each.node, None)
    return typed


def links_to_a_page(element: Element) -> bool:
    address = element.attributes.get("href", "")
    return address.startswith("http") and "#" not in address


async def enter_field(ctx: StepContext) -> TextBox | None:
    """Clicks the step's element, and returns the field that then has the focus, if any.

    That may be a search box that the click opened, but never some other field that had the focus all along.
    """
    field = ctx.element
    if (looks_like_commit(field) and not is_picker(field)) or links_to_a_page(field):
        raise Refused("invalid", f"{described(field)} is not a field")  # the click would save, send or navigate
    focus = None
    if not (field.is_field or is_picker(field)):  # it may turn out to be a button, so writes are blocked
        with ctx.driver.only_looking():
            await ctx.must("click", target=field)
    else:
        try:
            focus = await ctx.input.click(field.node, ctx.witnesses)
        except Unreachable:
            await ctx.input.confirm(field.node, ctx.witnesses)
            await ctx.tab.call(field.node, "focus")
            ctx.outcome.remarks.append("focused by script, because no pointer can reach it")
    if not (focus and focus.is_own):
        await ctx.settle()
        focus = None if ctx.tab.dialog else Focus.told(field.node, await ctx.tab.call(field.node, "focusState"))
    return TextBox(ctx, field, focus) if focus else None


async def enter_text_field(ctx: StepContext) -> TextBox:
    if ctx.element.has("readonly"):
        raise Refused("disabled", f"{described(ctx.element)} is read-only")
    if box := await enter_field(ctx):
        return box
    raise PageError(f"{described(ctx.element)} was clicked, and does not take text")


def _trimmed_lines(text: str) -> list[str]:
    return [each.rstrip() for each in text.strip().splitlines()]


class TextBox:
    """Holds the focused field. Its `kind` is `line` (an input), `lines` (a textarea), or a `rich` or `code` editor.

    `is_own` is true for the field that was clicked, and false for one that the click opened, such as a search box.
    """

    def __init__(self, ctx: StepContext, field: Element, focus: Focus) -> None:
        self._ctx, self._field = ctx, field
        self.node, self.is_own, self.kind, self.original = focus.node, focus.is_own, focus.kind, focus.text
        self._has_no_listeners = focus.is_inert
        self.has_been_left = False
        self._is_blank = not focus.text and focus.kind in ("line", "lines")
        self._was_redrawn = False

    async def read(self) -> str | None:
        """Returns the text, or None if the field is gone, as after a submit. Reading a code editor selects all its text."""
        ctx = self._ctx
        for _ in range(2):  # the second try reads the node that has replaced a redrawn field
            if ctx.tab.dialog:
                return None
            with contextlib.suppress(Gone):
                if self.kind != "code":
                    return await ctx.tab.read(ctx.tab.document_of(self.node).text_of(self.node.number))
                await ctx.input.type("", into=self.node, over=True)
                return str(await ctx.tab.call(self.node, "selectedCode")).replace("\r\n", "\n")
            if not (self.is_own and (now := find_again(self._field, await ctx.look()))):
                break
            self.node, self._was_redrawn = now.node, True
        return None

    def agrees(self, text: str, held: str) -> bool:
        """Returns whether what the field holds is the text, apart from formatting."""
        if self.kind in ("code", "lines") and "\n" in text:  # indents matter
            return _trimmed_lines(text) == _trimmed_lines(held)
        if holds_same(text, held):
            return True
        if self.kind != "rich":
            return False
        # An editor may add spaces, as it does around an @mention, but it must not drop a line break.
        typed_lines, held_lines = (sum(map(bool, _trimmed_lines(each))) for each in (text, held))
        return typed_lines <= held_lines and holds_same("".join(text.split()), "".join(held.split()))

    async def _tags_made_of(self, text: str) -> list[str]:
        """Returns all the box's tags if it has turned the text into tags, and otherwise none."""
        shown = await choices_of(self._ctx, self.node)
        tags = Choices(tags=shown.tags)
        is_taken = tags.has(text) or all(tags.has(each.strip()) for each in text.split(","))
        return tags.labels if is_taken else []

    async def has_made_tags(self, text: str) -> bool:
        """Returns whether the text became tags. Each comma may end a tag, and leave only the last piece in the box."""
        return bool(await self._tags_made_of(text.rpartition(",")[0] or text))

    async def type_over(self, text: str, *, slowly: bool = False, at_once: bool = False) -> None:
        """Types over the selected text, since deleting it first would make a dropdown lose its choice."""
        input, is_pasted = self._ctx.input, at_once or self.kind == "code"
        await input.type("" if is_pasted else text, into=self.node, over=not self._is_blank, slowly=slowly)
        self._is_blank = self.has_been_left = False
        if not text:
            await input.key("Delete")
        elif is_pasted:
            await input.insert(text, self.node)
        await self._ctx.settle()

    async def _insert_if_unheard(self, text: str) -> bool:
        """Fills an empty field that no script listens to, which saves a wait. Returns False for any other field."""
        ctx = self._ctx
        if not (text and self._has_no_listeners and self._is_blank and ctx.input.may_insert and self._is_network_idle):
            return False
        self._is_blank = False
        await ctx.input.insert(text, self.node)
        if not self._is_network_idle:
            await ctx.settle()
        return True

    @property
    def _is_network_idle(self) -> bool:
        ctx = self._ctx
        return ctx.driver.window.traffic.started == ctx.since.requests and not (ctx.tab.loading or ctx.outcome.writes)

    async def put(self, text: str, may_leave: bool = True) -> None:
        """Replaces the text, and enters it again in another way if it came out wrong.

        With `may_leave`, a field that holds exactly the text and suggests nothing is blurred at once, and is done.
        """
        ctx = self._ctx
        if not (may_leave and await self._insert_if_unheard(text)):
            await self.type_over(text)
        if may_leave and self.is_own and self.kind != "code" and not ctx.tab.dialog:
            with contextlib.suppress(Gone):
                self.has_been_left = await ctx.tab.call(self.node, "leaveIfPlain", text)
        if self.has_been_left:
            await self._note_left()
        elif await self._needs_a_retry(text):
            await self._retry(text)

    async def _needs_a_retry(self, text: str) -> bool:
        """Returns whether the field holds the wrong text, and entering it again would not send or add it twice."""
        held, has_written = await self.read(), bool(self._ctx.outcome.writes)
        if held is None or self.agrees(text, held):
            return False
        was_cut_short = self._was_redrawn and bool(held)
        if has_written and not was_cut_short:  # the page may have sent the text already
            return False
        if not held and self._field.role in LIST_ROLES:  # a combobox empties itself when it takes the text as a tag
            return False
        return not await self.has_made_tags(text)

    async def _retry(self, text: str) -> None:
        """Pastes into a code editor. Any other field gets the text in one piece, and if that fails, slowly key by key."""
        ctx = self._ctx
        if self.kind == "code":  # the editor has closed brackets or indented lines, which it does not do to a paste
            await ctx.tab.call(self.node, "paste", text)
            ctx.outcome.remarks.append("pasted by script")
            await ctx.settle()
            return
        await self.type_over(text, at_once=True)
        if await self._needs_a_retry(text) and not self._was_redrawn:  # a redrawn field would lose the later keys
            await self.type_over(text, slowly=True)

    async def append(self, text: str) -> str:
        """Appends text, and returns what the field should now hold."""
        held = await self.read() or ""
        if self.kind in ("code", "line"):
            await self.put(held + text, may_leave=False)
        elif text:
            await self._ctx.input.key(_END_OF_TEXT)
            await self.replace_selection(text)
        return held + text

    async def replace_selection(self, text: str) -> None:
        """Inserts the text at once, since an editor reacts to keys such as "@", and a redrawn field loses its caret."""
        await (self._ctx.input.insert(text, self.node) if text else self._ctx.input.key("Backspace"))
        await self._ctx.settle()

    async def leave(self) -> None:
        """Blurs the field so that `change` fires. Tab would also focus the next field, which may open a popup."""
        if not (self.has_been_left or self._ctx.tab.dialog):
            with contextlib.suppress(Gone):
                await self._ctx.tab.call(self.node, "blur")
            await self._note_left()

    async def _note_left(self) -> None:
        self._ctx.input.left_field, self.has_been_left = self.node, True
        await self._ctx.settle()

    async def press_enter(self) -> None:
        """Presses Enter without submitting the enclosing form, for a widget that needs it to accept a tag or a cell."""
        ctx = self._ctx
        await ctx.tab.call(self.node, "holdSubmit", True)
        try:
            await ctx.input.key("Enter")
        finally:
            with contextlib.suppress(PageError):
                await ctx.tab.call(self.node, "holdSubmit", False)
        await ctx.settle()

    async def finish(self, text: str) -> None:
        """Leaves the field and reads it back. Code can be read only while it has the focus."""
        if self.kind != "code":
            await self.leave()
        await self.read_back(text)
        if self.kind == "code" and not self._ctx.tab.dialog:
            await self._ctx.input.key(_END_OF_TEXT)
        await self.leave()

    async def read_back(self, text: str) -> None:
        """Records what the field holds as the step's value, and a problem if that is not the text."""
        ctx, masks = self._ctx, self._ctx.driver.snapshotter.masks
        held = await self.read()
        if held is None:
            if not (ctx.outcome.writes or ctx.tab.dialog or ctx.has_left_the_page or ctx.tab.url != ctx.before.url):
                ctx.outcome.remarks.append("the field is no longer shown")
            return
        if mask := masks.get(self._field.node):
            masks[self.node] = mask
        ctx.outcome.value = mask if held and mask else ctx.driver.secrets.redact(held)
        if text and not held and (tags := await self._tags_made_of(text)):
            ctx.outcome.value = mask or ", ".join(tags)
            return
        was_sent_and_cleared = bool(ctx.outcome.writes) and not held
        if self.agrees(text, held) or was_sent_and_cleared:
            if held != text and not mask and self.kind == "line":  # it was reformatted, as 180.5 is to $180.50
                ctx.outcome.remarks.append(f'it now holds "{clip(ctx.outcome.value, 100)}"')
        elif held and mask:  # an altered secret could no longer be redacted
            ctx.outcome.problem = "the field cut or changed the secret, so it was emptied"
            await ctx.tab.call(self.node, "setValue", "")
        else:
            ctx.outcome.problem = f'the field holds "{clip(ctx.outcome.value, 100)}" instead'
