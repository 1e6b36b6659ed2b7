"""What a version records about itself."""

from typing import Any, Self

from rubric_miner.records.attempts import Attempt
from rubric_miner.records.funnel import Funnel
from rubric_miner.records.lessons import Record

FORMAT = 1


class ProbeRef(Record):
    """A probe that the lessons were measured on. Its text is never stored."""

    id: str
    instance_id: str
    repo: str
    resolved: bool | None
    task_hash: str
    content_hash: str

    @classmethod
    def of(cls, probe: Attempt) -> Self:
        return cls(**{name: getattr(probe, name) for name in cls.model_fields})


class Embedder(Record):
    """How the probes became vectors, and so how a query must."""

    model: str
    """A sentence-transformers name, or a folder relative to the version's own."""
    case_tokens: int = 56
    """How much is read of a task, and again of its patch."""


class Manifest(Record):
    format: int
    version: str
    parent: str | None
    reason: str
    note: str
    model_written: tuple[str, ...]
    """Which of "lessons" and "probe results" models wrote."""
    lessons: int
    probes: int
    settings: dict[str, Any]
    models: dict[str, Any]
    prompts: dict[str, str]
    embedder: Embedder
    dedup_model: str
    funnel: Funnel | None
    ancestors: dict[str, str]
    """The checksum of every version that this one descends from, oldest first."""
    source_tasks: tuple[str, ...]
    probe_tasks: tuple[str, ...]
    files: dict[str, str]
    """The SHA-256 of each file beside the manifest."""
    checksum: str = ""
    """Of all the other fields, and so of the whole version."""

    @property
    def categories(self) -> dict[str, str]:
        """The categories, with their meanings, that a curator who grows this library chooses from."""
        return dict(self.settings.get("categories", {}))
