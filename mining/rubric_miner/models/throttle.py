"""A concurrency limit that halves when the server says it is busy, and creeps back."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Throttle:
    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self._most = most
        self._taken = 0
        self._shrinks = 0
        self._arrivals = itertools.count()
        self._queue: list[tuple[int, int, asyncio.Future[None]]] = []

    @asynccontextmanager
    async def slot(self, ticket: int) -> AsyncIterator[int]:
        """Lowest ticket first, which keeps calls that share a prefix close. Yields a mark for `shrink`."""
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (ticket, next(self._arrivals), turn))
        self._admit()
        try:
            await turn
            yield self._shrinks
        finally:
            if not turn.cancelled():
                self._taken -= 1
                # A moment later, so that a retry is back in the queue first.
                asyncio.get_running_loop().call_soon(self._admit)

    def shrink(self, mark: int) -> None:
        """Calls that were already in flight at the last shrink say nothing new."""
        if mark == self._shrinks:
            self._shrinks += 1
            self.limit = max(1.0, self.limit / 2)

    def grow(self) -> None:
        self.limit = min(self._most, self.limit + max(0.1, 1 / self.limit))

    def _admit(self) -> None:
        while self._queue and self._taken < int(self.limit):
            *_, turn = heapq.heappop(self._queue)
            if not turn.cancelled():
                self._taken += 1
                turn.set_result(None)
