"""Runs a session's process, which answers one request at a time until it is closed or left idle."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import signal
import socket
import sys
from typing import Any

from pydantic_core import to_jsonable_python

from surefoot.cli.exits import reason_and_code
from surefoot.cli.session.client import MODEL_SETTING, SessionFiles
from surefoot.cli.session.handlers import Handlers

_LONGEST_REQUEST = 2**28


class _Caller:
    """Wraps the connection to one command's process."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self.hung_up = asyncio.create_task(self._listen(reader))

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(OSError, ValueError):
            async for line in reader:
                self._lines.put_nowait(line)

    async def receive(self) -> Any:
        return json.loads(await self._lines.get())

    def send(self, kind: str, content: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(json.dumps([kind, content]).encode() + b"\n")

    async def aclose(self) -> None:
        self._writer.close()
        with contextlib.suppress(OSError):
            await self._writer.wait_closed()
        await self.hung_up


class _Server:
    def __init__(self, files: SessionFiles) -> None:
        self._files = files
        self._caller: _Caller | None = None
        self._handlers = Handlers(self._send, self._ask)

    async def serve(self, listener: socket.socket) -> None:
        loop, handlers = asyncio.get_running_loop(), self._handlers
        serving = asyncio.current_task()
        assert serving
        loop.add_signal_handler(signal.SIGTERM, serving.cancel)
        listener.setblocking(False)
        try:
            while True:
                try:
                    connection, _ = await asyncio.wait_for(loop.sock_accept(listener), handlers.idle_seconds)
                except TimeoutError:
                    return await self._end(f"ended after {handlers.idle_seconds:g} s with no command")
                caller = _Caller(*await asyncio.open_unix_connection(sock=connection, limit=_LONGEST_REQUEST))
                async with contextlib.aclosing(caller):
                    if handlers.session.is_lost:
                        return await self._end("has died (its browser was closed, or crashed)")
                    last_message = await self._serve_caller(caller)
                    if not handlers.session.is_open:
                        await self._end(None)
                    if last_message:
                        caller.send(*last_message)
                if not handlers.session.is_open:
                    return None
        finally:
            await handlers.session.close()

    async def _serve_caller(self, caller: _Caller) -> tuple[str, object] | None:
        """Returns the last message to send, or None if the caller disconnects first, which cancels the command."""
        self._caller, answering = caller, asyncio.create_task(self._answer(caller))
        try:
            await asyncio.wait([answering, caller.hung_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._caller = None
            answering.cancel()
            await asyncio.wait([answering])
        return None if answering.cancelled() else answering.result()

    async def _answer(self, caller: _Caller) -> tuple[str, object]:
        try:
            request = await caller.receive()
            _set_model_environment(request["model_settings"])
            reply = await self._handlers.handle(request["command"], request["words"], request["options"])
            output = to_jsonable_python(reply.to_json(), fallback=str) if request["json"] else str(reply)
            return "reply", {"output": output, "code": reply.code}
        except Exception as error:
            reason, code = reason_and_code(error)
            return "error", {"reason": reason, "code": code}

    def _send(self, kind: str, content: object) -> None:
        if self._caller:
            self._caller.send(kind, content)

    async def _ask(self, question: str) -> str | None:
        """Returns the user's answer, or None if no command is connected."""
        if not (caller := self._caller):
            return None
        caller.send("ask", question)
        answer: str | None = await caller.receive()
        return answer

    async def _end(self, exit_reason: str | None) -> None:
        """Closes the browser before removing the socket, so that the next `open` finds the profile free."""
        await self._handlers.session.close()
        if exit_reason:
            self._files.exit_reason.write_text(exit_reason)
        else:
            self._files.exit_reason.unlink(missing_ok=True)
        self._files.socket.unlink(missing_ok=True)


def _set_model_environment(model_settings: dict[str, str]) -> None:
    """Copies the caller's model settings into the environment, the only place where providers look for keys."""
    for name in [each for each in os.environ if MODEL_SETTING.fullmatch(each) and each not in model_settings]:
        del os.environ[name]
    os.environ.update(model_settings)


if __name__ == "__main__":
    with contextlib.suppress(asyncio.CancelledError):
        asyncio.run(_Server(SessionFiles(sys.argv[1])).serve(socket.socket(fileno=int(sys.argv[2]))))
