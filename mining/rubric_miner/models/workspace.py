"""What the models of one run share."""

import os
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar, cast

from rubric_miner.models.store import Store
from rubric_miner.records.errors import InputError

T = TypeVar("T")


@dataclass(eq=False)
class Workspace:
    folder: Path = Path(".rubric-miner")
    offline: bool = False
    """Use stored answers only."""
    tries: int = 3
    """How many bad replies a request may get, counted across runs."""
    prompts: Path | None = None
    """A folder of prompt files that replace the built-in ones of the same name."""
    max_cost: float = 25.0
    """Dollars that calls through this object may spend. Stored answers are free."""
    batch: bool = False
    """Use hosted providers' batch APIs, at half price."""
    dry_run: bool = False
    """Raise DryRun with an estimate in place of the first call."""
    progress: bool = False
    """Show tokens and cost on stderr."""

    def __post_init__(self) -> None:
        if self.tries < 1:
            raise InputError(f"--tries must be at least 1, not {self.tries}.")
        if not self.max_cost >= 0:
            raise InputError(f"--max-cost must be 0 or more dollars, not {self.max_cost}.")
        self.folder = Path(self.folder)
        self._lock = threading.RLock()
        self._shared: dict[Hashable, object] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy takes the settings, and opens its own store and connections."""
        return type(self), tuple(getattr(self, setting.name) for setting in fields(self))

    @property
    def store(self) -> Store:
        return self.shared("store", lambda: Store(self.folder / "answers.sqlite"))

    def shared(self, name: Hashable, make: Callable[[], T]) -> T:
        """The run's one object of that name, made on first use. A forked process makes its own."""
        name = (os.getpid(), name)
        with self._lock:
            if name not in self._shared:
                self._shared[name] = make()
            return cast(T, self._shared[name])
