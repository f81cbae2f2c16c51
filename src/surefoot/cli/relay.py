"""The caller's end of a session command.

Starting Python's libraries takes longer than most actions, so the arguments are not even parsed here. They go to the
session's process with the folder and the environment, and its output and exit code come back, a line of JSON each.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

COMMANDS = ("open", "observe", "find", "act", "extract", "think", "chain", "loop", "screenshot", "context", "close")

_EXIT_BAD_USAGE, _EXIT_ERROR, _EXIT_INTERRUPTED = 2, 5, 130


class Place:
    """A session's files, in a folder that only its owner can enter."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = _home() / "sessions"
        self.socket = self.folder / f"{name}.sock"
        self.log = self.folder / f"{name}.log"
        self.fate = self.folder / f"{name}.fate"
        """What to tell a caller who finds the session gone. `close` removes it."""

    def connect(self) -> socket.socket | None:
        line = socket.socket(socket.AF_UNIX)
        try:
            with contextlib.chdir(self.folder):  # a socket's path may be only about 100 characters long
                line.connect(self.socket.name)
        except (FileNotFoundError, ConnectionRefusedError):
            line.close()
            return None
        return line

    def what_happened(self) -> str | None:
        return f"the session '{self.name}' {self.fate.read_text()}" if self.fate.exists() else None


def _home() -> Path:
    if given := os.environ.get("SUREFOOT_HOME"):
        return Path(given).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("surefoot")


def is_for_a_session(arguments: Sequence[str]) -> bool:
    if not arguments or {"--help", "-h"} & set(arguments):
        return False
    return arguments[0] in COMMANDS or (arguments[0] in ("run", "replay") and _named(arguments) is not None)


def _named(arguments: Sequence[str]) -> str | None:
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument == "--session" or argument.startswith("--session="):
            return argument.partition("=")[2] if "=" in argument else following
    return None


def relay(arguments: Sequence[str]) -> int:
    name = _named(arguments)
    name = (os.environ.get("SUREFOOT_SESSION") or "default") if name is None else name
    if not re.fullmatch(r"\w[\w.-]{0,63}", name, re.ASCII):
        return _fail(arguments, f"--session takes a name of letters, digits and dashes, not '{name}'", _EXIT_BAD_USAGE)
    if not hasattr(socket, "AF_UNIX"):
        return _fail(arguments, "sessions need Unix sockets: use WSL, the MCP server or the Python API", _EXIT_ERROR)
    place = Place(name)
    try:
        line = place.connect() or (_start(place) if arguments[0] == "open" else None)
        if not line:
            return _no_session(place, arguments)
        with line:
            code = _converse(line, arguments)
    except KeyboardInterrupt:  # hanging up stops the command
        return _fail(arguments, "interrupted", _EXIT_INTERRUPTED)
    except BrokenPipeError:  # whoever reads our output has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _EXIT_ERROR
    except OSError as error:
        return _fail(arguments, f"the session '{name}' cannot be reached: {error}", _EXIT_ERROR)
    if code is None:
        ended = place.what_happened() or f"the session '{name}' was closed"
        return _fail(arguments, f"{ended}; the command was not finished", _EXIT_ERROR)
    return code


def _converse(line: socket.socket, arguments: Sequence[str]) -> int | None:
    streams = {"stdin": sys.stdin, "stdout": sys.stdout, "stderr": sys.stderr}
    terminals = [name for name, stream in streams.items() if stream and stream.isatty()]
    request = {"arguments": arguments, "folder": str(Path.cwd()), "environment": dict(os.environ)}
    line.sendall(json.dumps(request | {"terminals": terminals}).encode() + b"\n")
    with contextlib.suppress(ConnectionResetError), line.makefile("rb") as replies:
        for kind, content in map(json.loads, replies):
            if kind == "exit":
                return int(content)
            if kind == "stdin":
                line.sendall(json.dumps(sys.stdin.readline() if sys.stdin else "").encode() + b"\n")
            else:
                print(content, end="", file=streams[kind], flush=True)
    return None


def _start(place: Place) -> socket.socket | None:
    """The socket is made here and handed over, so there is nothing to poll for."""
    import fcntl
    import subprocess

    for folder in (place.folder.parent, place.folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    place.folder.chmod(0o700)
    with (place.folder / "starting").open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if line := place.connect():
            return line
        if ended := place.what_happened():
            print(f"surefoot: {ended}; this is a new one, without its page and context", file=sys.stderr)
        place.socket.unlink(missing_ok=True)
        with contextlib.chdir(place.folder):
            listener.bind(place.socket.name)
        place.socket.chmod(0o600)
        listener.listen()
        place.fate.write_text(f"has died (its log is {place.log})")
        with place.log.open("a") as log:
            host = subprocess.Popen(
                [sys.executable, "-P", "-m", "surefoot.cli.host", place.name, str(listener.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        host.returncode = 0  # it is meant to outlive us, and is not waited for
        return place.connect()


def _no_session(place: Place, arguments: Sequence[str]) -> int:
    ended = place.what_happened()
    if arguments[0] == "close":
        place.fate.unlink(missing_ok=True)
    opening = "surefoot open URL" + (f" --session {place.name}" if place.name != "default" else "")
    reason = ended or f"there is no session '{place.name}'"
    return _fail(arguments, f"{reason}: `{opening}` starts one", _EXIT_ERROR if ended else _EXIT_BAD_USAGE)


def _fail(arguments: Sequence[str], reason: str, code: int) -> int:
    from surefoot.cli.output import say_error

    say_error(reason, "--json" in arguments)
    return code
