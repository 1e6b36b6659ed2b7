"""One try at a request, and what every way of reaching a model offers the door."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from rubric_miner.models.completion import Completion
from rubric_miner.models.request import Request

CALL_ID = re.compile(r"(?P<key>[0-9a-f]{40})-(?P<number>[1-9]\d{0,5})")

Arrived = Callable[[Completion], None]


@dataclass(frozen=True)
class Call:
    request: Request[Any]
    number: int

    @property
    def id(self) -> str:
        return f"{self.request.key}-{self.number}"


def unanswered(calls: Sequence[Call]) -> list[Call]:
    """Those of one workspace's calls that have no stored reply."""
    if not calls:
        return []
    stored = calls[0].request.model.workspace.store.replies(call.request.key for call in calls)
    return [call for call in calls if call.number not in stored.get(call.request.key, {})]


@dataclass
class Sent:
    """What became of the calls that have no stored reply."""

    paused: str | None = None
    """Why some are still out, and how to go on."""
    failed: dict[str, str] = field(default_factory=dict)
    """Reasons by request key, for calls that a later run should try again."""


class Backend(Protocol):
    async def send(self, calls: Sequence[Call], arrived: Arrived) -> Sent:
        """Puts each reply in the store as it comes, then reports it to `arrived`."""
