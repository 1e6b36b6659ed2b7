"""A row as it was read, where it came from, and the limits on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from rubric_miner.records.errors import InputError

MB = 1_000_000
TASK_LIMIT = 1 * MB
PATCH_LIMIT = 20 * MB
ROW_LIMIT = 100 * MB
DOCUMENT_LIMIT = 500 * MB
DEPTH_LIMIT = 64

TOO_DEEP = f"is nested more than {DEPTH_LIMIT} levels deep. Drop the nested fields"


class BadRow(InputError):
    """One row is wrong, and the rows after it can still be read."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}.")
        self.place = place


class UnknownRow(BadRow):
    """A row of no known shape. In a run folder, a file of these is just another file."""


@dataclass(frozen=True, slots=True)
class Row:
    value: Any
    place: str
    path: Path | None = None


# Readers yield a bad row rather than raise it, since a generator that has raised cannot go on.
Rows = Iterator[Row | BadRow]


def too_large(limit: int) -> str:
    return f"is larger than the limit of {limit // MB} MB. Shorten or remove it"


def lines_of(file: TextIO, name: str, limit: int) -> Iterator[str]:
    """Stops at an overlong line without reading to its end, which may never come."""
    for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), 1):
        if len(line) > limit:
            raise InputError(
                f"{name}, line {number} is longer than the limit of {limit // MB} MB. "
                "If it holds many rows, save them as JSON Lines. Otherwise shorten or remove it."
            )
        yield line


def text_problem(text: str) -> str | None:
    """Files are decoded with `surrogateescape`, so that a wrong byte is reported at its own row."""
    try:
        size = len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError:
        return "the text is not UTF-8. Save the file as UTF-8 (from a spreadsheet, as CSV UTF-8)"
    return f"the row {too_large(ROW_LIMIT)}" if size > ROW_LIMIT else None


def is_too_deep(value: object, levels: int = DEPTH_LIMIT) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return not levels or any(
        is_too_deep(child, levels - 1) for child in children if not isinstance(child, str)
    )
