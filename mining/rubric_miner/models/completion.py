"""What a model sent back for one try, before anyone has checked it."""

from dataclasses import dataclass, field
from typing import Literal

Fault = Literal["bad", "overflow", "truncated"]

REFUSED = "the model refused"
CUT_OFF = "the reply was cut off at the token cap"
NO_TEXT = "the reply had no text"
TOO_LONG = "the prompt does not fit the model's context"
NOT_A_REPLY = (ValueError, LookupError, TypeError, AttributeError)
"""What reading JSON of the wrong shape raises."""


@dataclass(frozen=True)
class Usage:
    input: int = 0
    """All prompt tokens, those read from or written to a cache included."""
    output: int = 0
    """All reply tokens, reasoning included."""
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Completion:
    text: str
    """The reply, or what went wrong when there is a fault."""
    fault: Fault | None = None
    """`bad` uses up a try. The others mean that the prompt did not fit: it was refused, or silently cut."""
    usage: Usage = field(default_factory=Usage)
    cost: float | None = None
    odds: dict[str, float] = field(default_factory=dict, hash=False)
    """The token probability of each digit that could have been the reply's first value, where known."""
