"""A session's process. It runs one command at a time, each as if in the caller's folder, environment and terminal."""

from __future__ import annotations

import contextlib
import io
import json
import os
import queue
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from typing import Any

from surefoot.cli import app, hosted
from surefoot.cli.relay import Place
from surefoot.core.result import EXIT_INTERRUPTED


class _Caller:
    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self._heard: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._waiting = False
        self.gone = False
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with contextlib.suppress(OSError, ValueError), self._line.makefile("rb") as said:
            for message in said:
                self._heard.put(json.loads(message))
        self.gone = True
        self._heard.put("")
        if self._waiting:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def hear(self) -> Any:
        return self._heard.get()

    def tell(self, kind: str, content: object = None) -> None:
        with self._sending, contextlib.suppress(OSError):
            self._line.sendall(json.dumps([kind, content]).encode() + b"\n")

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """In here, the caller's hanging up is a Ctrl-C."""
        self._waiting = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            if self.gone:
                raise KeyboardInterrupt
            yield
        finally:
            signal.signal(signal.SIGINT, lambda *_: None)
            self._waiting = False


class _Stream(io.TextIOBase):
    """One of the caller's standard streams."""

    encoding = "utf-8"

    def __init__(self, caller: _Caller, name: str, is_terminal: bool) -> None:
        self._caller = caller
        self._name = name
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal

    def write(self, text: str) -> int:
        self._caller.tell(self._name, text)
        return len(text)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        self._caller.tell("stdin")
        return "" if self._caller.gone else str(self._caller.hear())


def _obey(caller: _Caller, request: dict[str, Any]) -> int:
    os.environ.clear()
    os.environ.update(request["environment"])
    os.chdir(request["folder"])
    for name in ("stdin", "stdout", "stderr"):
        setattr(sys, name, _Stream(caller, name, name in request["terminals"]))
    try:
        with caller.waiting():
            return app.main(request["arguments"])
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    finally:
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__


def serve(place: Place, listener: socket.socket) -> None:
    hosted.current = here = hosted.Hosted()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    def end(fate: str | None) -> None:
        """In this order, so that the next `open` finds the profile free and has its own files to itself."""
        here.close()
        if fate:
            place.fate.write_text(fate)
        else:
            place.fate.unlink(missing_ok=True)
        place.socket.unlink(missing_ok=True)

    try:
        while True:
            listener.settimeout(here.idle_seconds)
            try:
                line, _ = listener.accept()
            except TimeoutError:
                return end(f"ended after {here.idle_seconds:g} s with no command")
            with line:
                caller = _Caller(line)
                if not (request := caller.hear()):
                    continue
                if here.is_lost:
                    return end("has died (its browser was closed, or crashed)")
                code = _obey(caller, request)
                if over := not here.is_open:
                    end(None)
                caller.tell("exit", code)
                if over:
                    return None
    finally:
        here.close()


if __name__ == "__main__":
    serve(Place(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])))
