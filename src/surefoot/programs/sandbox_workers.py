"""Keeps the sandbox's processes warm. Starting one and loading the prelude takes as long as a step does."""

from __future__ import annotations

import atexit
import contextlib
import threading
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_monty import Monty

_MOST_WORKERS = 1000
_opening = threading.Lock()


def workers() -> Monty:
    """Returns this process's pool. Each session that is checked out of it starts empty."""
    with _opening:
        return _pool()


@cache
def _pool() -> Monty:
    from pydantic_monty import Monty

    closing = contextlib.ExitStack()
    atexit.register(closing.close)
    return closing.enter_context(Monty(min_processes=0, max_processes=_MOST_WORKERS))
