"""One row of a pool."""

from dataclasses import dataclass
from functools import cached_property

from rubric_miner.records.digests import digest, task_hash


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """An agent's patch for a task, under SWE-bench's field names. `id` is unique within a pool."""

    id: str
    instance_id: str
    problem_statement: str
    model_patch: str
    resolved: bool | None = None
    repo: str = ""
    model_name_or_path: str = ""
    gold_patch: str = ""
    test_output: str = ""

    @cached_property
    def task_hash(self) -> str:
        return task_hash(self.problem_statement)

    @cached_property
    def content_hash(self) -> str:
        """Identifies this task and patch without holding their text."""
        return digest(self.problem_statement, self.model_patch)[:16]
