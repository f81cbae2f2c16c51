"""Running programs on a page: each call that comes out of the sandbox becomes a step of the driver, or a small service."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NoReturn, Self

from surefoot.actions.driver import Driver
from surefoot.actions.external.tools import outside_tools
from surefoot.core.errors import LimitReached, PageError, Refused, UsageError
from surefoot.core.events import Event
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion, Status
from surefoot.core.text import with_texts
from surefoot.perception.folding import Seen
from surefoot.perception.refs import REF
from surefoot.programs import layers, values
from surefoot.programs.blocks import Blocks, labels_of
from surefoot.programs.drafts import Retold
from surefoot.programs.execution import Call, Execution, Stop
from surefoot.programs.functions import Function, functions_of
from surefoot.programs.judge import judge
from surefoot.programs.readings import Readings
from surefoot.programs.sandbox import COLUMNS_READ, LEAVE, Exit, Fault, Raised, Request, Sandbox, Variables
from surefoot.programs.source import Answered, Program, Vocabulary
from surefoot.programs.statuses import status_of
from surefoot.programs.steps import take_step
from surefoot.programs.structure import heading_at, lines_before_logins, lines_of_handlers, lines_of_plain_loops
from surefoot.programs.translation import translate
from surefoot.safety.cause import CallSite
from surefoot.safety.intents import Intent
from surefoot.skills.login import is_past

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel

_MOST_PRINTED = 1_000_000
_MOST_IDLE_CALLS = 25


@dataclass
class Host:
    """What every program of one run shares."""

    driver: Driver
    options: RunOptions
    model: Callable[[], LanguageModel] | None = None
    """Gives the model that `judge` asks."""
    executions: list[Execution] = field(default_factory=list)
    """All so far, in order, whoever wrote them."""
    blocks: Blocks = field(default_factory=Blocks)
    answers: dict[tuple[str, int], Any] = field(default_factory=dict)
    """What `ask` and `judge` have given, so that every pass gets the same."""
    retold: Retold | None = None
    """For a mended program that carries on: the calls that are not to be made twice."""


class Interpreter:
    """Variables last from one `run` to the next. Use it with `async with`.

    A subclass may add `functions`, and change how they are carried out: `perform` for actions, `serve` for the rest.
    """

    def __init__(
        self,
        host: Host,
        *,
        inputs: dict[str, str] | None = None,
        variables: Variables | None = None,
    ) -> None:
        self.host, self.driver = host, host.driver
        self._inputs = dict(host.options.variables if inputs is None else inputs)
        self._variables = variables or Variables()
        self._sandbox = Sandbox(self._variables.image)
        self._readings = Readings(self.driver.snapshotter)
        self._sites: set[tuple[str, int]] = set()
        self._effects_seen: set[int] = set()
        self._idle_calls = 0
        self._unsent: list[str] = []
        self._room_to_print = 0
        self.views = Seen()
        """What the programs' writer has been shown."""
        self.answers: list[str] = []
        """What the user has been asked, and said."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._variables.image = await self._sandbox.close()

    def forget_views(self) -> None:
        self.views = Seen()

    async def functions(self) -> dict[str, Function]:
        return functions_of(self.driver.enabled, await outside_tools(self.driver))

    async def announce(self, event: Event) -> None:
        await self.driver.events.emit(event)

    async def perform(self, function: Function, call: Call) -> Outcome:
        return await take_step(self.driver, function, call)

    def with_the_schema(self, call: Call) -> Call:
        """For a program that is not written for one schema: its `extract` reads the data in the shape of this run's."""
        if call.function != "extract" or call.params.get("format", "rows") != "rows":
            return call
        return replace(call, params={"schema": self.host.options.output_schema} | call.params)

    async def run(self, program: Program) -> Execution:
        """Whatever the program does wrong, the result is an `Execution`. The run's own limits raise `LimitReached`."""
        driver, variables = self.driver, self._variables
        self._now = execution = Execution(program, driver.actor, first_step=len(driver.steps))
        self.host.executions.append(execution)
        self._functions, self._idle_calls = await self.functions(), 0
        self._room_to_print = _MOST_PRINTED
        try:
            program.check(
                Vocabulary(self._functions, self._inputs, [each.name for each in driver.secrets], variables.names)
            )
            runnable = translate(program, self._functions, variables)
        except UsageError as error:
            execution.stop = Stop(f"nothing ran: {error}")
            return execution
        self._source = driver.shown(program.code)
        await self.announce(Event("program", self._source))
        variables.names |= program.assigned
        variables.imports = program.imports(variables.imports)
        given, gate, outer = {"inputs": self._inputs}, driver.gate, driver.block
        self._outer_block = outer
        self._labels: set[str] = set()
        self._left_with: Raised | None = None
        self._asked: Counter[str] = Counter()
        self._loops, self._handlers = lines_of_plain_loops(program.tree), lines_of_handlers(program.tree)
        self._ways_to_a_login = lines_before_logins(program.tree) if program.has_blocks else set()
        needed_blocks, gate.needs_blocks = gate.needs_blocks, gate.needs_blocks or program.has_blocks
        try:
            raised = await self._sandbox.run(runnable, given, self._functions, self._answer, self._print)
            if self.host.retold and not (raised or execution.stop):
                self.host.retold.end()
            if driver.block is not outer:  # `done`, `fail` and a stop end the program at once
                claim = execution.claim
                await self._leave(
                    execution.stop.reason if execution.stop else claim.reason if claim else "it broke off"
                )
        finally:
            gate.needs_blocks = needed_blocks
            if driver.block is not outer:
                self.host.blocks.reopen(driver, outer)
            await self._send_prints()
        if raised and not (execution.stop or execution.claim):
            reason = driver.secrets.redact(raised.message)
            if reason.startswith("KeyError") and (columns := self._last_columns()):
                reason += f"; the last list's columns are {columns}"
            if self._sandbox.has_lost_its_variables:
                variables.names, variables.imports = set(), {}
                reason += " (variables are lost)"
            left = self._left_with
            line = left.line if left and left.message.strip("'") in raised.message else raised.line
            execution.stop = Stop(reason, line, self._status_of(raised.message))
        return execution

    def _last_columns(self) -> list[str]:
        calls = (call for each in reversed(self.host.executions) for call in reversed(each.calls))
        match next((each.result for each in calls if each.function == "rows"), None):
            case [{"cells": dict(cells)}, *_]:
                return list(cells)
        return []

    def _status_of(self, message: str) -> Status:
        """An exception is the site's doing only if it is the last step's own failure, uncaught."""
        last = self._now.calls[-1] if self._now.calls else None
        outcome = last.outcome if last and last.error == message else None
        return status_of(outcome, self.driver.steps) if outcome else "stuck"

    def _print(self, text: str) -> None:
        if (room := self._room_to_print) > 0:
            self._unsent.append(text[:room] + "\n... the rest of what was printed is cut\n" * (len(text) >= room))
        self._room_to_print -= len(text)

    async def _send_prints(self) -> None:
        """Runs before each call, so that prints and steps are shown in the order in which they happened."""
        text, self._unsent = self.driver.secrets.redact("".join(self._unsent)), []
        if text:
            self._now.prints.append((len(self.driver.steps), text))
            if self._now.by == "program":
                await self.announce(Event("print", text))

    async def _answer(self, request: Request) -> Any:
        if request.function == LEAVE:
            error, line = request.args
            self._left_with = Raised(str(error), line) if error else None
            return await self._leave(str(error))
        name = "rows" if request.function == "_rows" else request.function
        if name not in self._functions:  # a page that was reached since may offer it
            self._functions = await self.functions()
        if not (function := self._functions.get(name)):
            raise Fault(f"{name} is not defined")
        if not self.driver.budget.seconds_left:
            raise LimitReached(f"the limit of {self.driver.budget.timeout:g} s was reached")
        columns = request.kwargs.pop(COLUMNS_READ, None)
        try:
            given = function.bind(request.args, request.kwargs)
        except TypeError as error:
            raise Fault(str(error)) from None
        is_a_step = bool(function.action or function.tool)
        if not is_a_step and name in ("number", "date"):
            return self._readings.number(**given) if name == "number" else self._readings.date(**given)
        params = values.as_parameters(given, self.driver.secrets) if is_a_step else values.plain(given)
        behind = self._now.program.answered[len(self._now.calls) :][:1]
        self._now.calls.append(call := Call(name, params, request.line, request.column))
        if behind:
            await self._answer_as_before(function, call, behind[0])
        elif not await self._is_retold(call):
            with self.driver.having_read(None if columns is None else frozenset(columns)):
                await self._carry_out(function, call, request.site)
        call.is_over = True
        if call.error:
            raise Fault(call.error)
        if name == "rows" and function.action and function.action.is_built_in:
            self._readings.note([row["cells"] for row in call.result])
            return tuple(call.result)
        return (
            given["choices"][call.result] if name == "judge" and not is_a_step and given.get("choices") else call.result
        )

    async def _is_retold(self, call: Call) -> bool:
        """A call that the program's forerunner has made is not made again. The first new one takes up the open block."""
        retold, driver, blocks = self.host.retold, self.driver, self.host.blocks
        if not retold or retold.is_over:
            return False
        if earlier := retold.result_for(call):
            call.result, call.error, call.steps, call.outcome = (
                earlier.result,
                earlier.error,
                earlier.steps,
                earlier.outcome,
            )
            if call.function == "change":
                self._labels.update(labels := self._labels_of(call))
                blocks.reopen(driver, driver.ledger.block_called(labels) if call.result else None)
            return True
        try:
            if driver.block and driver.block is not self._outer_block:
                await blocks.take_up(driver)
        except Refused as refusal:
            self.stop(str(refusal), call, "failed")
        return False

    async def _answer_as_before(self, function: Function, call: Call, before: Answered) -> None:
        """Steps that are retraced bring the page to where it was. The program still goes by what they gave at first."""
        program, driver = self._now.program, self.driver
        if before[0] != call.function:
            self.stop("it has taken another way than before it was interrupted", call, "needs_human")
        if (
            program.retraces
            and program.has_blocks
            and function.action
            and not driver.block
            and call.function != "download"
        ):
            with contextlib.suppress(Refused, PageError), driver.budget.steps_paid_for():
                await take_step(driver, function, call)
        _, call.result, call.error = before
        if call.function == "change" and not function.action and call.result:
            self._labels.update(labels := self._labels_of(call))
            self.host.blocks.reopen(driver, driver.ledger.block_called(labels))

    async def _carry_out(self, function: Function, call: Call, site: tuple[str, int]) -> None:
        driver, first = self.driver, len(self.driver.steps)
        await self._send_prints()
        if call.line:
            await self.announce(Event("line", str(call.line), program=self._source))
        if call.function == "change" or function.action:
            try:
                await self.host.blocks.come_back(driver, call.function)
            except Refused as refusal:
                self.stop(str(refusal), call, "needs_human")
        try:
            call.result = await (
                self._step(function, call, site) if function.action or function.tool else self.serve(call)
            )
        except (Fault, Refused, PageError) as fault:
            call.error = str(fault)
        finally:
            call.steps = call.steps or driver.steps[first:]
        self._watch_progress(call)

    async def _step(self, function: Function, call: Call, site: tuple[str, int]) -> Any:
        """A place in the source costs one step however often it runs. Time and progress bound a loop."""
        budget = self.driver.budget
        if site not in self._sites and not (function.action and function.action.effect == "free"):
            if budget.is_out_of_steps:  # its writer may still give what it has found
                self.stop(f"the limit of {budget.max_steps:g} steps was reached", call)
            budget.spend_step()
            self._sites.add(site)
        if call.line in self._ways_to_a_login and is_past(str(call.params["target"]), await self.driver.look()):
            return None
        is_a_loop = call.line in self._loops and self._now.by in ("program", "recipe")
        place = CallSite(len(self.host.executions), site if is_a_loop else None, call.line in self._handlers)
        with budget.steps_paid_for(), self.driver.making(place):
            call.outcome = outcome = await self.perform(function, call)
        why, gate = outcome.problem or outcome.summary, self.driver.gate
        if gate.only_reads and gate.held and not gate.needs_blocks:
            self.stop("a preview ends at the first write, where there are no blocks", call)
        if status_of(outcome, self.driver.steps) == "needs_human":
            self.stop(why, call, "needs_human")
        if not outcome.ok:
            raise Fault(why)
        return values.for_the_sandbox(outcome.data)

    def _watch_progress(self, call: Call) -> None:
        """Progress is a call, or an effect, that has not been seen before. Waiting is bounded by time alone."""
        outcome = call.outcome or Outcome("")
        seen = hash(REF.sub("", str((call.function, call.params, call.result, outcome.url, outcome.change))))
        self._idle_calls = self._idle_calls + 1 if seen in self._effects_seen and call.function != "wait" else 0
        self._effects_seen.add(seen)
        if self._idle_calls >= _MOST_IDLE_CALLS:
            self.stop(f"{_MOST_IDLE_CALLS} calls in a row made no progress: is a loop endless?", call)

    def stop(self, reason: str, call: Call, status: Status = "stuck") -> NoReturn:
        self._now.stop = Stop(reason, call.line, status)
        raise Exit

    async def serve(self, call: Call) -> Any:
        params, execution = call.params, self._now
        match call.function:
            case "view":
                sight = await layers.read(self.driver, params.get("layer", "view"), params.get("target"), self.views)
                execution.pictures += [sight.picture] if sight.picture else []
                self._print(f"{sight.text}\n")
            case "find":
                self._print(f"{await layers.find(self.driver, str(params['text']))}\n")
            case "help":
                function = self._functions.get(str(params["name"]))
                self._print(f"{function.stub()}: {function.description}\n" if function else "no such function\n")
            case "judge" | "ask":
                return await self._once_for_all_passes(call)
            case "change":
                return await self._enter(call)
            case "done" | "fail":
                execution.claim = Conclusion(
                    "done" if call.function == "done" else "failed",
                    str(params.get("reason", "")),
                    _as_text(params.get("answer")),
                    params.get("data"),
                    quote=str(params.get("quote") or ""),
                    unsent_is_meant=bool(params.get("typed_only")),
                )
                raise Exit
        return None

    def _labels_of(self, call: Call) -> tuple[str, ...]:
        return tuple(map(self.driver.shown, labels_of(call.params["label"], call.params.get("records"))))

    async def _enter(self, call: Call) -> bool:
        labels = self._labels_of(call)
        if self.driver.block:
            raise Fault("blocks do not nest: give each change a block of its own")
        for label in labels:
            if label in self._labels:
                raise Fault(f'the change "{label}" comes twice: put the record\'s key in its label')
            self._labels.add(label)
        try:
            is_provable, heading = bool(call.params.get("prove", True)), heading_at(self._now.program.tree, call.line)
            return bool(labels) and await self.host.blocks.enter(
                self.driver, Intent(labels, call.line or -1, is_provable, heading)
            )
        except Refused as refusal:
            self.stop(str(refusal), call, "needs_human" if refusal.kind == "needs_human" else "failed")

    async def _leave(self, error: str) -> None:
        if not error:
            self._now.calls_made_for_good = len(self._now.calls)
        await self.host.blocks.leave(self.driver, error)

    async def _once_for_all_passes(self, call: Call) -> Any:
        """The same question asked again in one pass is a new one."""
        question, answers = json.dumps([call.function, call.params], sort_keys=True), self.host.answers
        self._asked[question] += 1
        if (key := (question, self._asked[question])) not in answers or not self.driver.gate.needs_blocks:
            answers[key] = await (self._judge(call) if call.function == "judge" else self._ask(call))
        return answers[key]

    async def _judge(self, call: Call) -> int | str:
        if not self.host.model:
            self.stop("judge needs a model: run `surefoot model`, or give --model", call)
        choices = call.params.get("choices")
        if choices is not None and not (choices and isinstance(choices, list)):
            raise Fault("choices: give a list of at least one")
        data = with_texts(call.params["data"], self.driver.credentials.for_a_model)
        return await judge(self.host.model(), str(call.params["question"]), data, choices)

    async def _ask(self, call: Call) -> str:
        answer, callback, question = None, self.host.options.on_question, str(call.params["question"])
        if callback:
            with self.driver.budget.paused():
                answer = await asyncio.to_thread(callback, question)
                answer = await answer if inspect.isawaitable(answer) else answer
        if not answer:
            self.stop(f'nobody answered "{question}"', call, "needs_human")
        answer = self.driver.secrets.redact(str(answer))
        self.answers.append(f"{question} {answer}")
        return answer


def _as_text(answer: Any) -> str | None:
    return answer if answer is None or isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
