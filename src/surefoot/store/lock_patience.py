"""Lets a caller shorten the time, in seconds, for which the store waits for another process's SQLite lock."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

lock_patience = ContextVar("lock_patience", default=math.inf)


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    before = lock_patience.set(max(1.0, seconds))
    try:
        yield
    finally:
        lock_patience.reset(before)
