"""Attempts parked on disk, so that a pool may be larger than memory."""

import pickle
from dataclasses import fields
from typing import IO, Any

from rubric_miner.records.attempts import Attempt

_FIELDS = [field.name for field in fields(Attempt)]


def row_of(attempt: Attempt) -> dict[str, Any]:
    return {name: getattr(attempt, name) for name in _FIELDS}


class Spool:
    """Takes all its attempts first, and then gives back any of them as a row."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._ends = [0]

    def append(self, attempt: Attempt) -> None:
        self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(row_of(attempt))))

    def __getitem__(self, number: int) -> dict[str, Any]:
        self._file.seek(self._ends[number])
        row: dict[str, Any] = pickle.loads(self._file.read(self._ends[number + 1] - self._ends[number]))
        return row
