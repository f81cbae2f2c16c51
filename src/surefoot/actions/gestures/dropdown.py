"""Operates a custom dropdown, as opposed to a native `<select>`: it opens, searches and scrolls it, and picks an option."""

from __future__ import annotations

import re

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.popups import Popup, asks_a_question, label_of, options_in, popups, sheets_beside
from surefoot.actions.gestures.readback import Choices, choices_of, find_again
from surefoot.actions.gestures.textbox import TextBox, enter_field
from surefoot.actions.gestures.values import holds_same
from surefoot.core.errors import PageError, Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, fold, mentions, words
from surefoot.grounding.choices import holds_every_word, likeliest_options, matching_options
from surefoot.grounding.fields import is_picker
from surefoot.perception.context import described
from surefoot.perception.page_state import is_loading

_MOST_SCROLLS = 150
_PATH = re.compile(r"\s+/\s+|\s*[>›»→]\s*")
_OVERLAP_PX = 20


def path_in(text: str) -> list[str]:
    """Returns the levels of "Europe / Norway". Any other text is one level."""
    return _PATH.split(text)


def not_offered(field: Element | str, wanted: str, labels: list[str], fitting: int = 0) -> Refused:
    name = field if isinstance(field, str) else described(field)
    listed = clip(", ".join(dict.fromkeys(label for label in labels if label.strip(" -"))), 400)
    if fitting > 1:
        return Refused("ambiguous", f'{name} has {fitting} options like "{wanted}"; it shows: {listed}')
    return Refused("absent", f'{name} has no option "{wanted}"' + (listed and f"; it shows: {listed}"))


def options_like(wanted: str, options: list[Element], exactly: bool = False) -> list[Element]:
    """Returns the options that match, by their whole label or by one line of it, since an option may have help text."""
    if exactly:
        return [each for each in options if label_of(each).casefold() == wanted.casefold()]
    options = [each for each in options if not offers_to_create(each, wanted)]
    found = [options[at] for at in matching_options(wanted, list(map(label_of, options)))]
    return found or [each for each in options if matching_options(wanted, _parts(each))]


def options_containing(wanted: str, options: list[Element]) -> list[Element]:
    usable = [each for each in options if each.interactive and not offers_to_create(each, wanted)]
    return options_like(wanted, options) or [usable[at] for at in likeliest_options(wanted, [*map(label_of, usable)])]


def offers_to_create(option: Element, wanted: str) -> bool:
    """Returns whether the option would create the value, as `Invite "Bob"` does. Quotes signal that in any language."""
    label, creates = label_of(option), lexicon("controls")["creates"]
    is_about_it = holds_every_word(label.replace('"', " "), wanted) and not creates.begins(wanted)
    is_quoted = re.search(rf"""["“„«「]\s?{re.escape(wanted)}\s?["”“»」]""", label) is not None
    return is_quoted or (is_about_it and (creates.begins(label) or lexicon("page")["empty"].begins(label)))


def _arrow_of(branch: Element) -> Element | None:
    """Returns the control that expands a tree's branch, inside it or just before it. A cascading menu has none."""
    siblings = branch.parent.children if branch.parent else [branch]
    near = branch.walk() if branch.role == "treeitem" else siblings[: siblings.index(branch)][-1:]
    bare = (each for each in near if each.interactive and not (each.text or each.is_field))
    return next((each for each in bare if branch.box.y < each.box.centre.y < branch.box.bottom), None)


def _parts(option: Element) -> list[str]:
    return [each.name for each in option.walk() if each.role == "text" and each is not option]


class Dropdown:
    def __init__(self, ctx: StepContext, shown: Choices, box: TextBox | None = None) -> None:
        self._ctx, self.field = ctx, ctx.element
        self.shown = shown
        """The control showed these choices before the step."""
        self.box = box
        """A search is typed into this box."""
        self.options: list[Element] = []
        self._sheets: list[Element] = []
        self.popup = Popup(ctx, self.field, [])
        self._closed = ctx.before
        self._was_open = bool(self._open_already(ctx.before))
        self._seen: list[str] = []
        self._rivals: list[str] = []
        """These labels match equally well, though a virtualised list does not draw them together."""
        self._has_searched = self._has_picked = False

    def _open_already(self, page: Snapshot) -> list[Element]:
        now = find_again(self.field, page) or self.field
        if now.role == "listbox" and any(each.role == "option" for each in now.walk()):
            return [now]
        return sheets_beside(now, page) if self.field.states & {"expanded", "focused"} else []

    async def look(self) -> list[Element]:
        """Returns the visible options, once they have loaded."""
        ctx = self._ctx
        for _ in range(4):
            page = await ctx.look()
            self._sheets = popups(self._closed, page, self.field) or self._open_already(page)
            self.options = options_in(self._sheets) or self._unfolded(page)
            is_waiting = any(lexicon("page")["loading"].begins(each.text) for each in self._sheets)
            if not (is_waiting or (is_loading(page) and not is_loading(ctx.before))):
                break
            await ctx.do("wait", seconds=2)
        if self._sheets and not self._has_picked:
            self.popup = Popup(ctx, self.field, self._sheets)
        self._seen += (label for label in map(label_of, self.options) if label not in lexicon("page")["empty"])
        return self.options

    def _unfolded(self, page: Snapshot) -> list[Element]:
        """Returns the options of a list that pushes the page down instead of floating over it."""
        now = find_again(self.field, page)
        if not (now and now.parent) or (self.field.has("editable") and self.field.role != "combobox"):
            return []
        known = {each.text for each in self._closed.elements}
        holder = now.parent.parent or now.parent
        new = (each for each in holder.walk() if each.children and each.text not in known and not now.within(each))
        return next((options_in([each]) for each in new if 0 <= each.box.y - now.box.bottom < 30), [])

    async def open(self) -> None:
        ctx = self._ctx
        if self._was_open and not self.field.has("editable") and await self.look():
            return await self._enter_search_box()
        self.box = await enter_field(ctx)
        if not await self.look() and not self.box and not ctx.outcome.writes:
            page = await ctx.driver.look()
            if len(page.elements) < len(self._closed.elements):  # it was open, and the click closed it
                self._closed = page
                await self.reopen()
            elif (now := find_again(self.field, page)) and now.has("expanded") and not self._sheets:
                await ctx.do("wait", seconds=2)  # it says that it is open, and has yet to draw its list
                await self.look()
        return await self._enter_search_box()

    async def reopen(self) -> None:
        if not await self.look() and (now := find_again(self.field, await self._ctx.driver.look())):
            focus = await self._ctx.input.click(now.node)
            self.box = TextBox(self._ctx, now, focus) if focus else None
            await self.look()
            await self._enter_search_box()

    async def _enter_search_box(self) -> None:
        boxes = [each for sheet in self._sheets for each in sheet.walk() if each.has("editable")]
        if not self.box and len(boxes) == 1 and (focus := await self._ctx.input.click(boxes[0].node)):
            self.box = TextBox(self._ctx, boxes[0], focus._replace(is_own=False))

    async def find(self, wanted: str, loosely: bool = False) -> list[Element]:
        """Returns the matching options. Before a search only an exact label counts, since a better match may not be loaded."""
        if found := options_like(wanted, self.options, exactly=self.box is not None):
            return found
        for path in (path_in(wanted), wanted.split("/")):
            if self.begins(path):
                return await self.follow(path)
        found = (await self.search(wanted, loosely) if self.box else []) or await self._scroll_to(wanted)
        return found or (await self.loose_matches(wanted) if loosely else [])

    def begins(self, path: list[str]) -> bool:
        return len(path) > 1 and bool(options_like(path[0], self.options))

    async def loose_matches(self, wanted: str) -> list[Element]:
        """Returns the loose matches among all the options seen so far, including those that are no longer drawn."""
        seen = list(dict.fromkeys(self._seen))
        labels = [seen[at] for at in likeliest_options(wanted, seen)]
        found = options_containing(wanted, self.options)
        if len(labels) == 1 and not found:
            again = await (self.search(labels[0], False) if self.box else self._scroll_to(labels[0]))
            return options_containing(wanted, again)
        if len(labels) > 1:
            self._rivals = labels
        return found if len(found) > 1 or len(labels) == 1 else []

    async def search(self, wanted: str, loosely: bool, is_typed: bool = False) -> list[Element]:
        """Types a search and returns the matches. It retries with the longest word, since the word order may differ."""
        assert self.box
        longest = max(wanted.replace(",", " ").split(), key=len, default=wanted)
        for text in dict.fromkeys((wanted, longest)):
            if text != wanted or not is_typed:
                await self.box.type_over(text)
            self._has_searched = True
            options = await self.look()
            if found := (options_containing if loosely else options_like)(wanted, options):
                return found
            is_offered = any(
                each.interactive and not each.has("disabled") and fold(longest) in fold(label_of(each))
                for each in options
            )
            if is_offered or self.field.role == "textbox":
                break
        return []

    async def _scroll_to(self, wanted: str) -> list[Element]:
        """Scrolls until an option matches. A virtualised list draws only nearby options, and opens at its current choice."""
        for turn in range(_MOST_SCROLLS):
            panel = next((each for option in self.options[:1] for each in option.ancestors() if each.scroll), None)
            if not (panel and panel.scroll and any(panel.within(each) or each.within(panel) for each in self._sheets)):
                break
            last = self.options[-1].box
            if not turn and self.options[0].box.y - panel.box.y + panel.scroll.y > 3 * last.height:
                await self._ctx.do("scroll", target=panel, direction="up", to_end=True)
            elif panel.scroll.y < panel.scroll.max_y - 1:
                pixels = int(max(last.y - panel.box.y, panel.box.height / 2))
                await self._ctx.do("scroll", target=panel, direction="down", pixels=pixels)
            else:
                break
            if found := options_like(wanted, await self.look()):
                return found
        return []

    async def follow(self, path: list[str]) -> list[Element]:
        """Follows a path through a cascading menu or a tree. A branch's arrow is clicked, since its label may select it."""
        among = self.options
        for label in path[:-1]:
            if len(found := options_containing(label, among)) != 1:
                return []
            branch, known = found[0], {(label_of(each), each.box.x) for each in self.options}
            next_level = self.options[self.options.index(branch) + 1 :][:1]
            is_open = any(branch.box.x + 8 < each.box.x < branch.box.right and _arrow_of(branch) for each in next_level)
            if not (branch.has("expanded") or is_open):
                await self._ctx.must("click", target=_arrow_of(branch) or branch)
            options = await self.look()
            came = [each for each in options if (label_of(each), each.box.x) not in known]
            deeper = [each for each in options if each.box.x > branch.box.x]
            among = self.column_beside(branch) or came or deeper or options
            self._seen = list(map(label_of, among))
        return options_containing(path[-1], among)

    def column_beside(self, branch: Element) -> list[Element]:
        """Returns the next level of a cascade. It may have labels in common with the one that it has replaced."""
        beside = [each for each in self.options if each.box.x > branch.box.right - _OVERLAP_PX]
        beside = [each for each in beside if each.parent and branch.parent and each.parent.node != branch.parent.node]
        return [each for each in beside if each.box.x < beside[0].box.x + _OVERLAP_PX]

    async def pick(self, option: Element) -> None:
        """Clicks an option unless it is already chosen, since a second click would deselect it."""
        label, self._has_picked = label_of(option), True
        is_chosen = option.states & {"selected", "checked"} and self.shown.has(label) and not self._was_open
        if not (is_chosen or (option.is_toggle and option.has("checked") and option.role != "menuitemcheckbox")):
            await self._ctx.must("click", target=option)
        self._has_searched = self._has_searched and bool(is_chosen)

    async def create(self, offer: Element, text: str) -> None:
        """Accepts an offer to add the text, and presses Enter if the offer was only a hint to do so."""
        await self.pick(offer)
        if self.box and await self.box.read() == text and not self._ctx.outcome.writes:
            await self._ctx.tab.call(self.box.node, "focus")
            await self.box.press_enter()

    async def close(self, applies: bool = True) -> Snapshot:
        """Closes the list, first undoing any search that chose nothing."""
        box = self.box
        if box and self._has_searched and await box.read() not in (None, box.original):
            await box.type_over(box.original)
        self._has_searched = False
        if applies:
            await self.popup.apply()
        return await self.popup.close()

    async def refuse(self, wanted: str, found: list[Element]) -> Refused:
        if self.box and not (self._seen or found):  # to list the options in the message
            await self.box.type_over(self.box.original)
            await self.reopen()
        labels = list(map(label_of, found)) if len(found) > 1 else self._rivals or self._seen
        await self.close(applies=False)
        self._ctx.outcome.value = None
        if len(found) == 1:
            return Refused("absent", f'"{wanted}" is disabled in {described(self.field)}')
        if not (labels or self.box) and self.field.has("readonly") and not is_picker(self.field):
            return Refused("disabled", f"{described(self.field)} is read-only")
        if not (labels or self.box):
            return Refused("not_found", f"{described(self.field)} opened no list")
        refusal = not_offered(self.field, wanted, labels, len(found or self._rivals))
        if self.box and self._ctx.step.action == "fill":
            return Refused(refusal.kind, f"{refusal}. To type without choosing, pass pick=False")
        return refusal

    async def take(self, wanted: str, found: list[Element]) -> None:
        """Picks the one option that was found, closes the list and reads the control back."""
        if len(found) != 1 or found[0].has("disabled"):
            refusal = await self.refuse(wanted, found)
            now = find_again(self.field, await self._ctx.driver.look()) if len(path_in(wanted)) > 1 else None
            if now and (shown := await choices_of(self._ctx, now)).labels not in ([], self.shown.labels):
                raise PageError(f'{refusal}; on the way, it was set to "{shown}"')
            raise refusal
        ctx, option = self._ctx, found[0]
        await self.pick(option)
        still_shown = self.popup.parts(await ctx.look())
        is_ticked = any(each.has("checked") and each.name == option.name for each in still_shown)
        page = await self.close()
        if self.box and self.box.is_own and not asks_a_question(ctx.before, page):
            await self.box.leave()  # until then, it may show what was typed and not what was chosen
            page = await ctx.driver.look()
        ctx.outcome.value = label = label_of(option)
        now = find_again(self.field, page)
        has_moved_on = page.root.node != ctx.before.root.node or (not now and page.url != ctx.before.url)
        if has_moved_on or asks_a_question(ctx.before, page):
            return
        shown = await choices_of(ctx, now) if now else Choices()
        names = [label, *_parts(option), wanted]
        came = [each for each in shown.labels if each not in self.shown.labels]
        is_new = any(mentions(each, name) or mentions(name, each) for name in names for each in came)
        is_shown = any(map(shown.has, names)) or any(holds_same(label, each) for each in shown.labels)
        # A button such as "Labels" never shows its value. The page does, or the list ticks it.
        is_elsewhere = _count(label, page) > _count(label, ctx.before) or is_ticked
        in_its_place = (each for each in page.elements if not (now or each.children or each.box.gap(self.field.box)))
        is_shown = is_shown or any(holds_same(label, each.text) for each in in_its_place)  # it was a cell's editor
        if is_shown or is_new or (is_elsewhere and not (shown.typed or any(map(shown.has, self._seen)))):
            return
        but = f', but "{clip(str(shown), 80)}"' if shown.labels else ""
        if shown.labels == self.shown.labels and not option.has("selected") and await self._marks_as_chosen(label):
            ctx.outcome.remarks.append(f"its list marks that as chosen, though the closed box does not show it{but}")
        else:
            ctx.outcome.value, ctx.outcome.problem = str(shown), f'it does not show "{label}"{but}'

    async def _marks_as_chosen(self, label: str) -> bool:
        """Reopens the list and returns whether it marks the label as chosen, since a page may not redraw the closed box."""
        await self.reopen()
        marked = [label_of(each) for each in self.options if each.states & {"selected", "checked"}]
        self.popup = Popup(self._ctx, self.field, self._sheets)
        await self.close(applies=False)
        return marked == [label]


def _count(label: str, page: Snapshot) -> int:
    leaves = (each for each in page.elements if not (each.children or each.role == "option" or each.closest("listbox")))
    return sum(words(each.text) == words(label) for each in leaves)
