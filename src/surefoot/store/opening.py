"""Opens the store, in the background if need be, so that a run does not wait for SQLAlchemy to be imported."""

from __future__ import annotations

import atexit
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TYPE_CHECKING

from surefoot.core.errors import StoreError

if TYPE_CHECKING:
    from surefoot.core.settings import Settings
    from surefoot.store.store import Store

_opened: dict[str, Store] = {}
_opening = threading.Lock()


def open_store(where: Settings | None = None) -> Store:
    """Returns the configured store, which is opened once per process. Its methods block, and are thread-safe."""
    from surefoot.core.settings import settings
    from surefoot.store.store import Store

    where = where or settings()
    try:
        url = where.store or f"sqlite:///{where.folder() / 'store.db'}"
    except OSError as error:
        raise StoreError(f"the store cannot be kept in {where.home}: {error.strerror}") from None
    with _opening:
        if url not in _opened:
            _opened[url] = Store(url)
            atexit.register(_opened[url].close)
        return _opened[url]


def open_in_background() -> Future[Store]:
    """Starts opening the store in a thread, so that it is ready by the time the browser has started."""
    from surefoot.core.settings import settings

    thread = ThreadPoolExecutor(1)
    opening = thread.submit(copy_context().run, open_store, settings())
    thread.shutdown(wait=False)
    return opening
