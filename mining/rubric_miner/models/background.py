"""The one event loop on which all calls run, whatever thread or loop asked for them."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

_loops: dict[int, asyncio.AbstractEventLoop] = {}
_lock = threading.Lock()


def run(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, loop())
    try:
        return future.result()
    finally:
        future.cancel()  # on Ctrl-C


def loop() -> asyncio.AbstractEventLoop:
    with _lock:
        # By process, since a fork leaves the thread behind.
        if os.getpid() not in _loops:
            _loops[os.getpid()] = new = asyncio.new_event_loop()
            threading.Thread(target=new.run_forever, name="rubric-miner calls", daemon=True).start()
        return _loops[os.getpid()]


async def finish_all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Raises the first error only once the rest has ended, since that may already be paid for."""
    results = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
