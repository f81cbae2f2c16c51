"""Pauses Python's garbage collector while a large tree, such as a page's snapshot, is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turns off the cycle collector, which would scan a growing tree repeatedly for nothing. Never await inside it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
