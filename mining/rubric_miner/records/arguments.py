"""Arguments that take one thing or several."""

from collections.abc import Iterable
from typing import Any


def listed(given: object) -> list[Any]:
    """One name is not a list of its letters."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
