"""How long a caller can wait for another process's lock on the store."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

lock_patience = ContextVar("lock_patience", default=math.inf)
"""The most seconds that the caller can wait for another process's lock."""


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    before = lock_patience.set(max(1.0, seconds))
    try:
        yield
    finally:
        lock_patience.reset(before)
