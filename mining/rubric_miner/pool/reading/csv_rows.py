"""CSV as spreadsheets save it: any usual separator, and perhaps a title above the header."""

import csv
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from rubric_miner.pool.reading.columns import plain
from rubric_miner.pool.reading.rows import ROW_LIMIT, BadRow, Row, Rows, UnknownRow, text_problem

_SEPARATORS = ",;\t|"
_TITLE_LINES = 20


class NoHeader(UnknownRow):
    """The text is no table with a known column."""


def csv_rows(lines: Iterator[str], name: str, path: Path | None, known: Collection[str]) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))
    head: list[str] = []
    most_known, skipped, separator = 0, 0, ","
    for number, line in enumerate(islice(lines, _TITLE_LINES)):
        head.append(line)
        for candidate in _SEPARATORS:
            if (count := _known_columns(line, candidate, known)) > most_known:
                most_known, skipped, separator = count, number, candidate
        if most_known > 1:
            break
    if not most_known:
        cause = text_problem("".join(head)) or (
            "not JSON, Parquet or CSV with a known column. Name a table's columns with "
            "`pool import --map FIELD=COLUMN`, such as --map model_patch=diff"
        )
        yield NoHeader(name, cause)
        return

    spaced = head[skipped].count(separator) == head[skipped].count(f"{separator} ")
    reader = csv.reader(
        chain(head[skipped:], lines), delimiter=separator, skipinitialspace=spaced, strict=True
    )
    place = f"{name}, line {skipped + 1}"
    try:
        header = [plain(cell) for cell in next(reader)]
        if repeated := [column for column in known if header.count(column) > 1]:
            raise csv.Error(f'there are two "{repeated[0]}" columns')
        place = f"{name}, line {skipped + reader.line_num + 1}"
        for cells in reader:
            if problem := text_problem("".join(cells)):
                yield BadRow(place, problem)
            elif any(map(str.strip, cells[len(header) :])):
                yield BadRow(
                    place, f"more cells than the header has. Quote the cells that hold {separator!r}"
                )
            elif any(map(str.strip, cells)):
                yield Row(dict(zip(header, cells + [""] * len(header), strict=False)), place, path)
            place = f"{name}, line {skipped + reader.line_num + 1}"
    except csv.Error as error:
        # After a broken quote, lines of a patch would be taken for rows.
        yield BadRow(f"{place} and on", f"not valid CSV ({error}). Repair it, or save the table again")


def _known_columns(line: str, separator: str, known: Collection[str]) -> int:
    with suppress(csv.Error):
        return sum(plain(cell) in known for cell in next(csv.reader([line], delimiter=separator), []))
    return 0
