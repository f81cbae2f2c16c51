"""The process in which programs run. It has no files, network, processes or environment, and can only call back."""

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
_CALLS_AFTER_THE_END = 20
_NO_WAY_OUT = "a program has no files, network, processes or environment"

LEAVE = "_leave_block"
"""The call that a program makes as it leaves a `change` block."""
MODULES = ("re", "json", "math", "datetime", "decimal", "collections", "itertools", "functools", "statistics", "csv")
"""The most useful of those that a program can import."""
UNHIDDEN = "_unhidden_"
"""Put before the name of one of the host's functions, it gives that function whatever the program has assigned."""
COLUMNS_READ = "_columns_read"
"""The keyword under which a call with a row lists the columns that programs have read."""


class Fault(Exception):
    """Raised in the program as a `RuntimeError`, which it may catch."""


class Exit(Exception):
    """Ends the program, whatever it catches."""


@dataclass(frozen=True)
class Runnable:
    """A program as the sandbox is given it, with the way back from its lines and columns to those that were written."""

    code: str
    lines: dict[tuple[int, int], int] = field(default_factory=dict)
    calls: dict[tuple[str, int, int], tuple[int, int]] = field(default_factory=dict)
    """By the function's name and the call's place."""

    def place_of(self, function: str, offset: int) -> tuple[int, int]:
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
    """A call that a program makes of its host."""

    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    line: int
    """0 if it is not in the program that is running."""
    column: int
    site: tuple[str, int]
    """The same each time that one place in the source makes a call."""


@dataclass(frozen=True)
class Raised:
    """The exception that ended a program."""

    message: str
    line: int = 0


@dataclass
class Variables:
    """What programs leave for later ones. It means nothing to another release of the sandbox, so it is never stored."""

    names: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)
    image: bytes | None = None


class Sandbox:
    """The library is used from one thread of ours: its async API can crash the interpreter as that exits."""

    def __init__(self, image: bytes | None = None) -> None:
        self._image = image
        self._thread = ThreadPoolExecutor(1, "sandbox")
        self._open = contextlib.ExitStack()
        self._session: MontySession | None = None

    async def close(self) -> bytes | None:
        """Gives the image from which another sandbox can carry on."""
        from pydantic_monty import MontyError

        image = self._image
        if self._session:
            with contextlib.suppress(MontyError):
                image = await self._do(self._session.dump)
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
    ) -> Raised | None:
        """Runs to the end, or until `serve` raises `Exit`. `functions` are the names that may be passed around."""
        import pydantic_monty as monty

        session = self._session = self._session or await self._do(self._start)
        calls_after_the_end, is_sound = 0, False
        try:
            start = partial(
                session.feed_start, program.code, inputs=inputs, print_callback=lambda _, text: on_print(text)
            )
            paused = await self._do(start)
            while not isinstance(paused, monty.MontyComplete):
                if isinstance(paused, monty.NameLookupSnapshot):
                    name = paused.variable_name.removeprefix(UNHIDDEN)
                    known = {"value": _handle(name)} if name in functions else {}
                    paused = await self._do(partial(paused.resume, **known))
                elif isinstance(paused, monty.FutureSnapshot) or calls_after_the_end > _CALLS_AFTER_THE_END:
                    return Raised("the program would not end")
                else:
                    answer = _EXIT if calls_after_the_end else await _answer(paused, program, serve)
                    calls_after_the_end += answer is _EXIT
                    paused = await self._do(partial(paused.resume, answer))
            is_sound = True
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            cause = error.exception()
            is_sound = not isinstance(cause, TimeoutError | MemoryError)
            if not calls_after_the_end and not (isinstance(cause, SystemExit) and not cause.code):
                return Raised(_explained(cause, error.display("type-msg")), program.line_of(error.traceback()))
        except monty.MontyError as error:
            return Raised(f"the sandbox broke: {error}")
        finally:
            if not is_sound:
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
        session = self._open.enter_context(workers().checkout(limits=bounds, os_policy={"timezone": zone}))  # type: ignore[arg-type]
        if image := self._image or _images_of_the_prelude.get(zone["offset_seconds"]):
            session.load_session(image)
        else:
            prelude = MemoryFile("/_prelude.py", files(__package__).joinpath("prelude.py.txt").read_text("utf-8"))
            session.feed_run(_SETUP, os=OSAccess([prelude]))
            _images_of_the_prelude[zone["offset_seconds"]] = session.dump()
        return session

    def _discard(self) -> None:
        self._session = self._image = None
        self._thread.submit(self._open.close)

    async def _do(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))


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


def _handle(name: str) -> Callable[[], None]:
    """The sandbox keeps only a function's name, and calls back with that."""

    def handle() -> None: ...

    handle.__name__ = name
    return handle


def _explained(cause: BaseException, said: str) -> str:
    if isinstance(cause, TimeoutError) and "time limit" in said:
        return f"it computed for {_SECONDS_BETWEEN_CALLS:g} s without a step: is a loop endless?"
    if isinstance(cause, MemoryError):
        return f"it wanted more than the {_MEMORY_BYTES // 10**6} MB of memory that a program may use"
    hint = "; the sandbox lacks it, so write it in plain Python" if type(cause) is ImportError else ""
    return said.removeprefix("RuntimeError: ") + hint
