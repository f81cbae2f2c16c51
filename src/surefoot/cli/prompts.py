"""The person at the terminal: what they are asked, and their Ctrl-C."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from surefoot.cli.flags import RunFlags
from surefoot.cli.output import say_aside
from surefoot.core.approval import Approval


def with_the_terminal(flags: RunFlags) -> dict[str, Any]:
    """The options of a run in this process, with its user as the person to ask."""
    people: dict[str, Any] = {
        "confirm": flags.confirm and confirm_at_terminal,
        "hand_over": _at_the_window if flags.headed else None,
    }
    if flags.watch or flags.paused:
        from surefoot.viewer.live import Live

        live = Live(say_aside, paused=flags.paused)
        people = {"watcher": live, "confirm": flags.confirm and live.ask, "hand_over": people["hand_over"] or live.ask}
    return flags.run_options() | people | {"on_question": _typed}


async def confirm_at_terminal(approval: Approval) -> bool | None:
    line = await _typed(f"About to {approval}\nGo ahead? [y/N]")
    return None if line is None else line.lower() in ("y", "yes")


async def _typed(question: str) -> str | None:
    """None when there is no terminal, or its input has ended."""
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    say_aside(question)
    typed: Future[str] = Future()
    typed.set_running_or_notify_cancel()
    # A daemon, so that Ctrl-C need not wait for a line that will never come.
    threading.Thread(target=lambda: typed.set_result(sys.stdin.readline()), daemon=True).start()
    line = await asyncio.wrap_future(typed)
    return line.strip() if line else None


def _at_the_window(_request: str) -> bool:
    """Whoever asked for a headed browser is watching it, and has been told what to do by the run's notice."""
    return True


@contextlib.contextmanager
def asked_to_stop() -> Iterator[threading.Event]:
    """The first signal lets the rows under way finish. The second ends the process, which the journal makes safe."""
    asked = threading.Event()

    def hear(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        asked.set()
        say_aside("Finishing the rows that are under way. Interrupt again to stop at once.")

    before = {number: signal.signal(number, hear) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
