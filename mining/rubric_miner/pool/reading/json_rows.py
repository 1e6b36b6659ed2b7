"""JSON Lines, read a line at a time, and JSON documents, read whole."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rubric_miner.pool.reading.rows import (
    DOCUMENT_LIMIT,
    MB,
    TOO_DEEP,
    BadRow,
    Row,
    Rows,
    text_problem,
)
from rubric_miner.records.errors import InputError

_BLANK = re.compile(r"\s*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) < len(pairs):
        raise ValueError(f'"{Counter(key for key, _ in pairs).most_common(1)[0][0]:.80}" is given twice')
    return value


# Fractions stay as they were written, so that an id such as 1.10 keeps its last digit.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_without_repeats
)


def json_rows(lines: Iterator[str], name: str, path: Path | None) -> Rows:
    head: list[str] = []
    filled: list[str] = []
    for line in lines:
        head.append(line)
        if line.strip():
            filled.append(line)
        if len(filled) == 2:
            break
    first, second = filled[0].strip(), "".join(filled[1:])
    if first.startswith("{") and (first.endswith("}") or second.startswith("{")):
        return _line_rows(chain(head, lines), name, path)
    return _document_rows(_whole(chain(head, lines), name), name, path)


def _line_rows(lines: Iterable[str], name: str, path: Path | None) -> Rows:
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` keep their byte-order marks.
        if line := line.removeprefix("\ufeff").strip():
            place = f"{name}, line {number}"
            try:
                problem = text_problem(line)
                yield BadRow(place, problem) if problem else Row(_DECODER.decode(line), place, path)
            except (ValueError, RecursionError) as error:
                yield BadRow(place, _explain(error))


def _whole(lines: Iterable[str], name: str) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > DOCUMENT_LIMIT:
            raise InputError(
                f"{name}: a JSON document may be {DOCUMENT_LIMIT // MB} MB at most. "
                "Save it as JSON Lines, which may be of any length."
            )
    return "".join(parts)


def _document_rows(text: str, name: str, path: Path | None) -> Rows:
    line, counted = 1, 0
    try:
        for value, start, end in _values(text):
            line, counted = line + text.count("\n", counted, start), start
            place, problem = f"{name}, line {line}", text_problem(text[start:end])
            yield BadRow(place, problem) if problem else Row(value, place, path)
    except json.JSONDecodeError as error:
        yield BadRow(f"{name}, from line {error.lineno} on", _explain(error))
    except (ValueError, RecursionError) as error:
        yield BadRow(f"{name}, from line {line} on", _explain(error))


def _values(text: str) -> Iterator[tuple[Any, int, int]]:
    """The items of a list, or values that follow one another, each with its place in the text."""

    def skip_blanks(position: int) -> int:
        return blank.end() if (blank := _BLANK.match(text, position)) else position

    start = skip_blanks(0)
    in_list = False
    while start < len(text) or in_list:
        if text.startswith("]" if in_list else "[", start):
            in_list, start = not in_list, skip_blanks(start + 1)
            continue
        value, end = _DECODER.raw_decode(text, start)
        yield value, start, end
        start = skip_blanks(end)
        if in_list and text.startswith(",", start):
            start = skip_blanks(start + 1)


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"the row {TOO_DEEP}"
    cause = error
    if isinstance(error, json.JSONDecodeError):
        cause = ValueError(f"{error.msg.removesuffix(' at')} at column {error.colno}")
    return f"not valid JSON ({cause}). Repair it, or write the file again if it was cut short"
