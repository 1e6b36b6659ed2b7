"""A note now and then on how far a long job has come. A short one says nothing."""

import logging
from time import monotonic

log = logging.getLogger(__name__)

SECONDS_BETWEEN_NOTES = 10


class Tally:
    def __init__(self, label: str, total: int | None = None) -> None:
        self._label, self._total = label, total
        self._done, self._noted = 0, monotonic()

    def advance(self) -> None:
        self._done += 1
        if (now := monotonic()) - self._noted >= SECONDS_BETWEEN_NOTES:
            self._noted = now
            end = f"of {self._total:,}" if self._total else "so far"
            log.info("%s: %s %s", self._label, f"{self._done:,}", end)
