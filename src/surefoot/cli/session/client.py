"""Sends a command to a session's process. It imports little, because imports take longer than most actions do."""

from __future__ import annotations

import contextlib
import json
import os
import re
import socket
import sys
from pathlib import Path
from typing import Any

from surefoot.cli.errors import SessionError
from surefoot.cli.output import ask, say, say_json, say_to_stderr, write_pieces
from surefoot.core.errors import SurefootError, UsageError

MODEL_SETTING = re.compile(
    r"SUREFOOT_(?!HOME$).+|(AWS|AZURE|GOOGLE|OTEL)_.+|.+_(API_KEY|API_VERSION|BASE_URL|ENDPOINT|TOKEN)"
)
"""Matches the environment variables that configure models, which are sent with each request."""


class SessionFiles:
    """Locates a session's socket and log, in a folder that only its owner can enter."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = _home() / "sessions"
        self.socket = self.folder / f"{name}.sock"
        self.log = self.folder / f"{name}.log"
        self.exit_reason = self.folder / f"{name}.fate"
        """This file tells a later caller why the session has gone. `close` removes it."""

    def connect(self) -> socket.socket | None:
        connection = socket.socket(socket.AF_UNIX)
        try:
            with contextlib.chdir(self.folder):  # a socket's path may be only about 100 characters long
                connection.connect(self.socket.name)
        except (FileNotFoundError, ConnectionRefusedError):
            connection.close()
            return None
        return connection

    def why_it_ended(self) -> str | None:
        return f"the session '{self.name}' {self.exit_reason.read_text()}" if self.exit_reason.exists() else None


def _home() -> Path:
    if given := os.environ.get("SUREFOOT_HOME"):
        return Path(given).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("surefoot")


def run_command(session: str | None, as_json: bool, command: str, /, *words: str, **options: Any) -> int:
    """Sends the command, prints the reply, and returns the exit code."""
    output, code = request(session, as_json, command, *words, **options)
    say_json(output) if as_json else say(output)
    return code


def run_in_session(session: str, kind: str, source: str, as_json: bool, **given: Any) -> int:
    """Runs a goal, a recipe or a program in the session, prints the result, and returns the exit code."""
    result, code = request(session, True, "run", kind, source, shows_prints=not as_json, **given)
    if as_json:
        say_json(result)
    else:
        from surefoot.cli.progress import show_result

        show_result(result)
    return code


def request(session: str | None, as_json: bool, command: str, /, *words: str, **options: Any) -> tuple[Any, int]:
    """Returns the command's output and exit code. Disconnecting, as on Ctrl-C, stops the command."""
    name = (os.environ.get("SUREFOOT_SESSION") or "default") if session is None else session
    if not re.fullmatch(r"\w[\w.-]{0,63}", name, re.ASCII):
        raise UsageError(f"--session takes a name of letters, digits and dashes, not '{name}'")
    if not hasattr(socket, "AF_UNIX"):
        raise SessionError("sessions need Unix sockets: use WSL, the MCP server or the Python API")
    files = SessionFiles(name)
    try:
        connection = files.connect() or (_start(files) if command == "open" else None)
    except OSError as error:
        raise SessionError(f"the session '{name}' cannot be reached: {error}") from None
    if not connection:
        raise _no_session(files, command)
    settings = {key: value for key, value in os.environ.items() if MODEL_SETTING.fullmatch(key)}
    message = {"command": command, "words": words, "options": options, "json": as_json, "model_settings": settings}
    with connection, contextlib.suppress(ConnectionResetError):
        _send(connection, message)
        if reply := _read_reply(connection):
            return reply
    ended = files.why_it_ended() or f"the session '{name}' was closed"
    raise SessionError(f"{ended}; the command was not finished")


def _read_reply(connection: socket.socket) -> tuple[Any, int] | None:
    """Handles messages until the reply arrives, and returns it. Returns None if the session ends first."""
    with connection.makefile("rb") as messages, contextlib.ExitStack() as showing:
        show_count = None
        for kind, content in map(json.loads, messages):
            match kind:
                case "progress":
                    write_pieces(sys.stderr, content)
                case "print":
                    say(content)
                case "count":
                    from surefoot.cli.progress_bar import progress_bar

                    show_count = show_count or showing.enter_context(progress_bar())
                    show_count(*content)
                case "ask":
                    _send(connection, ask(content))
                case "reply":
                    return content["output"], content["code"]
                case "error":
                    raise SessionError(**content)
    return None


def _send(connection: socket.socket, message: object) -> None:
    """Sends one line of JSON. Paths are made absolute, because the session has its own working directory."""
    line = json.dumps(message, default=lambda path: str(path.absolute()))
    with contextlib.suppress(BrokenPipeError):  # the next read will show that the session has ended
        connection.sendall(line.encode() + b"\n")


def _start(files: SessionFiles) -> socket.socket | None:
    """Starts the session's process and connects. The process inherits a listening socket, so no polling is needed."""
    import fcntl
    import subprocess

    for folder in (files.folder.parent, files.folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.folder.chmod(0o700)
    with (files.folder / "starting").open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection := files.connect():
            return connection
        if ended := files.why_it_ended():
            say_to_stderr(f"surefoot: {ended}; this is a new one, without its page and context")
        files.socket.unlink(missing_ok=True)
        with contextlib.chdir(files.folder):
            listener.bind(files.socket.name)
        files.socket.chmod(0o600)
        listener.listen()
        files.exit_reason.write_text(f"has died (its log is {files.log})")
        with files.log.open("a") as log:
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", "surefoot.cli.session.server", files.name, str(listener.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        server.returncode = 0  # it is meant to outlive us, and is not waited for
        return files.connect()


def _no_session(files: SessionFiles, command: str) -> SurefootError:
    ended = files.why_it_ended()
    if command == "close":
        files.exit_reason.unlink(missing_ok=True)
    opening = "surefoot open URL" + (f" --session {files.name}" if files.name != "default" else "")
    if ended:
        return SessionError(f"{ended}: `{opening}` starts one")
    return UsageError(f"there is no session '{files.name}': `{opening}` starts one")
