"""Results go to stdout and notes to stderr. Users' text is printed as text, never as markup or escapes."""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROLS = {code: None for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def say(text: str = "") -> None:
    print(text.translate(_CONTROLS))


def note(text: str) -> None:
    print(text.translate(_CONTROLS), file=sys.stderr)


def say_json(value: object) -> None:
    """One line for a record, a dataclass or plain data."""
    from pydantic_core import to_json

    print(to_json(value, ensure_ascii=True, inf_nan_mode="null").decode())


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(headers), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


class NoteHandler(logging.Handler):
    """Shows what the package logs as notes."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def share(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.0%}"
