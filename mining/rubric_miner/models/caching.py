"""Which prefixes of a prompt are worth a provider's cache, and who goes first to write them."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Container, Sequence
from contextlib import asynccontextmanager
from itertools import accumulate
from typing import Any

from rubric_miner.models.request import Request

Breakpoints = dict[int, int]
"""From the index of the part that ends a reused prefix to that prefix's hash."""

_MOST_BREAKPOINTS = 4
_SHORTEST_PREFIX = 2048  # characters; no provider caches under 512 tokens
_LIFETIME = 300.0  # seconds, in the shortest-lived cache


def plan(requests: Sequence[Request[Any]], cached: Container[int] = ()) -> list[Breakpoints]:
    """Writing costs more than plain input, so only a prefix that is sent again gets a breakpoint."""
    prefixes = [_prefixes(request) for request in requests]
    uses = Counter(prefix for found in prefixes for prefix in found.values())
    return [
        dict(
            [
                (index, prefix)
                for index, prefix in found.items()
                if uses[prefix] > 1 or request.prefix_recurs or prefix in cached
            ][-_MOST_BREAKPOINTS:]
        )
        for request, found in zip(requests, prefixes, strict=True)
    ]


def _prefixes(request: Request[Any]) -> Breakpoints:
    # A different schema misses the cache, so it is part of the prefix.
    return {
        index: hash((request.reply, request.parts[: index + 1]))
        for index, length in enumerate(accumulate(map(len, request.parts[:-1])))
        if length >= _SHORTEST_PREFIX
    }


class WarmUp:
    """Calls sent side by side all miss a cold cache, so one goes ahead of its siblings."""

    def __init__(self) -> None:
        self._written: dict[int, asyncio.Event] = {}
        self._used: dict[int, float] = {}

    def cached(self) -> Container[int]:
        oldest = time.monotonic() - _LIFETIME
        for prefix in [prefix for prefix, used in self._used.items() if used < oldest]:
            del self._used[prefix], self._written[prefix]
        return self._written

    @asynccontextmanager
    async def turn(self, breakpoints: Breakpoints) -> AsyncIterator[None]:
        mine: dict[int, asyncio.Event] = {}
        try:
            for prefix in breakpoints.values():
                if prefix not in self._written:
                    mine[prefix] = self._written[prefix] = asyncio.Event()
                elif not mine:
                    await self._written[prefix].wait()
            yield
        finally:
            for written in mine.values():
                written.set()
            self._used |= {
                prefix: time.monotonic() for prefix in breakpoints.values() if prefix in self._written
            }
