"""Runs a program that the user gave in place of a goal, as with `surefoot exec`.

A program may stop at a call (`execution.stop`), report its own ending (`execution.claim`), or reach its last line. A
`done` is only a claim, which the run verifies later. `is_final` keeps a model or plain steps from taking over.
"""

from __future__ import annotations

import copy
from dataclasses import dataclass, replace

from surefoot.actions.external.mcp_servers import connected
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.programs.claims import completed
from surefoot.programs.interpreter import Interpreter
from surefoot.programs.navigator import Task
from surefoot.programs.source import Program


@dataclass
class ProgramRunner:
    program: Program
    name: str = "program"

    def __post_init__(self) -> None:
        self._variables_found = copy.deepcopy(self.program.variables)

    async def pursue(self, task: Task) -> Conclusion:
        """Runs the program, and treats reaching its end as `done`.

        A second call, as after a CAPTCHA, resumes at the call that stopped. Earlier calls get their `answered` results.
        """
        async with connected(task.driver), Interpreter(task.host, variables=self.program.variables) as interpreter:
            execution = await interpreter.run(self.program)
        self.program = replace(self.program, answered=execution.answered, retraces=False)
        if execution.stop:
            return Conclusion(execution.stop.status, execution.stopped, is_final=True)
        claim = execution.claim or Conclusion("done", "")
        if claim.status != "done":
            return claim
        claim = replace(claim, may_go_on=True, is_final=True)
        return await completed(claim, task.driver, "", task.options.output_schema)

    def afresh(self) -> ProgramRunner:
        """Returns a runner for another pass, with its own copy of the variables that the program started with."""
        found = self._variables_found
        return ProgramRunner(Program(self.program.code, self.program.name, found and copy.deepcopy(found)))

    async def plan(self, task: Task) -> list[PlannedStep]:
        return plan_of(self.program)


def plan_of(program: Program) -> list[PlannedStep]:
    """Returns the program's lines as a plan, without blank lines and comments."""
    lines = [each for each in program.code.splitlines() if each.strip() and not each.lstrip().startswith("#")]
    return [PlannedStep(each, each) for each in lines]
