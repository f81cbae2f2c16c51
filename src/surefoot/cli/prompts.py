"""Asks the user at the terminal for approvals and answers, and handles their Ctrl-C."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from surefoot.cli.output import ask, say_to_stderr
from surefoot.core.approval import Approval, Decision, numbers_in
from surefoot.core.errors import UsageError
from surefoot.core.figures import on_one_line

if TYPE_CHECKING:
    from surefoot.cli.flags import RunFlags


@dataclass(frozen=True)
class Person:
    """Talks to the user of a command, whether the command runs in their process or in a session's."""

    say: Callable[[str], None]
    ask: Callable[[str], Awaitable[str | None]]
    """Returns None if the user cannot be asked."""

    async def confirm(self, approval: Approval) -> Decision:
        """Asks for approval. Striking changes out asks again, in case the user meant to keep only those."""
        plan, struck = dict(enumerate(approval.changes, 1)), set[int]()
        choices = "[y/N, or numbers to strike, as in 2 5-7]" if len(plan) > 1 else "[y/N]"
        context, question = (
            f"About to {approval}",
            f"Go ahead with all {len(plan):,}?" if len(plan) > 1 else "Go ahead?",
        )
        while (line := await self.ask(f"{context}\n{question} {choices}")) is not None:
            if line.lower() in ("y", "yes"):
                return [label for at, label in plan.items() if at not in struck] if struck else True
            if len(plan) < 2 or not any(map(str.isdigit, line)):
                return False
            try:
                struck |= numbers_in(line, len(plan))
            except UsageError as error:
                context = str(error)
                continue
            if len(struck) == len(plan):
                return False
            context = "\n".join(["Struck:", *(f"  {at}. {on_one_line(plan[at])}" for at in sorted(struck))])
            question = f"Go ahead with the other {len(plan) - len(struck):,}?"
        return None

    def options(self, *, confirm: bool, headed: bool, watch: bool, paused: bool) -> dict[str, Any]:
        """Returns the callbacks through which a run reaches the user."""
        hand_over = _hand_over_in_window if headed else None
        options = {"confirm": confirm and self.confirm, "hand_over": hand_over, "on_question": self.ask}
        if not (watch or paused):
            return options
        from surefoot.viewer.live import Live

        live = Live(self.say, paused=paused)
        return options | {"watcher": live, "confirm": confirm and live.ask, "hand_over": hand_over or live.ask}


async def _ask_in_thread(question: str) -> str | None:
    typed: Future[str | None] = Future()
    typed.set_running_or_notify_cancel()

    def read() -> None:
        try:
            typed.set_result(ask(question))
        except Exception as error:
            typed.set_exception(error)

    # The thread is a daemon, so that Ctrl-C need not wait for a line that will never come.
    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(typed)


TERMINAL = Person(say_to_stderr, _ask_in_thread)


def terminal_run_options(flags: RunFlags) -> dict[str, Any]:
    """Returns the options for a run in this process, which asks its questions at the terminal."""
    return flags.run_options() | TERMINAL.options(**flags.person_options())


def _hand_over_in_window(_request: str) -> bool:
    """Agrees to a hand-over at once, because the user can see the window and the run has said what to do."""
    return True


@contextlib.contextmanager
def stop_on_signal(work: str = "rows") -> Iterator[threading.Event]:
    """The first signal lets the rows under way finish. The second ends the process, which the journal makes safe."""
    asked = threading.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        asked.set()
        say_to_stderr(f"Finishing the {work} that are under way. Interrupt again to stop at once.")

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
