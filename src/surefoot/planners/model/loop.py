"""Holds the conversation with a model: it asks for a program, runs it, and reports the result, until the goal ends.

The model has two tools: `look` explores without writing, and `exec` attempts the whole chore. A program's `done()` or
`fail()` is its claim, which is checked, and either ends the goal or goes back to the model with a doubt. The loop also
ends at a limit, or if the model goes in circles. To fold the history is to replace it with a summary that fits.
A `quote` must be on the page or in `_claims.shown`, the site's text that the model has seen. `is_last` means that no
other model follows. An attempt's `objection`, such as the reviewer's refusal, says why its program is sent back.
"""

from __future__ import annotations

from dataclasses import replace

from pydantic_ai.messages import ModelResponse, ToolCallPart

from surefoot.core.errors import LimitReached, UsageError
from surefoot.core.events import Event
from surefoot.core.result import Conclusion
from surefoot.models.client import LanguageModel, NoAnswer, NoTools, TooLong
from surefoot.models.untrusted import fenced
from surefoot.perception.view import view
from surefoot.planners.model.attempts import Attempt, Attempts
from surefoot.planners.model.claims import ClaimChecker
from surefoot.planners.model.history import History
from surefoot.planners.model.progress import Progress
from surefoot.planners.model.replies import IN_A_BLOCK, ReplyReader
from surefoot.planners.model.tool import TOOLS, code_of
from surefoot.programs import layers
from surefoot.programs.drafts import changes_the_page
from surefoot.programs.execution import step_lines
from surefoot.programs.interpreter import Interpreter
from surefoot.programs.layers import Observation
from surefoot.programs.navigator import Task
from surefoot.programs.reference import reference, tools_reference
from surefoot.programs.structure import always_fails

_STEPS_FOR_A_TURN, _FEWEST_TURNS = 2, 6
"""Each attempt may use the run's whole limit of steps, so turns have a limit of their own."""
_LONGEST_PRINTED = 16_000
_MOST_SILENT_TURNS = 3
_TIGHT_VIEW_TOKENS = 500
_TIGHT_RESULT_CHARACTERS = 2_000
_MEND_IN_PLACE = (
    "Something has been changed. Send the whole program again: the calls that are as they were are not made twice, "
    "and the rest goes on from the page as it stands."
)


class ProgramLoop:
    def __init__(
        self,
        task: Task,
        model: LanguageModel,
        interpreter: Interpreter,
        attempts: Attempts,
        reader: ReplyReader,
        is_last: bool,
    ) -> None:
        self._task, self._driver, self._model, self._interpreter = task, task.driver, model, interpreter
        self._attempts, self._reader = attempts, reader
        self._turns_left = self._max_turns = max(_FEWEST_TURNS, task.options.max_steps // _STEPS_FOR_A_TURN)
        self._doubted: Conclusion | None = None
        """It holds the last attempt's `done`, if that was sent back to the model."""
        self._has_acted_since = False
        """It is true if a look has changed the page since then. A look's steps are no evidence for that `done`."""
        self._vision = task.options.model_mode == "vision"
        self._tools = TOOLS
        self._claims = ClaimChecker(task, is_last)
        self._progress = Progress(task.driver)
        self._conclusion: Conclusion | None = None
        self._silent_turns = 0
        self._page_sent = self._tools_sent = ""

    async def run(self) -> Conclusion:
        functions = reference(await self._interpreter.functions())
        self._history = History(self._task, functions, self._interpreter.answers, self._model.pointing.explanation)
        while not (self._conclusion or self._progress.stalled or self._silent_turns >= _MOST_SILENT_TURNS):
            try:
                await self._turn()
            except NoTools as error:
                if self._reader.has_called_a_tool or not self._tools:
                    raise
                self._tools = []
                self._history.go_without_tools()
                await self._driver.events.emit(Event("notice", f"going on without tools, because of {error}"))
        if self._conclusion:
            return self._conclusion
        why = self._progress.stalled or f"{_MOST_SILENT_TURNS} replies in a row held no program"
        last = f"; the last step: {self._driver.steps[-1].outcome.lines()[0]}" if self._driver.steps else ""
        return Conclusion("stuck", f"{self._model.name} was stopped because {why}{last}.")

    async def _turn(self) -> None:
        history = self._history
        added = await self._task.listen(True) if self._task.listen else []
        if history.is_due_to_fold or added != history.added or await self._spare_tokens() < 0:
            history.added = added
            history.fold(await self._page(afresh=True))
            if await self._spare_tokens() < 0:
                await self._fold_tightly()
        if limit := self._limit_near():
            await self._last_turn(limit)
            return
        response = await self._ask()
        self._turns_left -= 1
        if not (calls := self._reader.calls_in(response)):
            self._silent_turns += 1
            history.tell(self._reminder(), in_reply_to=response)
            return
        self._silent_turns = 0
        results = await self._answer(calls)
        history.add(response, results, Observation("") if self._conclusion else await self._page())

    def _reminder(self) -> str:
        if self._reader.has_called_a_tool:
            how = "Call look or exec"
        else:
            how = f"{'Call a tool or, if you cannot, give' if self._tools else 'Give'} the program {IN_A_BLOCK}"
        return f"Nothing ran. {how}. To give up, run fail(reason)."

    async def _page(self, afresh: bool = False) -> Observation:
        """Returns the page as the model sees it this turn, with any new tools of the page or of MCP servers."""
        if afresh:
            self._page_sent = self._tools_sent = ""
            self._interpreter.forget_views()
        whole = view(await self._driver.look())
        self._claims.shown.append(whole)
        if whole == self._page_sent and not self._vision:
            observation = Observation("The page is as it was.")
        else:
            observation = await layers.read(
                self._driver, "screenshot" if self._vision else "view", seen=self._interpreter.views
            )
            observation = replace(observation, text=f"The page: {fenced(observation.text)}")
        text = observation.text
        tools = tools_reference(await self._interpreter.functions())
        if tools and tools != self._tools_sent:
            text += f"\nMore functions: {tools}"
        self._page_sent, self._tools_sent = whole, tools
        return replace(observation, text=f"{text}\n{self._turns_left} turns are left.")

    async def _ask(self) -> ModelResponse:
        try:
            return await self._model.converse(self._history.messages, self._tools)
        except TooLong:
            await self._fold_tightly()
        try:
            return await self._model.converse(self._history.messages, self._tools)
        except TooLong as error:
            raise NoAnswer(f"even a shortened history is too long for {error}") from None

    async def _spare_tokens(self) -> float:
        return await self._model.spare_tokens(self._history.messages, self._tools)

    async def _fold_tightly(self) -> None:
        self._interpreter.forget_views()
        tight = Observation(f"The page: {fenced(view(await self._driver.look(), _TIGHT_VIEW_TOKENS))}")
        self._history.fold(await self._page(afresh=True) if self._vision else tight, _TIGHT_RESULT_CHARACTERS)

    async def _answer(self, calls: list[ToolCallPart]) -> list[tuple[ToolCallPart, Observation]]:
        """Runs a turn's tool calls in order until one fails, and returns a result for each."""
        results: list[tuple[ToolCallPart, Observation]] = []
        has_failed = False
        for call in calls:
            if has_failed or self._conclusion:
                results.append((call, Observation("not run, since the call before it failed")))
                continue
            try:
                code, is_a_look = code_of(call), call.tool_name != "exec"
                attempt = await (self._attempts.look(code) if is_a_look else self._attempts.exec(code))
            except UsageError as error:
                await self._progress.note(call.args_as_json_str(), ())
                results.append((call, Observation(f"nothing ran: {error}")))
                has_failed = True
                continue
            execution = attempt.execution
            learned = tuple(filter(None, (execution.printed, *execution.pictures))) if execution else ()
            await self._progress.note(code, [each.outcome for each in attempt.steps], learned)
            printed = execution.printed.splitlines() if execution else []
            from_the_site = (each for each in printed if each not in code)  # a model may not quote its own words
            self._claims.shown += [*step_lines(attempt.steps), *from_the_site]
            doubt = await (self._after_a_look(attempt) if is_a_look else self._after_exec(attempt))
            has_failed = bool(doubt or (execution and execution.stop))
            results.append((call, self._report(attempt, doubt)))
        return results

    async def _after_a_look(self, look: Attempt) -> str:
        """Returns any objection to a look's claim. A look may give up or defend a doubted `done`, but not do the chore."""
        assert look.execution
        stop, claim = look.execution.stop, look.execution.claim
        self._has_acted_since |= any(map(changes_the_page, look.steps))
        if stop and stop.status == "needs_human":
            self._conclusion = Conclusion("needs_human", look.execution.stopped)
        elif claim and claim.status != "done":
            return await self._check_claim(claim)
        elif claim and self._doubted:
            if claim.answer not in (None, self._doubted.answer) or claim.data not in (None, self._doubted.data):
                return "Only exec can give another answer."
            if self._has_acted_since and not claim.quote:
                return "A look's steps do not count: give done() the page's words as its quote, or send them to exec."
            return await self._check_claim(
                replace(self._doubted, quote=claim.quote, unsent_is_meant=claim.unsent_is_meant)
            )
        elif claim:
            return "done() counts only in exec: send the whole chore there."
        return ""

    async def _after_exec(self, attempt: Attempt) -> str:
        """Concludes the run, or returns what to correct. An attempt has no conclusion if the model may correct it."""
        claim, self._has_acted_since = attempt.conclusion, False
        self._doubted = claim if claim and claim.status == "done" else None
        if not claim:
            return " ".join(filter(None, (attempt.objection, _MEND_IN_PLACE if self._attempts.made else "")))
        ran_to_its_end = attempt.execution and not attempt.execution.stop
        # A program that prints and can end only in `fail` is exploring, and has not really given up.
        if attempt.execution and attempt.execution.printed and always_fails(attempt.execution.program.tree):
            return "That only explored, so the run goes on. To give up, look with fail(reason)."
        if self._task.options.dry_run or not ran_to_its_end:
            self._conclusion = claim
            return ""
        return await self._check_claim(claim)

    async def _check_claim(self, claim: Conclusion) -> str:
        """Concludes the run with the claim, or returns why it was not accepted."""
        if claim.status == "done" and (objection := await self._attempts.objection_to_done()):
            return objection
        checked = await self._claims.check(claim)
        if isinstance(checked, str):
            return checked
        self._conclusion = checked
        return ""

    def _report(self, attempt: Attempt, doubt: str) -> Observation:
        """Returns an attempt's steps and output for the model. The step that stopped it appears once, with its line."""
        if not (execution := attempt.execution):
            return Observation(doubt)
        failed = execution.calls[-1].steps[-1:] if execution.stop and execution.calls else []
        steps = [each for each in attempt.steps if not (each in failed and each.outcome.refusal)]
        prints, room = [], _LONGEST_PRINTED
        for at, printed in execution.prints:
            if room >= 0:
                cut = f"\n... cut, of {len(execution.printed):,} characters: print less" if len(printed) > room else ""
                prints.append((at - execution.first_step, printed[:room] + cut))
            room -= len(printed)
        said = "\n".join(filter(None, [*step_lines(steps, prints), "" if attempt.objection else execution.stopped]))
        text = self._driver.credentials.for_a_model("\n".join(filter(None, (said and fenced(said), doubt))))
        return Observation(text or "ran", execution.pictures[-1] if execution.pictures else None)

    def _limit_near(self) -> str:
        """Returns the limit that leaves room for at most one more turn, or ""."""
        budget = self._driver.budget
        if self._turns_left <= 1:
            return f"{self._max_turns:g} turns"
        if budget.seconds_left < 2 * self._model.slowest:
            return f"{budget.timeout:g} s"
        if not self._model.can_afford(self._history.messages, self._tools, calls=2):
            return f"${budget.max_cost:g}"
        return ""

    async def _last_turn(self, limit: str) -> None:
        """Gives the model a last turn, in which it can report what it has found even if it has not finished."""
        self._history.tell(
            f"The limit of {limit} leaves only this turn. Give exec its last try, "
            "or look with fail(reason, answer=what you have found)."
        )
        calls = self._reader.calls_in(await self._ask())
        await self._answer(calls[-1:])
        if not (said := self._conclusion):
            raise LimitReached(f"the limit of {limit} was reached")
        if said.status == "stuck":
            self._conclusion = replace(said, reason=f"Stopped because the limit of {limit} was reached: {said.reason}")
