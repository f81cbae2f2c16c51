"""Defines the `command` action, which runs a program from the user's allow list without a shell."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shlex
import shutil
import signal
import sys
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Annotated

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.external.outbound import local_write
from surefoot.actions.registry import built_in
from surefoot.core.errors import Refused
from surefoot.core.text import clip

_SECONDS = 60.0
_MOST_OUTPUT = 1_000_000
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "USERPROFILE", "SYSTEMROOT")
"""Only these variables are passed on, since the rest of the environment may hold secrets."""
_NEED_A_SHELL = (".bat", ".cmd")


@built_in(opt_in=True)
async def command(ctx: StepContext, arguments: Annotated[list[str], Field(min_length=1)]) -> str:
    """Run a program from the user's list, given as its name and arguments. There is no shell. Gives its output."""
    rules, line = ctx.driver.rules, shlex.join(arguments)
    if not any(tuple(arguments[: len(each)]) == each for each in rules.commands):
        listed = ", ".join(map(shlex.join, rules.commands)) or "none; the user may give --command"
        raise Refused("blocked", f"`{line}` is not among the commands allowed: {listed}")
    program = shutil.which(arguments[0])
    if not program or program.lower().endswith(_NEED_A_SHELL) or "\0" in line:
        raise Refused("invalid", f"arguments: {line!r} cannot be run: there is no such program, or it needs a shell")
    ctx.outcome.summary, output = f"ran `{line}`", bytearray()
    async with local_write(ctx, "RUN", arguments[0], {"arguments": shlex.join(arguments[1:])}) as note:
        process = await asyncio.create_subprocess_exec(
            os.path.abspath(program),  # noqa: PTH100 (a link's own name may tell the program what to be)
            *arguments[1:],
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=STDOUT,
            cwd=rules.folder,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            start_new_session=True,
        )
        seconds = min(_SECONDS, ctx.driver.budget.seconds_left)
        try:
            code = await asyncio.wait_for(_collect_output(process, output), seconds)
            said = ctx.driver.secrets.redact(output[:_MOST_OUTPUT].decode(errors="replace")).strip()
            why = f": {clip(said.splitlines()[-1], 200)}" if code and said else ""
            note("refused" if code else "accepted", f"exit code {code}{why}")
        except TimeoutError:
            note("unanswered", f"stopped after {seconds:.0f} s")
        finally:
            await _end(process)
    if len(output) > _MOST_OUTPUT:
        ctx.outcome.problem = ctx.outcome.problem or f"only the first {_MOST_OUTPUT:,} bytes of its output are kept"
    return ctx.driver.secrets.redact(output[:_MOST_OUTPUT].decode(errors="replace"))


async def _collect_output(process: asyncio.subprocess.Process, output: bytearray) -> int:
    while process.stdout and (more := await process.stdout.read(65_536)):
        if len(output) <= _MOST_OUTPUT:
            output += more
    return await process.wait()


async def _end(process: asyncio.subprocess.Process) -> None:
    """Kills the process and, except on Windows, its process group."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
