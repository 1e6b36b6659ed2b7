"""A chat model and how to call it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from rubric_miner.models.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Model:
    """`spec` is `openai:NAME`, `anthropic:NAME`, `openai:NAME@URL`, `local:HUB_ID` or `files:NAME`."""

    spec: str
    _: KW_ONLY
    effort: str | None = None
    max_tokens: int | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    concurrency: int = 16
    key_env: str | None = None
    workspace: Workspace = field(default_factory=Workspace)

    @property
    def identity(self) -> tuple[object, ...]:
        """Everything about the model that can change an answer."""
        return (self.spec, self.effort, self.max_tokens, dict(self.extra_body))
