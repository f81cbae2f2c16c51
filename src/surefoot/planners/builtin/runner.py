"""Following a goal clause by clause. Each is read against the page as the one before has left it."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from surefoot.core.lexicon import lexicon
from surefoot.core.result import Conclusion
from surefoot.core.text import words
from surefoot.perception.messages import tells_of_progress
from surefoot.perception.page_state import cookie_banner
from surefoot.perception.refs import REF
from surefoot.planners.builtin import explore, lists
from surefoot.planners.builtin.accounting import Accounting
from surefoot.planners.builtin.asides import qualifies, reason_not_to_begin
from surefoot.planners.builtin.checklist import Checklist
from surefoot.planners.builtin.chores.chore import do_chore, open_record
from surefoot.planners.builtin.chores.locating import locate
from surefoot.planners.builtin.chores.request import Request
from surefoot.planners.builtin.controls import transfer_button
from surefoot.planners.builtin.dialogs import answer_dialog, speaks_to_a_dialog
from surefoot.planners.builtin.ending import finish, only_types
from surefoot.planners.builtin.exactness import inexact_clause, is_exact
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.goal import Clause, clauses_of
from surefoot.planners.builtin.literals import with_values_quoted
from surefoot.planners.builtin.login_wording import take_login
from surefoot.planners.builtin.moves import Move
from surefoot.planners.builtin.phrasing import (
    asks_a_question,
    is_hands_on,
    is_prose,
    wants_an_outcome,
)
from surefoot.planners.builtin.questions.answer import answer
from surefoot.planners.builtin.reading import Reading, is_commit, read
from surefoot.planners.builtin.remarks import is_a_remark, is_done_already
from surefoot.planners.builtin.seeking import is_a_records_key, opens_by_hover, seek
from surefoot.planners.builtin.sorting import is_a_head, see_it_sorted, wants_descending
from surefoot.planners.builtin.steps import carry_out, confirm, with_its_suggestion
from surefoot.skills.login import asks_for_login, log_in, login_link, offers_log_out

_SETS_SOMETHING = ("type", "set", "fill", "choose", "ensure", "keep", "")


class GoalRunner:
    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        whole = with_values_quoted(executor.task.goal, executor.task.options.variables.values())
        self.login, goal = take_login(whole)
        if self.login and not self.login.demanded and (executor.task.literal or not clauses_of(goal)):
            self.login, goal = None, whole  # "fill Email with {CODE}" is a step, not a login kept in reserve
        self.checklist = Checklist(clauses_of(goal))

    async def follow(self) -> Conclusion:
        await self.executor.look()
        with self.executor.task.driver.guarded_by(Accounting(self.executor, self.checklist)):
            return await self._follow()

    async def _follow(self) -> Conclusion:
        executor, checklist = self.executor, self.checklist
        why = reason_not_to_begin(checklist.left, logs_in=self.login is not None)
        if executor.task.model_follows:
            await self._take_only_if_exact(why)
        elif why:
            raise executor.stuck(why)
        else:
            await self._make_way(at_start=True)
        while checklist.left:
            await executor.task.driver.events.emit(checklist.as_event())
            executor.intent = str(checklist.next)
            if executor.task.literal:
                await self._take_literally()
            elif executor.now.page.dialog:
                await answer_dialog(executor, checklist)
            elif is_done_already(executor, checklist):
                checklist.tick()
            elif is_a_remark(executor, checklist):
                checklist.pass_over()
            elif executor.task.model_follows:
                await self._take_exactly()
            elif asks_a_question(checklist.left, executor.now):
                executor.intent = " ".join(
                    [str(checklist.next), *(f"{each.joint.strip()} {each}" for each in checklist.left[1:])]
                )
                return await answer(executor, executor.intent)
            elif is_prose(checklist.left) or not await self._take_step():
                await self._take_as_a_chore()
        if not executor.task.literal:
            await finish(executor, checklist)
        if self.login and not checklist.done and not (executor.now.user or offers_log_out(executor.now.page)):
            raise executor.stuck("there is no login form on the page")
        await executor.task.driver.events.emit(checklist.as_event())
        return Conclusion("done", self._summary(), unsent_is_meant=only_types(executor, checklist))

    async def _take_only_if_exact(self, why: str) -> None:
        """A model does better than a guess. It is spared the login, and is otherwise left the page as it was."""
        executor = self.executor
        if self.login and not self.login.is_plain:
            raise executor.stuck("the goal does not plainly say who logs in")
        await self._make_way(at_start=True)
        await explore.wait_for_loading(executor)
        if why:
            raise executor.stuck(why)
        if clause := inexact_clause(self.checklist.left, executor.now):
            raise executor.stuck(f'"{clause}" is not a plain step on this page')

    async def _take_exactly(self) -> None:
        executor, checklist = self.executor, self.checklist
        reading = checklist.read(executor.now)
        is_barred = reading and reading.move.target and executor.now.page.behind_modal(reading.move.target)
        if (is_barred or not is_exact(reading)) and (
            await confirm(executor) or await explore.wait_for_loading(executor)
        ):
            reading = checklist.read(executor.now)
        if not (reading and is_exact(reading)):
            raise executor.stuck(f'"{checklist.next}" is not a plain step on this page')
        await self._carry_out(reading)

    async def _make_way(self, at_start: bool = False) -> bool:
        """Clears a cookie banner that the goal does not mention, and logs in if a page asks. Returns whether it logged in."""
        executor = self.executor
        if not (executor.task.literal or self._mentions_the_banner()):
            await explore.clear_banner(executor)
        login, page = self.login, executor.now.page
        executor.has_a_login = login is not None
        is_asked = asks_for_login(page) or executor.task.driver.window.tab.asks_for_credentials
        if not login or not (is_asked or (at_start and (login.demanded or login_link(page)))):
            return False
        intent, executor.intent = executor.intent, "log in"
        outcome = await executor.attempt(log_in, user=login.user, password=login.password)
        executor.intent = intent
        if outcome.problem:
            raise executor.failed(f"{outcome.problem[0].upper()}{outcome.problem[1:]}")
        if outcome.refusal and (outcome.refusal != "not_found" or is_asked):
            raise executor.stop_for(outcome)
        if outcome.data:
            self.login, executor.now.user = None, login.user
            executor.now.last = executor.now.last_field = None
            await self._make_way()
        return bool(outcome.data)

    def _mentions_the_banner(self) -> bool:
        banner = cookie_banner(self.executor.now.page)
        reading = self.checklist.read(self.executor.now) if banner else None
        if banner and reading and reading.move.target and reading.move.target.within(banner):
            return True
        return any(lexicon("page")["cookies"].occurs_in(str(each)) for each in self.checklist.left)

    async def _take_literally(self) -> None:
        executor, checklist, clause = self.executor, self.checklist, self.checklist.next
        if executor.now.page.dialog and speaks_to_a_dialog(clause):
            await answer_dialog(executor, checklist)
            return
        reading = checklist.read(executor.now)
        if not reading and clause.verb == "scroll":  # to something that its list has not drawn yet
            async for _ in lists.further_records(executor):
                if reading := checklist.read(executor.now):
                    break
        reading = reading or checklist.read(executor.now, meaning=True)
        if reading and not reading.move.doubt:
            checklist.take_up(reading, executor.now)
            await carry_out(executor, reading.move)
        elif clause.verb in ("click", "open"):
            checklist.in_hand = 1
            await executor.act(
                "click", target=clause.rest
            )  # its refusal lists the nearest, or says what became of a ref
        else:
            if ref := REF.search(clause.text):
                await executor.act("scroll", target=ref[0])
            raise executor.stuck(reading.move.doubt if reading else f'nothing on the page answers to "{clause}"')
        checklist.tick(reading)

    async def _take_step(self) -> bool:
        """Returns False if the next clause means nothing here as a step."""
        executor, checklist = self.executor, self.checklist
        reading = await seek(executor, checklist) or await self._in_another_list()
        if not reading:
            return await self._after_a_miss()
        await self._carry_out(reading)
        return True

    async def _carry_out(self, reading: Reading) -> None:
        executor, checklist = self.executor, self.checklist
        if is_commit(reading.move) and (setting := self._setting_said_afterwards(reading.length)):
            checklist.left.insert(0, replace(checklist.left.pop(setting), cut="hard"))
            return
        typed = reading.move.otherwise if reading.move.action == "select" and reading.clause.verb == "type" else None
        if typed and self._only_starts_an_option(reading):
            reading = replace(reading, move=typed)
        executor.intent = str(reading.clause)
        checklist.take_up(reading, executor.now)
        if not await opens_by_hover(executor, checklist, reading):
            picks_next = _picks(checklist.left[reading.length :])
            await carry_out(executor, reading.move if picks_next else with_its_suggestion(reading.move))
        if wants_an_outcome(reading.clause) and reading.move.action == "click" and not executor.has_just_written:
            executor.unconfirmed = reading.move.target  # "disconnect it" is a deed, whatever its button looks like
        checklist.tick(reading)
        if reading.move.target and is_a_head(reading.move.target):
            if checklist.left and not checklist.next.verb and wants_descending(checklist.next.text) is not None:
                checklist.tick_as_met()  # "so the cheapest comes first"
            await see_it_sorted(executor, checklist.done[-1], reading.move.target)
        await self._follow_up(reading.move)
        await self._make_way()

    async def _in_another_list(self) -> Reading | None:
        """A step on a record, among other steps, may not say which section to open first."""
        executor, checklist, clause = self.executor, self.checklist, self.checklist.next
        is_a_step = clause.verb not in ("open", "find", "type", "fill") and any(map(is_hands_on, checklist.left))
        if executor.entered or clause.is_optional or not (is_a_step and is_a_records_key(clause)):
            return None
        request = Request([clause])
        return await seek(executor, checklist) if request.subjects and await locate(executor, request) else None

    def _only_starts_an_option(self, reading: Reading) -> bool:
        rest = self.checklist.left[reading.length :]
        following = read(rest, self.executor.now, reading.clause) if rest else None
        return _picks(rest) and not (following and following.move.confidence > 0.85 and rest[0].verb == "choose")

    def _setting_said_afterwards(self, start: int) -> int:
        """In "Send it. Use ada@example.com as the email", the last clause must come first. Gives its index, or 0."""
        later = self.checklist.left[start:]
        if any(each.verb not in _SETS_SOMETHING for each in later):
            return 0
        moves = {
            at: each.move for at, clause in enumerate(later, start) if (each := read([clause], self.executor.now, None))
        }
        sets = (
            at for at, move in moves.items() if move.action in ("fill", "select", "check") and move.confidence > 0.8
        )
        return 0 if any(map(is_commit, moves.values())) else next(sets, 0)

    async def _follow_up(self, move: Move) -> None:
        """What a person does next without being told: move a choice over to the other list."""
        executor, checklist = self.executor, self.checklist
        if move.then and move.then[0].action == "press":
            executor.now.subject, executor.now.last_field = move.params["text"], None
        source = executor.now.current(move.target) if move.action == "select" else None
        if source and (arrow := transfer_button(source, executor.now)):
            reading = checklist.read(executor.now)
            if not (reading and reading.move.target is arrow):
                await executor.act("click", target=arrow)

    async def _after_a_miss(self) -> bool:
        """It may yet be a record that has to be looked for. A missed click or tick is no chore to be worked out."""
        checklist, clause = self.checklist, self.checklist.next
        names_a_record = clause.verb in ("open", "find") and not qualifies(clause.rest)
        if clause.is_optional or (names_a_record and await open_record(self.executor, clause)):
            checklist.tick_as_met()
            return True
        is_a_step = clause.verb == "confirm" and any(map(is_hands_on, checklist.done))
        if is_a_step or any(
            is_hands_on(each) and each.verb not in ("type", "fill", "choose") for each in checklist.left
        ):
            raise self.executor.stuck(f'nothing on the page answers to "{clause}"')
        return False

    async def _take_as_a_chore(self) -> None:
        """All that is left is one chore, up to any question at its end."""
        checklist = self.checklist
        clauses = [checklist.next, *takewhile(lambda each: each.verb != "ask", checklist.left[1:])]
        pointed_out = [replace(each, text=each.rest, verb="") for each in checklist.done[-1:] if each.verb == "find"]
        checklist.in_hand = len(clauses)
        await do_chore(self.executor, [*pointed_out, *clauses], self._make_way)
        self.executor.unconfirmed = None
        for _ in clauses:
            checklist.tick()

    def _summary(self) -> str:
        steps = self.executor.task.driver.steps
        messages = [each for step in steps[-1:] for each in step.outcome.messages if not tells_of_progress(each.text)]
        said = max(messages, key=lambda each: each.tone == "success").text if messages else ""
        last = steps[-1].outcome.summary if steps else "nothing needed doing"
        return f'The page says "{said}"' if said else f"Every part of the goal was carried out; last, {last}."


def _picks(clauses: list[Clause]) -> bool:
    """Whether the next clause deals with the suggestions that typing brings up."""
    return any(
        each.verb in ("choose", "wait") or {"suggestion", "suggestions", "enter"} & set(words(each.text)[1:])
        for each in clauses[:1]
    )
