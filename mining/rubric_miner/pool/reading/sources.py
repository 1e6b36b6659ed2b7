"""The rows of a file, a folder, standard input, a data set or an iterable. Content tells the format."""

import gzip
import io
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

from rubric_miner.pool.reading.csv_rows import csv_rows
from rubric_miner.pool.reading.hub import hub_rows, is_hub_name
from rubric_miner.pool.reading.json_rows import json_rows
from rubric_miner.pool.reading.rows import DOCUMENT_LIMIT, ROW_LIMIT, BadRow, Row, Rows, lines_of
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError

# A path, `-`, a Hub name, or rows such as a `datasets.Dataset`.
PoolSource: TypeAlias = str | PathLike[str] | Iterable[Mapping[str, Any] | Attempt]

_DATA_SUFFIXES = {".json", ".jsonl", ".traj", ".pred", ".csv", ".tsv", ".parquet", ".gz"}


def local_path(source: PoolSource) -> Path | None:
    if isinstance(source, PathLike) or (
        isinstance(source, str) and source != "-" and not is_hub_name(source)
    ):
        return Path(source).expanduser()
    return None


def tables_of(source: PoolSource, known: Collection[str], ignored: Path | None = None) -> Iterator[Rows]:
    """The rows of each file in a source. `known` holds the column names that mark a CSV header."""
    if path := local_path(source):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        for file in _data_files(path, ignored) if path.is_dir() else [path]:
            yield _file_rows(file, known)
    elif isinstance(source, str) and source == "-":
        yield _stream_rows(io.BufferedReader(sys.stdin.buffer), "stdin", None, known)  # type: ignore[arg-type]
    elif isinstance(source, str):
        yield hub_rows(source)
    elif isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"A {type(source).__name__} is no pool. Pass a path, a list of dicts or one split.")
    else:
        values = (asdict(value) if isinstance(value, Attempt) else value for value in source)
        yield (Row(value, f"row {number}") for number, value in enumerate(values, 1))


def _data_files(folder: Path, ignored: Path | None) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _DATA_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.name.endswith((".tar.gz", ".log.gz", ".txt.gz"))
        and path.is_file()
        and not (ignored and path.resolve() == ignored.resolve())
    ]


def _file_rows(path: Path, known: Collection[str]) -> Rows:
    with path.open("rb") as stream:
        yield from _stream_rows(stream, str(path), path.absolute(), known)


def _stream_rows(
    stream: io.BufferedReader | gzip.GzipFile, name: str, path: Path | None, known: Collection[str]
) -> Rows:
    try:
        if stream.peek(4).startswith(b"\x1f\x8b"):
            stream = gzip.GzipFile(fileobj=stream)
        elif stream.peek(4).startswith(b"PAR1"):
            yield from _parquet_rows(stream, name, path)
            return
        # A JSON list is often written on one line.
        limit = DOCUMENT_LIMIT if stream.peek(4).removeprefix(BOM_UTF8).startswith(b"[") else ROW_LIMIT
        with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline="") as text:
            yield from _text_rows(lines_of(text, name, limit), name, path, known)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        yield BadRow(name, f"the gzip file is damaged ({error}). Copy or download it again")


def _text_rows(lines: Iterator[str], name: str, path: Path | None, known: Collection[str]) -> Rows:
    for blank_lines, first in enumerate(lines):
        if first.strip():
            whole = chain("\n" * blank_lines, [first], lines)
            if first.lstrip().startswith(("{", "[")):
                return json_rows(whole, name, path)
            return csv_rows(whole, name, path, known)
    return iter(())


def _parquet_rows(stream: IO[bytes] | gzip.GzipFile, name: str, path: Path | None) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(
            stream if stream.seekable() else io.BytesIO(stream.read()), pre_buffer=False, buffer_size=1 << 20
        )
        values = (value for batch in table.iter_batches(batch_size=64) for value in batch.to_pylist())
        for number, value in enumerate(values, 1):
            yield Row(value, f"{name}, row {number}", path)
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        yield BadRow(name, f"the Parquet file is damaged ({error}). Copy or download it again")
