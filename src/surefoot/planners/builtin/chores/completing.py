"""Completing the form that a request is for, across its tabs and steps, and sending it once nothing is left over."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.actions.gestures.popups import suggestions
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import form_of
from surefoot.planners.builtin.chores.audit import does, objection
from surefoot.planners.builtin.chores.filling import Binding, Filling
from surefoot.planners.builtin.chores.request import Request
from surefoot.planners.builtin.controls import transfer_button
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.explore import has_table
from surefoot.planners.builtin.forms import send_button
from surefoot.planners.builtin.moves import Move
from surefoot.planners.builtin.steps import carry_out, confirm, with_its_suggestion
from surefoot.planners.builtin.values import offers

_MOST_ROUNDS = 12
_MOST_LISTS_OPENED = 5


@dataclass
class Completion:
    executor: Executor
    request: Request
    record_text: str
    """The text of the record that led here."""
    editing: bool
    within: Element | None = None
    opened_by: Element | None = None
    why: str = ""
    """The last reason for holding back."""
    placed: list[Binding] = field(default_factory=list)
    """What has been entered on earlier tabs and steps."""
    _tried: set[str] = field(default_factory=set)

    async def run(self) -> bool:
        """A form of one part is touched only once all of the request has a place in it."""
        executor, now = self.executor, self.executor.now
        for _ in range(_MOST_ROUNDS):
            filling = Filling(self.request, now, self.editing, now.current(self.within), self.placed, self.record_text)
            bindings = filling.bindings
            if not _is_one_form(bindings):
                return False
            if (bindings or self.placed) and (onward := self._next_step()):
                if not await self._learn_options(filling):
                    await self._go_on(bindings, onward)
                continue
            if button := self._button(bindings):
                self.why = filling.doubt or objection(
                    self.request, now.page, button, self._all(bindings), self.record_text
                )
                if not self.why:
                    await self._enter(bindings)
                    outcome = await carry_out(executor, Move("click", {"target": now.current(button) or button}))
                    await see_it_taken(executor, button, outcome)
                    return True
            if not await self._see_more(filling):
                return False
        return False

    def _button(self, bindings: list[Binding]) -> Element | None:
        page = self.executor.now.page
        in_reach = [each for each in page.fields or page.controls if self.placed and not page.behind_modal(each)]
        last = [each.field for each in bindings] or in_reach
        button = send_button(last[-1], page, " ".join(each.verb for each in self.request.orders)) if last else None
        return button if button and (looks_like_commit(button) or not button.interactive) else None

    def _all(self, bindings: list[Binding]) -> list[Binding]:
        """With the verb that opened the form, such as Reply, counted as done."""
        every = [*self.placed, *bindings]
        done = (each for each in self.request.orders if self.opened_by and does(self.opened_by, each))
        return [*every, *(Binding(each.start, each.start + len(each.verb.split()[0]), every[0].move) for each in done)]

    def _next_step(self) -> Element | None:
        """A wizard's button, and not a list's pager or a lone form's Continue."""
        page, vocabulary = self.executor.now.page, lexicon("page")
        buttons = [each for each in page.controls if each.role == "button" and not page.behind_modal(each)]
        onward = [each for each in buttons if vocabulary["next_step"].begins(each.name)]
        if len(onward) != 1 or (has_table(page) and not self.placed):
            return None
        goes_back = any(each.name in vocabulary["previous_page"] for each in buttons)
        is_in_steps = bool(self.placed) or goes_back or vocabulary["in_steps"].occurs_in(page.root.text)
        return onward[0] if is_in_steps or not onward[0].name.lower().startswith("continue") else None

    async def _go_on(self, bindings: list[Binding], control: Element) -> None:
        await self._enter(bindings)
        self.placed += bindings
        await carry_out(self.executor, Move("click", {"target": self.executor.now.current(control) or control}))

    async def _see_more(self, filling: Filling) -> bool:
        """What is left over may belong in a list that waits on another, in one not yet opened, or on another tab."""
        bindings = filling.bindings
        if not (bindings or self.placed or self.record_text or self.request.new_thing):
            return False
        choices = [each for each in bindings if each.field.options and not each.is_met]
        if filling.may_grow and choices and not self.editing:
            await carry_out(self.executor, min(choices, key=lambda each: each.field.box.y).move)
            return True
        if await self._learn_options(filling):
            return True
        form = form_of(bindings[0].field) if bindings else None
        tabs = (each for each in (form or self.executor.now.page.root).walk() if each.role == "tab")
        self._tried |= {
            each.name for each in self.executor.now.page.controls if each.role == "tab" and each.has("selected")
        }
        tab = next((each for each in tabs if each.name not in self._tried), None) if form or self.placed else None
        if tab:
            self._tried.add(tab.name)
            await self._go_on(bindings, tab)
        return tab is not None

    async def _learn_options(self, filling: Filling) -> bool:
        """A widget's options may exist only while it is open."""
        executor, now, bound = self.executor, self.executor.now, {each.field for each in filling.bindings}
        closed = [
            each
            for each in filling.fields
            if each.role in LIST_ROLES and not (offers(each) or each in bound or each.has("disabled"))
            if each.node not in now.offers and not each.closest("table")
        ]
        for each in closed[:_MOST_LISTS_OPENED]:
            before = now.page
            await executor.peek("click", target=now.current(each) or each)
            options = suggestions(before, now.page, each)
            now.offers[each.node] = [option.name for option in options if option.role == "option"]
            if options:
                await executor.attempt("press", key="Escape")
        return any(now.offers.get(each.node) for each in closed)

    async def _enter(self, bindings: list[Binding]) -> None:
        executor = self.executor
        for binding in sorted(bindings, key=lambda each: (each.field.box.y, each.field.box.x)):
            if not binding.is_met:
                await carry_out(executor, with_its_suggestion(binding.move))
            if (source := executor.now.current(binding.field)) and (arrow := transfer_button(source, executor.now)):
                await executor.act("click", target=arrow)


async def see_it_taken(executor: Executor, control: Element, outcome: Outcome | None) -> None:
    """An outcome was asked for, so a click alone is not enough: there must be a write, or the page's word for it."""
    if outcome and not outcome.writes:
        executor.unconfirmed = control
        outcome = await confirm(executor) or outcome
    if outcome and (outcome.writes or outcome.downloads or any(each.tone == "success" for each in outcome.messages)):
        return
    is_gone = not executor.now.page.modal and executor.now.current(control) is None
    if not (outcome and outcome.change and not outcome.navigated and is_gone):
        raise executor.stuck(f"{control} was pressed, and nothing shows that the change was made")


def _is_one_form(bindings: list[Binding]) -> bool:
    same_frame = [each.field for each in bindings if each.field.node.document == bindings[0].field.node.document]
    return len({each.closest("form") for each in same_frame}) <= 1
