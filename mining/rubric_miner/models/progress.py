"""Calls, tokens and cost so far: a bar on a terminal or else a note now and then, and a line at the end."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rubric_miner.models.call import Arrived
from rubric_miner.models.completion import Completion
from rubric_miner.records.progress import Tally

log = logging.getLogger(__name__)

_terminal = threading.Lock()


class Progress:
    def __init__(self, label: str, shown: bool) -> None:
        self._label, self._shown = label, shown
        self._calls = self._input = self._cached = self._output = 0
        self._cost = 0.0

    def __str__(self) -> str:
        cached = f" ({self._cached:,} cached)" if self._cached else ""
        return f"{self._input:,} tokens in{cached}, {self._output:,} out, ${self._cost:.2f}"

    @contextmanager
    def round(self, calls: int) -> Iterator[Arrived]:
        if not (self._shown and calls):
            yield self._count
            return
        with ExitStack() as stack:
            if sys.stderr.isatty() and _terminal.acquire(blocking=False):
                stack.callback(_terminal.release)
                advance = self._bar(calls, stack)
            else:
                advance = Tally(self._label, calls).advance

            def arrived(reply: Completion) -> None:
                self._count(reply)
                advance()

            yield arrived

    def report(self) -> None:
        if self._shown and self._calls:
            log.info("%s: %d call(s), %s", self._label, self._calls, self)

    def _bar(self, calls: int, stack: ExitStack) -> Callable[[], None]:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(20),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[tally]!s}"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        task = stack.enter_context(bar).add_task(self._label, total=calls, tally=self)
        return lambda: bar.advance(task)

    def _count(self, reply: Completion) -> None:
        self._calls += 1
        self._input += reply.usage.input
        self._cached += reply.usage.cache_read
        self._output += reply.usage.output
        self._cost += reply.cost or 0.0
