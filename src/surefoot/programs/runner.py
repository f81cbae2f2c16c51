"""The navigator for a program that the user has given in place of a goal."""

from __future__ import annotations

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
    """Asked again, as after a CAPTCHA, it carries on from the call at which it stopped."""

    async def pursue(self, task: Task) -> Conclusion:
        """Reaching its end is a claim of `done`. It may only type or only read, since its lines are what was asked."""
        async with connected(task.driver), Interpreter(task.host, variables=self.program.variables) as interpreter:
            execution = await interpreter.run(self.program)
        self.program = replace(self.program, answered=execution.answered)
        if execution.stop:
            return Conclusion(execution.stop.status, execution.stopped, is_final=True)
        claim = execution.claim or Conclusion("done", "")
        if claim.status != "done":
            return claim
        claim = replace(claim, unsent_is_meant=True, is_final=True)
        return await completed(claim, task.driver, "", task.options.output_schema)

    async def plan(self, task: Task) -> list[PlannedStep]:
        lines = [each for each in self.program.code.splitlines() if each.strip() and not each.lstrip().startswith("#")]
        return [PlannedStep(each, each) for each in lines]
