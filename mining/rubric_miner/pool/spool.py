"""Attempts parked on disk, so that an import may be larger than memory."""

import pickle
from typing import IO

from rubric_miner.records.attempts import Attempt


class Spool:
    """Takes all its attempts first, and then gives back any of them, as a list would."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._ends = [0]

    def append(self, attempt: Attempt) -> None:
        self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(vars(attempt))))

    def __getitem__(self, number: int) -> Attempt:
        self._file.seek(self._ends[number])
        return Attempt(**pickle.loads(self._file.read(self._ends[number + 1] - self._ends[number])))
