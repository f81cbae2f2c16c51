"""Following a goal clause by clause. Each is read against the page as the one before has left it."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from surefoot.core.lexicon import lexicon
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import words
from surefoot.navigators.builtin import explore, lists
from surefoot.navigators.builtin.accounting import Accounting
from surefoot.navigators.builtin.agenda import Agenda
from surefoot.navigators.builtin.asides import misgiving
from surefoot.navigators.builtin.chores.chore import do_chore, open_record
from surefoot.navigators.builtin.chores.locating import locate
from surefoot.navigators.builtin.chores.request import Request
from surefoot.navigators.builtin.controls import transfer_button
from surefoot.navigators.builtin.dialogs import answer_dialog, speaks_to_a_dialog
from surefoot.navigators.builtin.ending import finish, wants_it_sent
from surefoot.navigators.builtin.exactness import inexact_clause, is_exact
from surefoot.navigators.builtin.goal import Clause, clauses_of
from surefoot.navigators.builtin.literals import with_values_quoted
from surefoot.navigators.builtin.login_wording import take_login
from surefoot.navigators.builtin.phrasing import (
    asks_a_question,
    is_hands_on,
    is_prose,
)
from surefoot.navigators.builtin.pilot import Move, Pilot
from surefoot.navigators.builtin.questions.answer import answer
from surefoot.navigators.builtin.reading import Reading, is_commit, read
from surefoot.navigators.builtin.remarks import is_a_remark, is_done_already
from surefoot.navigators.builtin.seeking import is_a_records_key, opens_by_hover, seek
from surefoot.navigators.builtin.sorting import see_it_sorted
from surefoot.navigators.builtin.steps import carry_out, confirm, take_suggestion
from surefoot.perception.page_state import cookie_banner
from surefoot.perception.refs import REF
from surefoot.skills.login import asks_for_login, log_in, login_link, offers_log_out

_SETS_SOMETHING = ("type", "set", "fill", "choose", "ensure", "keep", "")


class Course:
    def __init__(self, pilot: Pilot) -> None:
        self.pilot = pilot
        whole = with_values_quoted(pilot.task.goal, pilot.task.options.variables.values())
        self.login, goal = take_login(whole)
        if self.login and not self.login.demanded and (pilot.task.literal or not clauses_of(goal)):
            self.login, goal = None, whole  # "fill Email with {CODE}" is a step, not a login kept in reserve
        self.agenda = Agenda(clauses_of(goal))

    async def follow(self) -> Conclusion:
        await self.pilot.look()
        with self.pilot.task.driver.guarded_by(Accounting(self.pilot, self.agenda)):
            return await self._follow()

    async def _follow(self) -> Conclusion:
        pilot, agenda = self.pilot, self.agenda
        why = misgiving(agenda.left, logs_in=self.login is not None)
        if pilot.task.model_follows:
            await self._take_only_if_exact(why)
        elif why:
            raise pilot.stuck(why)
        else:
            await self._make_way(at_start=True)
        while agenda.left:
            await pilot.task.driver.events.emit(agenda.as_event())
            pilot.intent = str(agenda.next)
            if pilot.task.literal:
                await self._take_literally()
            elif pilot.now.page.dialog:
                await answer_dialog(pilot, agenda)
            elif is_done_already(pilot, agenda):
                agenda.tick()
            elif is_a_remark(pilot, agenda):
                agenda.pass_over()
            elif pilot.task.model_follows:
                await self._take_exactly()
            elif asks_a_question(agenda.left, pilot.now):
                pilot.intent = " ".join(
                    [str(agenda.next), *(f"{each.joint.strip()} {each}" for each in agenda.left[1:])]
                )
                return await answer(pilot, pilot.intent)
            elif is_prose(agenda.left) or not await self._take_step():
                await self._take_as_a_chore()
        if not pilot.task.literal:
            await finish(pilot, agenda)
        if self.login and not agenda.done and not (pilot.now.user or offers_log_out(pilot.now.page)):
            raise pilot.stuck("there is no login form on the page")
        await pilot.task.driver.events.emit(agenda.as_event())
        return Conclusion("done", self._summary(), unsent_is_meant=not wants_it_sent(pilot, agenda))

    async def _take_only_if_exact(self, misgiving: str) -> None:
        """A model does better than a guess. It is spared the login, and is otherwise left the page as it was."""
        pilot = self.pilot
        if self.login and not self.login.is_plain:
            raise pilot.stuck("the goal does not plainly say who logs in")
        await self._make_way(at_start=True)
        await explore.wait_for_loading(pilot)
        if misgiving:
            raise pilot.stuck(misgiving)
        if clause := inexact_clause(self.agenda.left, pilot.now):
            raise pilot.stuck(f'"{clause}" is not a plain step on this page')

    async def _take_exactly(self) -> None:
        pilot, agenda = self.pilot, self.agenda
        reading = agenda.read(pilot.now)
        is_barred = reading and reading.move.target and pilot.now.page.behind_modal(reading.move.target)
        if (is_barred or not is_exact(reading)) and (await confirm(pilot) or await explore.wait_for_loading(pilot)):
            reading = agenda.read(pilot.now)
        if not (reading and is_exact(reading)):
            raise pilot.stuck(f'"{agenda.next}" is not a plain step on this page')
        await self._carry_out(reading)

    async def _make_way(self, at_start: bool = False) -> bool:
        """Clears a cookie banner that the goal does not mention, and logs in if a page asks. Returns whether it logged in."""
        pilot = self.pilot
        if not (pilot.task.literal or self._mentions_the_banner()):
            await explore.clear_banner(pilot)
        login, page = self.login, pilot.now.page
        if not login or not (asks_for_login(page) or (at_start and (login.demanded or login_link(page)))):
            return False
        intent, pilot.intent = pilot.intent, "log in"
        outcome = await pilot.attempt(log_in, user=login.user, password=login.password)
        pilot.intent = intent
        if outcome.problem:
            raise pilot.failed(f"{outcome.problem[0].upper()}{outcome.problem[1:]}")
        if outcome.refusal and (outcome.refusal != "not_found" or asks_for_login(page)):
            raise pilot.stop_for(outcome)
        if outcome.data:
            self.login, pilot.now.user = None, login.user
            pilot.now.last = pilot.now.last_field = None
            await self._make_way()
        return bool(outcome.data)

    def _mentions_the_banner(self) -> bool:
        banner = cookie_banner(self.pilot.now.page)
        reading = self.agenda.read(self.pilot.now) if banner else None
        if banner and reading and reading.move.target and reading.move.target.within(banner):
            return True
        return any(lexicon("page")["cookies"].occurs_in(str(each)) for each in self.agenda.left)

    async def _take_literally(self) -> None:
        pilot, agenda, clause = self.pilot, self.agenda, self.agenda.next
        if pilot.now.page.dialog and speaks_to_a_dialog(clause):
            await answer_dialog(pilot, agenda)
            return
        reading = agenda.read(pilot.now)
        if not reading and clause.verb == "scroll":  # to something that its list has not drawn yet
            async for _ in lists.further_records(pilot):
                if reading := agenda.read(pilot.now):
                    break
        reading = reading or agenda.read(pilot.now, meaning=True)
        if reading and not reading.move.doubt:
            agenda.take_up(reading, pilot.now)
            await carry_out(pilot, reading.move)
        elif clause.verb in ("click", "open"):
            agenda.in_hand = 1
            await pilot.act("click", target=clause.rest)  # its refusal lists the nearest, or says what became of a ref
        else:
            if ref := REF.search(clause.text):
                await pilot.act("scroll", target=ref[0])
            raise pilot.stuck(reading.move.doubt if reading else f'nothing on the page answers to "{clause}"')
        agenda.tick(reading)

    async def _take_step(self) -> bool:
        """Returns False if the next clause means nothing here as a step."""
        pilot, agenda = self.pilot, self.agenda
        reading = await seek(pilot, agenda) or await self._in_another_list()
        if not reading:
            return await self._after_a_miss()
        await self._carry_out(reading)
        return True

    async def _carry_out(self, reading: Reading) -> None:
        pilot, agenda = self.pilot, self.agenda
        if is_commit(reading.move) and (setting := self._setting_said_afterwards(reading.length)):
            agenda.left.insert(0, replace(agenda.left.pop(setting), cut="hard"))
            return
        typed = reading.move.otherwise if reading.move.action == "select" and reading.clause.verb == "type" else None
        if typed and self._only_starts_an_option(reading):
            reading = replace(reading, move=typed)
        pilot.intent, before = str(reading.clause), pilot.now.page
        agenda.take_up(reading, pilot.now)
        if not await opens_by_hover(pilot, agenda, reading):
            await carry_out(pilot, reading.move)
        agenda.tick(reading)
        if reading.move.target:
            await see_it_sorted(pilot, agenda, reading.move.target)
        await self._follow_up(reading.move, before)
        await self._make_way()

    async def _in_another_list(self) -> Reading | None:
        """A step on a record, among other steps, may not say which section to open first."""
        pilot, agenda, clause = self.pilot, self.agenda, self.agenda.next
        is_a_step = clause.verb not in ("open", "find", "type", "fill") and any(map(is_hands_on, agenda.left))
        if pilot.entered or clause.is_optional or not (is_a_step and is_a_records_key(clause)):
            return None
        request = Request([clause])
        return await seek(pilot, agenda) if request.subjects and await locate(pilot, request) else None

    def _only_starts_an_option(self, reading: Reading) -> bool:
        rest = self.agenda.left[reading.length :]
        following = read(rest, self.pilot.now, reading.clause) if rest else None
        return _picks(rest) and not (following and following.move.confidence > 0.85 and rest[0].verb == "choose")

    def _setting_said_afterwards(self, start: int) -> int:
        """In "Send it. Use ada@example.com as the email", the last clause must come first. Gives its index, or 0."""
        later = self.agenda.left[start:]
        if any(each.verb not in _SETS_SOMETHING for each in later):
            return 0
        moves = {
            at: each.move for at, clause in enumerate(later, start) if (each := read([clause], self.pilot.now, None))
        }
        sets = (
            at for at, move in moves.items() if move.action in ("fill", "select", "check") and move.confidence > 0.8
        )
        return 0 if any(map(is_commit, moves.values())) else next(sets, 0)

    async def _follow_up(self, move: Move, before: Snapshot) -> None:
        """What a person does next without being told: take the suggestion, or move a choice over to the other list."""
        pilot, agenda = self.pilot, self.agenda
        if move.then and move.then[0].action == "press":
            pilot.now.subject, pilot.now.last_field = move.params["text"], None
        if not _picks(agenda.left):
            await take_suggestion(pilot, move, before)
        source = pilot.now.current(move.target) if move.action == "select" else None
        if source and (arrow := transfer_button(source, pilot.now)):
            reading = agenda.read(pilot.now)
            if not (reading and reading.move.target is arrow):
                await pilot.act("click", target=arrow)

    async def _after_a_miss(self) -> bool:
        """It may yet be a record that has to be looked for. A missed click or tick is no chore to be worked out."""
        agenda, clause = self.agenda, self.agenda.next
        if clause.is_optional or (clause.verb in ("open", "find") and await open_record(self.pilot, clause)):
            agenda.tick()
            return True
        is_a_step = clause.verb == "confirm" and any(map(is_hands_on, agenda.done))
        if is_a_step or any(is_hands_on(each) and each.verb not in ("type", "fill", "choose") for each in agenda.left):
            raise self.pilot.stuck(f'nothing on the page answers to "{clause}"')
        return False

    async def _take_as_a_chore(self) -> None:
        """All that is left is one chore, up to any question at its end."""
        agenda = self.agenda
        clauses = [agenda.next, *takewhile(lambda each: each.verb != "ask", agenda.left[1:])]
        pointed_out = [replace(each, text=each.rest, verb="") for each in agenda.done[-1:] if each.verb == "find"]
        agenda.in_hand = len(clauses)
        await do_chore(self.pilot, [*pointed_out, *clauses], self._make_way)
        self.pilot.unconfirmed = None
        for _ in clauses:
            agenda.tick()

    def _summary(self) -> str:
        steps = self.pilot.task.driver.steps
        messages = [each for step in steps[-1:] for each in step.outcome.messages]
        said = max(messages, key=lambda each: each.tone == "success").text if messages else ""
        last = steps[-1].outcome.summary if steps else "nothing needed doing"
        return f'The page says "{said}"' if said else f"Every part of the goal was carried out; last, {last}."


def _picks(clauses: list[Clause]) -> bool:
    """Whether the next clause deals with the suggestions that typing brings up."""
    return any(
        each.verb in ("choose", "wait") or {"suggestion", "suggestions", "enter"} & set(words(each.text)[1:])
        for each in clauses[:1]
    )
