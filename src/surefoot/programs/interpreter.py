"""Runs a program on a page, by carrying out each call that comes out of the sandbox (`_handle_request`).

A call is answered from the record if it was made before the run was interrupted, or by the previous version of a corrected
program. Otherwise a call of an action, such as `click`, becomes a step of the driver, which operates the browser. The other
functions, such as `change`, `view` and `done`, are implemented in `serve`. Recipes, plain steps and a model's programs
each use a subclass. A `Fault` is raised inside the program, which may catch it, whereas `stop` ends the program.
The driver's `gate` lets writes through or holds them back (`held`). It `only_reads` in a preview or a proof, and while
it `needs_blocks`, nothing may be written outside a `change` block. `driver.block` is the block that is open.
"""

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
from surefoot.core.text import map_strings
from surefoot.perception.folding import Seen
from surefoot.perception.refs import REF
from surefoot.programs import layers, values
from surefoot.programs.blocks import Blocks, labels_of
from surefoot.programs.drafts import CallCache
from surefoot.programs.execution import Call, Execution, Stop
from surefoot.programs.functions import Function, functions_of
from surefoot.programs.judge import judge
from surefoot.programs.readings import CellParser
from surefoot.programs.sandbox import COLUMNS_READ, LEAVE, Exit, Fault, Request, Sandbox, Uncaught, Variables
from surefoot.programs.source import Answered, Program, Vocabulary
from surefoot.programs.statuses import status_of
from surefoot.programs.steps import take_step
from surefoot.programs.structure import heading_at, lines_before_logins, lines_of_handlers, lines_of_intended_loops
from surefoot.programs.translation import translate
from surefoot.safety.cause import CallSite
from surefoot.safety.intents import Intent
from surefoot.skills.login import is_past

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel

_MAX_PRINTED = 1_000_000
_MOST_IDLE_CALLS = 25


@dataclass
class Host:
    """Holds the state that all the programs of one run share."""

    driver: Driver
    options: RunOptions
    model: Callable[[], LanguageModel] | None = None
    """It returns the model that `judge` asks."""
    executions: list[Execution] = field(default_factory=list)
    """It lists every program that has run so far, in order."""
    blocks: Blocks = field(default_factory=Blocks)
    answers: dict[tuple[str, int], Any] = field(default_factory=dict)
    """The results of `ask` and `judge` are cached, so that the preview, the real run and the proof agree."""
    call_cache: CallCache | None = None
    """When a corrected program resumes, this holds the earlier calls that must not be made twice."""


class Interpreter:
    """Runs programs, and keeps their variables from one `run` to the next. Use it with `async with`.

    A subclass may add `functions`, and may override `perform` for actions and `serve` for the other functions.
    """

    def __init__(self, host: Host, *, inputs: dict[str, str] | None = None, variables: Variables | None = None) -> None:
        self.host, self.driver = host, host.driver
        self._inputs = dict(host.options.variables if inputs is None else inputs)
        self._variables = variables or Variables()
        self._sandbox = Sandbox(self._variables.image)
        self._cell_parser = CellParser(self.driver.snapshotter)
        self._charged_sites: set[tuple[str, int]] = set()
        self._effects_seen: set[int] = set()
        self._idle_calls = 0
        self._unsent_prints: list[str] = []
        self._print_allowance = 0
        self.views = Seen()
        """It tracks what `view` has already shown, so that the next view can leave that out."""
        self.answers: list[str] = []
        """It lists each question that was put to the user, with the answer."""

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
        """Adds the run's output schema to a call of `extract`, for a program that was not written for one schema."""
        if call.function != "extract" or call.params.get("format", "rows") != "rows":
            return call
        return replace(call, params={"schema": self.host.options.output_schema} | call.params)

    async def run(self, program: Program) -> Execution:
        """Runs the program. Its errors are reported in the `Execution`; only the run's limits raise, as `LimitReached`."""
        driver, variables = self.driver, self._variables
        self._execution = execution = Execution(program, driver.actor, first_step=len(driver.steps))
        self.host.executions.append(execution)
        self._functions, self._idle_calls = await self.functions(), 0
        self._print_allowance = _MAX_PRINTED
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
        self._block_error: Uncaught | None = None
        self._asked: Counter[str] = Counter()
        self._loops, self._handlers = lines_of_intended_loops(program.tree), lines_of_handlers(program.tree)
        self._clicks_before_login = lines_before_logins(program.tree) if program.has_blocks else set()
        needed_blocks, gate.needs_blocks = gate.needs_blocks, gate.needs_blocks or program.has_blocks
        try:
            raised = await self._sandbox.run(runnable, given, self._functions, self._handle_request, self._print)
            if self.host.call_cache and not (raised or execution.stop):
                self.host.call_cache.end()
            if driver.block is not outer:  # `done`, `fail` and a stop end the program at once
                ending = execution.stop or execution.claim
                await self._leave(ending.reason if ending else "the program ended inside the block")
        finally:
            gate.needs_blocks = needed_blocks
            if driver.block is not outer:
                self.host.blocks.reopen(driver, outer)
            await self._send_prints()
        if raised and not (execution.stop or execution.claim):
            execution.stop = self._stop_for(raised)
        return execution

    def _stop_for(self, raised: Uncaught) -> Stop:
        reason = self.driver.secrets.redact(raised.message)
        if reason.startswith("KeyError") and (columns := self._last_columns()):
            reason += f"; the last list's columns are {columns}"
        if self._sandbox.has_lost_its_variables:
            self._variables.names, self._variables.imports = set(), {}
            reason += " (variables are lost)"
        in_block = self._block_error  # The sandbox loses the line of an error that passes through a `with`.
        line = in_block.line if in_block and in_block.message.strip("'") in raised.message else raised.line
        return Stop(reason, line, self._status_of(raised.message))

    def _last_columns(self) -> list[str]:
        calls = (call for each in reversed(self.host.executions) for call in reversed(each.calls))
        match next((each.result for each in calls if each.function == "rows"), None):
            case [{"cells": dict(cells)}, *_]:
                return list(cells)
        return []

    def _status_of(self, message: str) -> Status:
        """Returns the run's status for an uncaught exception. Only the last step's own failure can blame the site."""
        last = self._execution.calls[-1] if self._execution.calls else None
        outcome = last.outcome if last and last.error == message else None
        return status_of(outcome, self.driver.steps) if outcome else "stuck"

    def _print(self, text: str) -> None:
        if (room := self._print_allowance) > 0:
            notice = "\n... the rest of what was printed is cut\n" if len(text) >= room else ""
            self._unsent_prints.append(text[:room] + notice)
        self._print_allowance -= len(text)

    async def _send_prints(self) -> None:
        """Runs before each call, so that prints and steps are shown in the order in which they happened."""
        text, self._unsent_prints = self.driver.secrets.redact("".join(self._unsent_prints)), []
        if text:
            self._execution.prints.append((len(self.driver.steps), text))
            if self._execution.by == "program":
                await self.announce(Event("print", text))

    async def _handle_request(self, request: Request) -> Any:
        """Handles one call from the sandbox, and returns the value that the program receives."""
        if request.function == LEAVE:  # the end of a `change` block
            error, line = request.args
            self._block_error = Uncaught(str(error), line) if error else None
            return await self._leave(str(error))
        name = "rows" if request.function == "_rows" else request.function
        if name not in self._functions:  # a page that was reached since may offer it
            self._functions = await self.functions()
        if not (function := self._functions.get(name)):
            raise Fault(f"{name} is not defined")
        if not self.driver.budget.seconds_left:
            raise LimitReached(f"the limit of {self.driver.budget.timeout:g} s was reached")
        columns = request.kwargs.pop(COLUMNS_READ, None)  # those that the program has looked at, for a call with a row
        try:
            given = function.bind(request.args, request.kwargs)
        except TypeError as error:
            raise Fault(str(error)) from None
        is_a_step = bool(function.action or function.tool)
        if not is_a_step and name in ("number", "date"):
            return self._cell_parser.number(**given) if name == "number" else self._cell_parser.date(**given)
        params = values.as_parameters(given, self.driver.secrets) if is_a_step else values.plain(given)
        answered = self._execution.program.answered[len(self._execution.calls) :][:1]
        self._execution.calls.append(call := Call(name, params, request.line, request.column))
        if answered:
            await self._replay_answered(function, call, answered[0])
        elif not await self._reuse_earlier_result(call):
            with self.driver.having_read(None if columns is None else frozenset(columns)):
                await self._carry_out(function, call, request.site)
        call.is_over = True
        if call.error:
            raise Fault(call.error)
        if name == "rows" and function.action and function.action.is_built_in:
            self._cell_parser.note([row["cells"] for row in call.result])
            return tuple(call.result)  # by which the sandbox tells it from a user's action of the same name
        if name == "judge" and not is_a_step and given.get("choices"):
            return given["choices"][call.result]
        return call.result

    async def _reuse_earlier_result(self, call: Call) -> bool:
        """Reuses the result of the same call in the program's previous version, and returns whether there was one.

        The first new call resumes the block that the previous version left open.
        """
        call_cache, driver, blocks = self.host.call_cache, self.driver, self.host.blocks
        if not call_cache or call_cache.is_over:
            return False
        if earlier := call_cache.result_for(call):
            call.result, call.error = earlier.result, earlier.error
            call.steps, call.outcome = earlier.steps, earlier.outcome
            if call.function == "change":
                self._reopen_block(call)
            return True
        try:
            if driver.block and driver.block is not self._outer_block:
                await blocks.resume(driver)
        except Refused as refusal:
            self.stop(str(refusal), call, "failed")
        return False

    async def _replay_answered(self, function: Function, call: Call, before: Answered) -> None:
        """Gives a call the result that it had before the run was interrupted.

        A program that `retraces` also takes the step again, but only to bring the page back to where it was.
        """
        program, driver = self._execution.program, self.driver
        function_before, result, error = before
        if function_before != call.function:
            self.stop(
                "the program made different calls from before it was interrupted, so it cannot resume",
                call,
                "needs_human",
            )
        can_be_repeated = function.action and not driver.block and call.function != "download"
        if program.retraces and program.has_blocks and can_be_repeated:
            with contextlib.suppress(Refused, PageError), driver.budget.steps_not_counted():
                await take_step(driver, function, call)
        call.result, call.error = result, error
        if call.function == "change" and not function.action and call.result:
            self._reopen_block(call)

    def _reopen_block(self, call: Call) -> None:
        self._labels.update(labels := self._labels_of(call))
        self.host.blocks.reopen(self.driver, self.driver.ledger.block_called(labels) if call.result else None)

    async def _carry_out(self, function: Function, call: Call, site: tuple[str, int]) -> None:
        driver, first = self.driver, len(self.driver.steps)
        await self._send_prints()
        if call.line:
            await self.announce(Event("line", str(call.line), program=self._source))
        if call.function == "change" or function.action:
            try:
                await self.host.blocks.return_to_page(driver, call.function)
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
        """Performs an action. A call site costs one step however often it runs; time and progress bound a loop."""
        budget = self.driver.budget
        if site not in self._charged_sites and not (function.action and function.action.effect == "free"):
            if budget.is_out_of_steps:  # its writer may still give what it has found
                self.stop(f"the limit of {budget.max_steps:g} steps was reached", call)
            budget.spend_step()
            self._charged_sites.add(site)
        if call.line in self._clicks_before_login and is_past(str(call.params["target"]), await self.driver.look()):
            return None  # A proof begins logged in, so the "Sign in" link is not there.
        is_a_loop = call.line in self._loops and self._execution.by in ("program", "recipe")
        turn = len(self.host.executions)
        # The check for repeated writes needs to know where the call stands, since a `for` loop repeats on purpose.
        place = CallSite(turn=turn, loop=site if is_a_loop else None, in_a_handler=call.line in self._handlers)
        with budget.steps_not_counted(), self.driver.making(place):
            call.outcome = outcome = await self.perform(function, call)
        why, gate = outcome.problem or outcome.summary, self.driver.gate
        if gate.only_reads and gate.held and not gate.needs_blocks:
            self.stop("a program with no change blocks can be previewed only up to its first write", call)
        if status_of(outcome, self.driver.steps) == "needs_human":
            self.stop(why, call, "needs_human")
        if not outcome.ok:
            raise Fault(why)
        return values.for_the_sandbox(outcome.data)

    def _watch_progress(self, call: Call) -> None:
        """Stops a program whose calls keep repeating with the same effects. Only the timeout bounds a `wait`."""
        outcome = call.outcome or Outcome("")
        seen = hash(REF.sub("", str((call.function, call.params, call.result, outcome.url, outcome.change))))
        self._idle_calls = self._idle_calls + 1 if seen in self._effects_seen and call.function != "wait" else 0
        self._effects_seen.add(seen)
        if self._idle_calls >= _MOST_IDLE_CALLS:
            self.stop(f"{_MOST_IDLE_CALLS} calls in a row made no progress: is a loop endless?", call)

    def stop(self, reason: str, call: Call, status: Status = "stuck") -> NoReturn:
        self._execution.stop = Stop(reason, call.line, status)
        raise Exit

    async def serve(self, call: Call) -> Any:
        """Carries out a call of a function that is not an action."""
        params, execution = call.params, self._execution
        match call.function:
            case "view":
                observation = await layers.read(
                    self.driver, params.get("layer", "view"), params.get("target"), self.views
                )
                execution.pictures += [observation.picture] if observation.picture else []
                self._print(f"{observation.text}\n")
            case "find":
                self._print(f"{await layers.find(self.driver, str(params['text']))}\n")
            case "help":
                function = self._functions.get(str(params["name"]))
                self._print(f"{function.stub()}: {function.description}\n" if function else "no such function\n")
            case "judge" | "ask":
                return await self._cached_answer(call)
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
        heading = heading_at(self._execution.program.tree, call.line)
        line = call.line or -1  # in a function that an earlier program defined; 0 would mean that it is no block
        intent = Intent(labels, line, is_provable=bool(call.params.get("prove", True)), heading=heading)
        try:
            return bool(labels) and await self.host.blocks.enter(self.driver, intent)
        except Refused as refusal:
            self.stop(str(refusal), call, "needs_human" if refusal.kind == "needs_human" else "failed")

    async def _leave(self, error: str) -> None:
        if not error:
            self._execution.committed_calls = len(self._execution.calls)
        await self.host.blocks.leave(self.driver, error)

    async def _cached_answer(self, call: Call) -> Any:
        """Returns the same answer in the preview, the real run and the proof. A repeat within one of them is asked again."""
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
        data = map_strings(call.params["data"], self.driver.credentials.for_a_model)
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
