"""The choices that shape a mining run. A library's manifest records them."""

from dataclasses import dataclass, field
from pathlib import Path

from rubric_miner.embedding import DEDUP_MODEL
from rubric_miner.judge import DEFAULT_CHUNK
from rubric_miner.pool import DEFAULT_HOLDOUTS
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import read_text

CATEGORIES = {
    "partial fix": "only some of the required behaviour, code paths or places are changed",
    "symptom patching": "the visible error is hidden or special-cased while its cause remains",
    "wrong location": "the change is in a layer or function that does not own the behaviour",
    "regression of existing contract": "behaviour that callers rely on is changed or lost",
    "missed edge cases": "the new logic is wrong for some inputs or states that reach it",
    "scope creep": "the patch changes things that the task did not ask for",
    "verification theatre": (
        "the agent's own tests or checks cannot show that the fix works; only about its testing"
    ),
    "reproducer ignored": "the agent did not turn the task's example into a test; only about its testing",
}

FLOOR = 0.20


@dataclass(frozen=True, kw_only=True)
class Settings:
    limit: int | None = None
    """Mine at most this many failures, spread over tasks and repositories."""
    closest: bool = False
    """Prefer the failures that came closest to a passing patch."""
    holdouts: tuple[str, ...] = tuple(DEFAULT_HOLDOUTS)
    probe_count: int = 60
    seed: int = 0
    categories: dict[str, str] = field(default_factory=CATEGORIES.copy)
    floor: float = FLOOR
    chunk: int = DEFAULT_CHUNK
    lint: bool = True
    broaden: bool = True
    """Broaden narrow lessons, and check every lesson against its source failures."""
    merge: bool = True
    rounds: int = 2
    """Of broadening, and of merging."""
    threshold: float = 0.90
    dedup_model: str = DEDUP_MODEL
    embedder: str | None = None
    """The retrieval model, when not the default."""

    def __post_init__(self) -> None:
        if not (0 <= self.floor <= 1 and 0 < self.threshold <= 1):
            raise InputError(
                f"The floor ({self.floor}) must be from 0 to 1, and the threshold ({self.threshold}) above 0 "
                "and at most 1."
            )
        for name in ("limit", "chunk", "rounds"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise InputError(f"The {name} must be at least 1, not {getattr(self, name)}.")
        if not self.categories:
            raise InputError("Give at least one category, as a line of the form `name: meaning`.")


def read_categories(path: Path) -> dict[str, str]:
    """Reads lines of the form `name: meaning`."""
    categories = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        name, _, meaning = (" ".join(part.split()) for part in line.partition(":"))
        if name and meaning and name.lower() not in categories:
            categories[name.lower()] = meaning
        elif line.strip():
            raise InputError(f"{path}, line {number}: write each category once, as `name: meaning`.")
    return categories
