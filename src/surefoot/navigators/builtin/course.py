"""Following a goal clause by clause. Each is read against the page as the one before has left it."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from dataclasses import replace

from surefoot.core.events import Event
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import words
from surefoot.grounding.commits import looks_like_commit
from surefoot.navigators.builtin import explore
from surefoot.navigators.builtin.chores.chore import do_chore, open_record
from surefoot.navigators.builtin.controls import is_confirmation, transfer_button
from surefoot.navigators.builtin.forms import send_button
from surefoot.navigators.builtin.goal import Clause, clauses_of
from surefoot.navigators.builtin.literals import masked, quotations
from surefoot.navigators.builtin.login import log_in, logged_in, login_link, take_login
from surefoot.navigators.builtin.pilot import Move, Pilot
from surefoot.navigators.builtin.questions.answer import answer
from surefoot.navigators.builtin.reading import Reading, is_commit, read
from surefoot.navigators.builtin.records import best_records, describe
from surefoot.navigators.builtin.steps import carry_out, confirm, take_suggestion
from surefoot.navigators.builtin.targets import find
from surefoot.navigators.builtin.wording import asks_a_question, is_hands_on, is_prose, misgiving, wants_an_outcome
from surefoot.perception.refs import REF
from surefoot.perception.signals import cookie_banner, login_form

_PROMPT_VALUE = re.compile(r"(?:.*? (?:to|as) )?(.+?)(?: (?:in|into|as|at|for) the .*)?")


class Course:
    def __init__(self, pilot: Pilot) -> None:
        self.pilot = pilot
        self.login, goal = take_login(pilot.task.goal)
        if self.login and not self.login.demanded and (pilot.task.literal or not clauses_of(goal)):
            self.login, goal = None, pilot.task.goal  # "fill Email with {CODE}" is a step, not a login kept in reserve
        self.left = clauses_of(goal)
        self.done: list[Clause] = []
        self._outcome: Outcome | None = None
        self._unconfirmed: Move | None = None

    async def follow(self) -> Conclusion:
        pilot = self.pilot
        if why := misgiving(self.left):
            raise pilot.stuck(why)
        await self.make_way(at_start=True)
        while self.left:
            await self._show_progress()
            if pilot.task.literal:
                await self._take_literally()
                continue
            if asks_a_question(self.left, pilot.now):
                pilot.intent = question = " ".join(f"{each.joint.strip()} {each}" for each in self.left).strip(" ,.;")
                return await answer(pilot, question)
            if is_prose(self.left) or not await self._take_next():
                pointed_out = [replace(each, text=each.rest, verb="") for each in self.done[-1:] if each.verb == "find"]
                await do_chore(pilot, [*pointed_out, *self.left], self.make_way)
                self.done, self.left = self.done + self.left, []
                self._outcome = self._unconfirmed = None
        if not pilot.task.literal:
            await self._finish()
        await self._show_progress()
        return Conclusion("done", self._summary())

    async def make_way(self, at_start: bool = False) -> bool:
        """Clears a cookie banner that the goal does not mention, and logs in if a page asks. Returns whether it logged in."""
        pilot = self.pilot
        if not (pilot.task.literal or self._mentions_the_banner()):
            await explore.clear_banner(pilot)
        if not self.login:
            return False
        intent, pilot.intent = pilot.intent, "log in"
        if at_start and not login_form(pilot.now.page) and not logged_in(pilot.now.page):
            await explore.wait_for_loading(pilot)
            if not login_form(pilot.now.page) and (link := login_link(pilot.now.page)):
                await pilot.act("click", target=link)
        login = self.login if login_form(pilot.now.page) else None
        if login:
            self.login = None
            await log_in(pilot, login)
            pilot.now.last = pilot.now.last_field = None
            await self.make_way()
        pilot.intent = intent
        return login is not None

    def _mentions_the_banner(self) -> bool:
        banner = cookie_banner(self.pilot.now.page)
        reading = self._read() if banner and self.left else None
        if banner and reading and reading.move.target and reading.move.target.within(banner):
            return True
        return any(lexicon("page")["cookies"].occurs_in(str(each)) for each in self.left)

    async def _show_progress(self) -> None:
        lines = [*(f"[x] {each}" for each in self.done), *(f"[ ] {each}" for each in self.left)]
        await self.pilot.task.driver.events.emit(Event("plan", "\n".join(lines)))

    async def _take_literally(self) -> None:
        pilot, clause = self.pilot, self.left[0]
        pilot.intent = str(clause)
        if pilot.now.page.dialog and (
            clause.verb in ("type", "dismiss") or is_confirmation(clause) or clause.text in lexicon("page")["dismiss"]
        ):
            return await self._answer_dialog()
        reading = self._read()
        if not reading and clause.verb == "scroll":  # to something that its list has not drawn yet
            async for _ in explore.further_records(pilot):
                if reading := self._read():
                    break
        reading = reading or self._read(meaning=True)
        if reading and not reading.move.doubt:
            await carry_out(pilot, reading.move)
        elif ref := REF.search(clause.text):
            await pilot.act("click" if clause.verb == "click" else "scroll", target=ref[0])  # says what became of it
            if clause.verb != "click":
                raise pilot.stuck(f'"{clause}" was not understood')
        elif clause.verb in ("click", "open"):
            await pilot.act("click", target=clause.rest)  # its refusal lists the nearest
        else:
            raise pilot.stuck(reading.move.doubt if reading else f'nothing on the page answers to "{clause}"')
        self.done.append(reading.clause if reading else clause)
        del self.left[: reading.length if reading else 1]
        return None

    def _read(self, meaning: bool = False) -> Reading | None:
        return read(self.left, self.pilot.now, self.done[-1] if self.done else None, meaning=meaning)

    async def _take_next(self) -> bool:
        """Returns False if the next clause means nothing here as a step."""
        pilot, clause = self.pilot, self.left[0]
        pilot.intent = str(clause)
        if pilot.now.page.dialog:
            await self._answer_dialog()
            return True
        if self._is_already_done(clause):
            self.done.append(self.left.pop(0))
            return True
        await self._go_to_place(clause)
        reading = await self._seek()
        if not reading:
            return await self._go_to_record()
        if is_commit(reading.move) and (setting := self._setting_said_afterwards(reading.length)):
            self.left.insert(0, replace(self.left.pop(setting), cut="hard"))
            return True
        pilot.intent, before = str(reading.clause), pilot.now.page
        rest = self.left[reading.length :]
        if not await self._opens_by_hover(reading, rest):
            self._outcome = await carry_out(pilot, reading.move) or self._outcome
        self.done, self.left = [*self.done, reading.clause], rest
        await self._follow_up(reading.move, before)
        return True

    async def _go_to_place(self, clause: Clause) -> None:
        """A clause such as "on the Billing tab, ..." begins with a click, unless that tab is showing."""
        now = self.pilot.now
        if not clause.place or ("tab" not in words(clause.place) and self._read()):
            return
        links = [each for each in now.page.controls if not (each.is_field or looks_like_commit(each))]
        found = find(re.sub(r" (?:page|screen|section|menu)$", "", clause.place), now, links)
        if (
            found
            and found.confidence > 0.85
            and not (found.doubt or found.element.states & {"selected", "current", "expanded"})
        ):
            await self.pilot.peek("click", target=found.element)

    async def _go_to_record(self) -> bool:
        """A miss may yet be a record that has to be looked for. A missed click or tick is no chore to be worked out."""
        pilot, clause = self.pilot, self.left[0]
        if clause.verb in ("open", "find") and await open_record(pilot, clause):
            self.done.append(self.left.pop(0))
            return True
        if any(is_hands_on(each) and each.verb not in ("type", "fill", "choose") for each in self.left):
            raise pilot.stuck(f'nothing on the page answers to "{clause}"')
        return False

    async def _follow_up(self, move: Move, before: Snapshot) -> None:
        pilot, following = self.pilot, self.left[0] if self.left else None
        if move.then and move.then[0].action == "press":
            pilot.now.subject, pilot.now.last_field = move.params["text"], None
        picks_next = following and (
            following.verb in ("choose", "wait")
            or {"suggestion", "suggestions", "enter"} & set(words(following.text)[1:])
        )
        if not picks_next:
            await take_suggestion(pilot, move, before)
        source = pilot.now.current(move.target) if move.action == "select" else None
        if source and (arrow := transfer_button(source, pilot.now)):
            reading = self._read() if following else None
            if not (reading and reading.move.target is arrow):
                await pilot.act("click", target=arrow)
        if move.action != "nothing":
            self._unconfirmed = move if is_commit(move) and self._outcome and not self._outcome.writes else None
        await self.make_way()

    def _is_already_done(self, clause: Clause) -> bool:
        """A "confirm" after a write that asked for none; the Search button or Enter after a search that has been sent."""
        last, said = self._outcome, set(words(clause.rest)) - {"the", "button", "key", "icon"}
        searched = bool(self.done) and self.done[-1].verb == "search"
        if searched and clause.verb == "click" and said <= {"enter", "return", "search", "go"}:
            return True
        if clause.text in lexicon("page")["log_in"] and not login_form(self.pilot.now.page):
            return logged_in(self.pilot.now.page)
        return (
            clause.verb == "confirm"
            and last is not None
            and bool(last.writes)
            and not self.pilot.now.page.modal
            and self._read() is None
        )

    async def _seek(self) -> Reading | None:
        """Reads the next clause, and on a miss looks at the state of the page and tries again."""
        async for _ in self._second_chances():
            reading = self._read()
            target = reading and reading.move.target
            if reading and not (target and self.pilot.now.page.behind_modal(target) and self._unconfirmed):
                return reading
        return self._read(meaning=True)

    async def _second_chances(self) -> AsyncIterator[None]:
        pilot, clause = self.pilot, self.left[0]
        yield
        if (
            self._unconfirmed
            and self._unconfirmed.target
            and (outcome := await confirm(pilot, self._unconfirmed.target))
        ):
            self._outcome, self._unconfirmed = outcome, None
            yield
        if await explore.close_popup(pilot) or await explore.wait_for_loading(pilot):
            await self.make_way()
            yield
        if (
            wants_an_outcome(clause)
            and not self.done
            and clause.verb not in ("on", "off")
            and not any(map(is_hands_on, self.left))
        ):
            return
        if self._read(meaning=True):
            return
        wanted = describe(f"{clause.rest} {clause.place}")
        keyed = replace(wanted, keys=wanted.keys[-1:], words=())
        if (
            wanted.keys and len(records := best_records(keyed, pilot.now.page)) == 1
        ):  # a row may keep its buttons hidden
            await pilot.attempt("hover", target=records[0])
            yield
            async for _ in explore.unfoldings(pilot, near=records[0]):
                yield
        async for _ in explore.unfoldings(pilot):
            yield
        if clause.verb in ("click", "open", "choose", "check", "scroll", "find") and not pilot.entered:
            async for _ in explore.further_records(pilot):
                yield

    async def _opens_by_hover(self, reading: Reading, rest: list[Clause]) -> bool:
        """In "Women > Boots", the pointer resting on Women may be all that it takes, where a click would leave the page."""
        move, now = reading.move, self.pilot.now
        if not (
            rest
            and rest[0].cut == "path"
            and move.action == "click"
            and move.target
            and move.target.closest("listitem", "menu", "menubar")
        ):
            return False
        if move.doubt or is_commit(move) or rest[0].verb not in ("", "click"):
            return False
        await self.pilot.attempt("hover", target=move.target)
        following = read(rest, now, reading.clause)
        return bool(following and following.move.target and now.is_new(following.move.target))

    def _setting_said_afterwards(self, start: int) -> int:
        """In "Send it. Use ada@example.com as the email", the last clause must come first. Gives its index, or 0."""
        later = self.left[start:]
        if not later or any(each.verb not in ("type", "set", "fill", "choose", "ensure", "keep", "") for each in later):
            return 0
        readings = [read([each], self.pilot.now, None) for each in later]
        if any(each and is_commit(each.move) for each in readings):
            return 0
        sets = (
            at
            for at, each in enumerate(readings)
            if each and each.move.action in ("fill", "select", "check") and each.move.confidence > 0.8
        )
        return next((start + at for at in sets), 0)

    async def _answer_dialog(self) -> None:
        pilot, clause = self.pilot, self.left[0]
        dialog = pilot.now.page.dialog
        assert dialog
        text = clause.rest if clause.verb == "click" else clause.text
        declines = clause.verb == "dismiss" or lexicon("page")["dismiss"].begins(text)
        params: dict[str, object] = {"accept": not declines}
        gives_text = dialog.kind == "prompt" and not declines
        if gives_text:
            found = _PROMPT_VALUE.fullmatch(masked(clause.rest))
            if (clause.verb not in ("type", "set", "fill") and not quotations(clause.text)) or not found:
                raise pilot.stuck(f"the page asks {dialog}, and the goal does not say what to answer")
            params["text"] = next(iter(quotations(clause.rest)[-1:]), clause.rest[slice(*found.span(1))])
        if declines or gives_text or is_confirmation(clause):
            self.done.append(self.left.pop(0))
        if gives_text and self.left and is_confirmation(self.left[0]):
            self.done.append(self.left.pop(0))
        self._outcome, self._unconfirmed = await pilot.act("dialog", **params), None

    async def _finish(self) -> None:
        """What the goal implies and does not spell out: the yes to "are you sure?", and the Save after "change"."""
        pilot = self.pilot
        pilot.intent = ""
        if self._unconfirmed and self._unconfirmed.target:
            self._outcome = await confirm(pilot, self._unconfirmed.target) or self._outcome
        elif pilot.now.page.dialog and pilot.now.page.dialog.kind == "confirm":
            self._outcome = await pilot.act("dialog")
        field = pilot.now.current(pilot.now.last_field)
        last = next((each for each in reversed(self.done) if each.verb != "keep"), None)
        if pilot.entered and field and last and wants_an_outcome(last) and not self._unconfirmed and pilot.task.saves:
            if button := send_button(field, pilot.now.page):
                self._outcome = await carry_out(pilot, Move("click", {"target": button}))
            else:
                await pilot.attempt("wait", seconds=2)  # a page with no button may save by itself, a moment later
        if self.login and self.login.demanded and not logged_in(pilot.now.page) and not self.done:
            raise pilot.stuck("there is no login form on the page")

    def _summary(self) -> str:
        steps = self.pilot.task.driver.steps
        said = next((each.text for step in steps[-1:] for each in step.outcome.messages), "")
        last = steps[-1].outcome.summary if steps else "nothing needed doing"
        return f'The page says "{said}"' if said else f"Every part of the goal was carried out; last, {last}."
