"""Runs a program in Monty, a Python interpreter in a separate process with no files, network or environment.

The program pauses at each call of a Surefoot function, and this process (the host) supplies the result. The
code that runs is a translation of the source, which calls helpers in a module named the prelude. An image is a dump of
a session's state. A session starts from the last sandbox's image, or else from one with only the prelude loaded.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

from surefoot.programs.sandbox_workers import workers

if TYPE_CHECKING:
    from pydantic_monty import ExternalResult, Frame, FunctionSnapshot, MontySession, ResourceLimits

T = TypeVar("T")

_SECONDS_BETWEEN_CALLS = 5.0
_MEMORY_BYTES = 200_000_000
_MOST_CALLS = 5_000_000
_SETUP = """
import _prelude
from _prelude import all, any, callable, enumerate, filter, map, max, min, reversed, secret, sorted, zip

def rows(*args, **kwargs):
    return _prelude.as_rows(_rows(*args, **kwargs))

_unhidden_rows, _unhidden_secret = rows, secret
"""
_images_of_the_prelude: dict[int, bytes] = {}
_MOST_EXITS = 20
_NO_WAY_OUT = "a program has no files, network, processes or environment"

LEAVE = "_leave_block"
"""A program calls this function when it leaves a `change` block."""
MODULES = ("re", "json", "math", "datetime", "decimal", "collections", "itertools", "functools", "statistics", "csv")
"""Error messages suggest these modules, which are the most useful of those that a program can import."""
UNHIDDEN = "_unhidden_"
"""A name with this prefix refers to the host's function, even if the program has a variable of the same name."""
COLUMNS_READ = "_columns_read"
"""A call that takes a row uses this keyword to list the columns that the program has read."""


class Fault(Exception):
    """A call has failed. The program sees a `RuntimeError`, which it may catch."""


class Exit(Exception):
    """Ends the program, whatever it catches."""


@dataclass(frozen=True)
class Runnable:
    """Holds a translated program, and maps its lines and columns back to the source as it was written."""

    code: str
    lines: dict[tuple[int, int], int] = field(default_factory=dict)
    calls: dict[tuple[str, int, int], tuple[int, int]] = field(default_factory=dict)
    """The key is the function's name, and the line and column of the call in the translated code."""

    def place_of(self, function: str, offset: int) -> tuple[int, int]:
        """Returns the source line and column of the call at this byte offset, or (0, 0) if it is not in this program."""
        before = self.code.encode()[:offset]
        return self.calls.get((function, before.count(b"\n") + 1, len(before.rpartition(b"\n")[2])), (0, 0))

    def line_of(self, frames: list[Frame]) -> int:
        """Returns the line of a traceback's innermost frame that is in this program."""
        if not (own := [each for each in frames if each.filename == frames[0].filename]):
            return 0
        column = len((own[-1].source_line or "")[: own[-1].column - 1].encode())
        return self.lines[max((each for each in self.lines if each <= (own[-1].line, column)), default=(1, 0))]


@dataclass(frozen=True)
class Request:
    """Describes one call that a program makes to the host."""

    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    line: int
    """It is 0 if an earlier program defined the function that makes the call."""
    column: int
    site: tuple[str, int]
    """It identifies the call site, and so is the same in each round of a loop."""


@dataclass(frozen=True)
class Uncaught:
    """Describes the exception that ended a program."""

    message: str
    line: int = 0


@dataclass
class Variables:
    """Carries variables from one program to the next. Another release of Monty cannot load it, so it is never stored."""

    names: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)
    image: bytes | None = None


class Sandbox:
    """Runs programs one after another in one Monty session.

    Monty's sync API is used from a single thread, because its async API can crash Python at exit.
    """

    def __init__(self, image: bytes | None = None) -> None:
        self._image = image
        self._thread = ThreadPoolExecutor(1, "sandbox")
        self._resources = contextlib.ExitStack()
        self._session: MontySession | None = None

    async def close(self) -> bytes | None:
        """Returns a dump of the session, from which another sandbox can continue."""
        from pydantic_monty import MontyError

        image = self._image
        if self._session:
            with contextlib.suppress(MontyError):
                image = await self._in_thread(self._session.dump)
        self._discard()
        self._thread.shutdown(wait=False)
        return image

    async def run(
        self,
        program: Runnable,
        inputs: dict[str, Any],
        functions: Collection[str],
        serve: Callable[[Request], Awaitable[Any]],
        on_print: Callable[[str], None],
    ) -> Uncaught | None:
        """Runs the program to its end, or until `serve` raises `Exit`, and returns any uncaught exception.

        `functions` names the host's functions that the program may use as values.
        """
        import pydantic_monty as monty

        session = self._session = self._session or await self._in_thread(self._start)
        # A program may catch the SystemExit that ends it, so each call that it makes afterwards gets another.
        exits_sent, is_reusable = 0, False
        try:
            start = partial(
                session.feed_start, program.code, inputs=inputs, print_callback=lambda _, text: on_print(text)
            )
            paused = await self._in_thread(start)
            while not isinstance(paused, monty.MontyComplete):
                if isinstance(paused, monty.NameLookupSnapshot):
                    name = paused.variable_name.removeprefix(UNHIDDEN)
                    known = {"value": _placeholder(name)} if name in functions else {}
                    paused = await self._in_thread(partial(paused.resume, **known))
                elif isinstance(paused, monty.FutureSnapshot) or exits_sent > _MOST_EXITS:
                    return Uncaught("the program would not end")
                else:
                    answer = _EXIT if exits_sent else await _answer(paused, program, serve)
                    exits_sent += 1 if answer is _EXIT else 0
                    paused = await self._in_thread(partial(paused.resume, answer))
            is_reusable = True
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            cause = error.exception()
            is_reusable = not isinstance(cause, TimeoutError | MemoryError)
            is_a_clean_exit = isinstance(cause, SystemExit) and not cause.code
            if not (exits_sent or is_a_clean_exit):
                return Uncaught(_error_message(cause, error.display("type-msg")), program.line_of(error.traceback()))
        except monty.MontyError as error:
            return Uncaught(f"the sandbox failed: {error}")
        finally:
            if not is_reusable:
                self._discard()
        return None

    @property
    def has_lost_its_variables(self) -> bool:
        return not (self._session or self._image)

    def _start(self) -> MontySession:
        from pydantic_monty import MemoryFile, OSAccess

        bounds: ResourceLimits = {
            "max_turn_duration_secs": _SECONDS_BETWEEN_CALLS,
            "max_memory": _MEMORY_BYTES,
            "max_suspensions": _MOST_CALLS,
        }
        zone = {"offset_seconds": time.localtime().tm_gmtoff}
        session = self._resources.enter_context(workers().checkout(limits=bounds, os_policy={"timezone": zone}))  # type: ignore[arg-type]
        if image := self._image or _images_of_the_prelude.get(zone["offset_seconds"]):
            session.load_session(image)
        else:
            prelude = MemoryFile("/_prelude.py", files(__package__).joinpath("prelude.py.txt").read_text("utf-8"))
            session.feed_run(_SETUP, os=OSAccess([prelude]))
            _images_of_the_prelude[zone["offset_seconds"]] = session.dump()
        return session

    def _discard(self) -> None:
        """Drops the session and its variables, so that the next program starts from the prelude alone."""
        self._session = self._image = None
        self._thread.submit(self._resources.close)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))


def offered(members: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
    """Returns those of the (module, name) pairs that a program can import."""
    from pydantic_monty import Monty, MontyError

    found = set()
    with Monty(min_processes=0, max_processes=1) as pool:
        for module, name in members:
            with contextlib.suppress(MontyError), pool.checkout() as session:
                session.feed_run(f"from {module} import {name}")
                found.add((module, name))
    return found


_EXIT: ExternalResult = {"exc_type": "SystemExit"}


async def _answer(
    call: FunctionSnapshot, program: Runnable, serve: Callable[[Request], Awaitable[Any]]
) -> ExternalResult:
    name, place = str(call.function_name), call.position
    if name == "system.sleep":
        await asyncio.sleep(call.args[0])
        return {"return_value": None}
    if call.is_os_function and name == "import":
        message = f"there is no module {call.args[0]!r}: {_NO_WAY_OUT}; use plain Python, or {', '.join(MODULES)}"
        return {"exc_type": "ModuleNotFoundError", "message": message}
    if call.is_os_function:
        return {"exc_type": "PermissionError", "message": f"{name} is refused: {_NO_WAY_OUT}"}
    line, column = program.place_of(name, place.start)
    request = Request(name, call.args, call.kwargs, line, column, (place.filename, place.start))
    try:
        return {"return_value": await serve(request)}
    except Fault as fault:
        return {"exc_type": "RuntimeError", "message": str(fault)}
    except Exit:
        return _EXIT


def _placeholder(name: str) -> Callable[[], None]:
    """Returns a placeholder for a host function. Monty keeps only its name, and calls the host with that."""

    def handle() -> None: ...

    handle.__name__ = name
    return handle


def _error_message(cause: BaseException, message: str) -> str:
    if isinstance(cause, TimeoutError) and "time limit" in message:
        return f"it computed for {_SECONDS_BETWEEN_CALLS:g} s without a step: is a loop endless?"
    if isinstance(cause, MemoryError):
        return f"it wanted more than the {_MEMORY_BYTES // 10**6} MB of memory that a program may use"
    hint = "; the sandbox lacks it, so write it in plain Python" if type(cause) is ImportError else ""
    return message.removeprefix("RuntimeError: ") + hint
