"""One try at a request, and what every way of reaching a model offers the door."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from rubric_miner.models.request import Request

CALL_ID = re.compile(r"(?P<key>[0-9a-f]{40})-(?P<number>[1-9]\d{0,5})")


@dataclass(frozen=True)
class Call:
    request: Request[Any]
    number: int

    @property
    def id(self) -> str:
        return f"{self.request.key}-{self.number}"


@dataclass
class Sent:
    """What became of the calls that have no stored reply."""

    paused: str | None = None
    """Why some are still out, and how to go on."""
    failed: dict[str, str] = field(default_factory=dict)
    """Reasons by request key, for calls that a later run should try again."""


class Backend(Protocol):
    def send(self, calls: Sequence[Call]) -> Sent:
        """Puts each reply in the store as it arrives."""
