"""Operates a custom dropdown, as opposed to a native `<select>`: a caller uses `open`, then `find`, then `take`.

`find` tries the visible options, a path such as "Europe / Norway", the search box, scrolling, and last, if asked, a
loose match. `take` clicks the one match, closes the list and checks that the control shows it. With none or several, it
refuses. A "sheet" is a floating panel that the control has opened, found by comparing the page with how it was while
closed. The search box `is_own` if it is the control itself, and not a box in its sheet. `shown` holds the closed
control's typed text and labels. `find_again` finds an element after a redraw, and `asks_a_question` detects a new
dialog.
"""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.options import lines_in, not_offered, options_containing, options_like, path_in
from surefoot.actions.gestures.popups import Popup, asks_a_question, label_of, options_in, popups, sheets_beside
from surefoot.actions.gestures.readback import Choices, choices_of, find_again
from surefoot.actions.gestures.textbox import TextBox, enter_field
from surefoot.actions.gestures.values import holds_same
from surefoot.core.errors import PageError, Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, fold, mentions, words
from surefoot.grounding.choices import likeliest_options
from surefoot.grounding.fields import is_picker
from surefoot.perception.context import described
from surefoot.perception.page_state import is_loading

_MOST_SCROLLS = 150
_OVERLAP_PX = 20
_INDENT_PX = 8
_FARTHEST_BELOW_PX = 30


def _arrow_of(branch: Element) -> Element | None:
    """Returns the control that expands a tree's branch, inside it or just before it. A cascading menu has none."""
    siblings = branch.parent.children if branch.parent else [branch]
    near = branch.walk() if branch.role == "treeitem" else siblings[: siblings.index(branch)][-1:]
    bare = (each for each in near if each.interactive and not (each.text or each.is_field))
    return next((each for each in bare if branch.box.y < each.box.centre.y < branch.box.bottom), None)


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
        self._page_when_closed = ctx.before
        self._was_open = bool(self._open_already(ctx.before))
        self._labels_seen: list[str] = []
        self._rivals: list[str] = []
        """These labels match equally well, though a virtualised list does not draw them together."""
        self._has_search_to_undo = self._has_picked = False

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
            self._sheets = popups(self._page_when_closed, page, self.field) or self._open_already(page)
            self.options = options_in(self._sheets) or self._unfolded(page)
            is_waiting = any(lexicon("page")["loading"].begins(each.text) for each in self._sheets)
            if not (is_waiting or (is_loading(page) and not is_loading(ctx.before))):
                break
            await ctx.do("wait", seconds=2)
        if self._sheets and not self._has_picked:
            self.popup = Popup(ctx, self.field, self._sheets)
        self._labels_seen += (label for label in map(label_of, self.options) if label not in lexicon("page")["empty"])
        return self.options

    def _unfolded(self, page: Snapshot) -> list[Element]:
        """Returns the options of a list that pushes the page down instead of floating over it."""
        now = find_again(self.field, page)
        if not (now and now.parent) or (self.field.has("editable") and self.field.role != "combobox"):
            return []
        known = {each.text for each in self._page_when_closed.elements}
        holder = now.parent.parent or now.parent
        new = (each for each in holder.walk() if each.children and each.text not in known and not now.within(each))
        return next((options_in([each]) for each in new if 0 <= each.box.y - now.box.bottom < _FARTHEST_BELOW_PX), [])

    async def open(self) -> None:
        ctx = self._ctx
        if self._was_open and not self.field.has("editable") and await self.look():
            return await self._enter_search_box()
        self.box = await enter_field(ctx)
        if not await self.look() and not self.box and not ctx.outcome.writes:
            page = await ctx.driver.look()
            if len(page.elements) < len(self._page_when_closed.elements):  # it was open, and the click closed it
                self._page_when_closed = page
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
        seen = list(dict.fromkeys(self._labels_seen))
        labels = [seen[at] for at in likeliest_options(wanted, seen)]
        found = options_containing(wanted, self.options)
        if len(labels) == 1 and not found:
            again = await (self.search(labels[0], loosely=False) if self.box else self._scroll_to(labels[0]))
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
            self._has_search_to_undo = True
            options = await self.look()
            if found := (options_containing if loosely else options_like)(wanted, options):
                return found
            usable = (each for each in options if each.interactive and not each.has("disabled"))
            is_offered = any(fold(longest) in fold(label_of(each)) for each in usable)
            if is_offered or self.field.role == "textbox":  # a shorter search would add nothing, or replace free text
                break
        return []

    async def _scroll_to(self, wanted: str) -> list[Element]:
        """Scrolls until an option matches. A virtualised list draws only nearby options, and opens at its current choice."""
        for turn in range(_MOST_SCROLLS):
            panel = next((each for option in self.options[:1] for each in option.ancestors() if each.scroll), None)
            if not (panel and panel.scroll and any(panel.within(each) or each.within(panel) for each in self._sheets)):
                break
            last = self.options[-1].box
            undrawn_above_px = self.options[0].box.y - panel.box.y + panel.scroll.y
            if turn == 0 and undrawn_above_px > 3 * last.height:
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
            following = self.options[self.options.index(branch) + 1 :][:1]
            has_indented_child = any(branch.box.x + _INDENT_PX < each.box.x < branch.box.right for each in following)
            if not (branch.has("expanded") or (has_indented_child and _arrow_of(branch))):
                await self._ctx.must("click", target=_arrow_of(branch) or branch)
            options = await self.look()
            came = [each for each in options if (label_of(each), each.box.x) not in known]
            deeper = [each for each in options if each.box.x > branch.box.x]
            among = self.column_beside(branch) or came or deeper or options
            self._labels_seen = list(map(label_of, among))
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
        is_a_ticked_box = option.is_toggle and option.has("checked") and option.role != "menuitemcheckbox"
        if not (is_chosen or is_a_ticked_box):
            await self._ctx.must("click", target=option)
        if not is_chosen:
            self._has_search_to_undo = False

    async def create(self, offer: Element, text: str) -> None:
        """Accepts an offer to add the text, and presses Enter if the offer was only a hint to do so."""
        await self.pick(offer)
        if self.box and await self.box.read() == text and not self._ctx.outcome.writes:
            await self._ctx.tab.call(self.box.node, "focus")
            await self.box.press_enter()

    async def close(self, applies: bool = True) -> Snapshot:
        """Closes the list, first undoing any search that chose nothing."""
        box = self.box
        if box and self._has_search_to_undo and await box.read() not in (None, box.original):
            await box.type_over(box.original)
        self._has_search_to_undo = False
        if applies:
            await self.popup.apply()
        return await self.popup.close()

    async def refuse(self, wanted: str, found: list[Element]) -> Refused:
        """Closes the list unchanged, and returns the error that says why `found` is not one usable option."""
        if self.box and not (self._labels_seen or found):  # to list the options in the message
            await self.box.type_over(self.box.original)
            await self.reopen()
        labels = list(map(label_of, found)) if len(found) > 1 else self._rivals or self._labels_seen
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
            # Clicking the levels of a path may have chosen one of them, and a refusal would claim that nothing changed.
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
        await self._read_back(option, wanted, page, was_ticked=is_ticked)

    async def _read_back(self, option: Element, wanted: str, page: Snapshot, *, was_ticked: bool) -> None:
        """Records a problem unless the control, the page around it or its reopened list shows the option as chosen."""
        ctx = self._ctx
        ctx.outcome.value = label = label_of(option)
        now = find_again(self.field, page)
        has_moved_on = page.root.node != ctx.before.root.node or (not now and page.url != ctx.before.url)
        if has_moved_on or asks_a_question(ctx.before, page):
            return
        shown = await choices_of(ctx, now) if now else Choices()
        if self._shows(shown, label, other_names=[*lines_in(option), wanted]):
            return
        in_its_place = (each for each in page.elements if not (each.children or each.box.gap(self.field.box)))
        if not now and any(holds_same(label, each.text) for each in in_its_place):  # it was a cell's editor
            return
        # A button such as "Labels" never shows its value. The page does, or the list ticks it.
        is_shown_elsewhere = was_ticked or _times_shown(label, page) > _times_shown(label, ctx.before)
        if is_shown_elsewhere and not (shown.typed or any(map(shown.has, self._labels_seen))):
            return
        but = f', but "{clip(str(shown), 80)}"' if shown.labels else ""
        if shown.labels == self.shown.labels and not option.has("selected") and await self._marks_as_chosen(label):
            ctx.outcome.remarks.append(f"its list marks that as chosen, though the closed box does not show it{but}")
        else:
            ctx.outcome.value, ctx.outcome.problem = str(shown), f'it does not show "{label}"{but}'

    def _shows(self, shown: Choices, label: str, other_names: list[str]) -> bool:
        """Returns whether the control shows the option. A new label may be shorter or longer, as "Ada" is for "Ada King"."""
        names = [label, *other_names]
        if any(map(shown.has, names)) or any(holds_same(label, each) for each in shown.labels):
            return True
        new = [each for each in shown.labels if each not in self.shown.labels]
        return any(mentions(each, name) or mentions(name, each) for name in names for each in new)

    async def _marks_as_chosen(self, label: str) -> bool:
        """Reopens the list and returns whether it marks the label as chosen, since a page may not redraw the closed box."""
        await self.reopen()
        marked = [label_of(each) for each in self.options if each.states & {"selected", "checked"}]
        self.popup = Popup(self._ctx, self.field, self._sheets)
        await self.close(applies=False)
        return marked == [label]


def _times_shown(label: str, page: Snapshot) -> int:
    leaves = (each for each in page.elements if not (each.children or each.role == "option" or each.closest("listbox")))
    return sum(words(each.text) == words(label) for each in leaves)
