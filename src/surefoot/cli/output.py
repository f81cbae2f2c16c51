"""Reads and prints for the commands. Results go to standard output, and everything else goes to standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from surefoot.core.errors import UsageError
from surefoot.core.figures import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

Pieces = Sequence[tuple[str, str]]
"""Describes a line as pairs of text and Rich style."""

_UNWRAPPED = 100_000


def say(text: str) -> None:
    print(printable(text), flush=True)


def say_to_stderr(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def ask(question: str) -> str | None:
    """Returns the line that the user types, or None if there is no terminal or its input has ended."""
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    say_to_stderr(question)
    line = sys.stdin.readline()
    return line.strip() if line else None


def read_text(file: str) -> str:
    """Returns the text of a file that is named on the command line, or of standard input for `-`."""
    try:
        return sys.stdin.read() if file == "-" else Path(file).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{file} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8')}") from None


def write_pieces(stream: TextIO, pieces: Pieces) -> None:
    if not stream.isatty():
        print(printable("".join(text for text, _ in pieces)), file=stream, flush=True)
        return
    from rich.text import Text

    draw(stream, Text.assemble(*((printable(text), style) for text, style in pieces)), soft_wrap=True)


def draw(stream: TextIO, drawing: RenderableType, soft_wrap: bool = False) -> None:
    from rich.console import Console

    styled = stream.isatty() and not os.environ.get("NO_COLOR")
    width = None if stream.isatty() else _UNWRAPPED
    Console(file=stream, width=width, color_system="auto" if styled else None, soft_wrap=soft_wrap).print(drawing)
