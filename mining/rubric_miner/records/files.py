"""Shipped data, text as people save it, and writing files so that a crash leaves no half of one."""

import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from rubric_miner.records.errors import InputError

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """`libraries`, `probes` or `examples`: inside the package in a wheel, at the top of a checkout."""
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent) / folder


def read_text(source: str | Path, errors: str = "strict") -> str:
    """A file or `-`, without a byte order mark and with LF line endings."""
    try:
        content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
        text = content.decode("utf-8-sig", errors)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Give the path of a file.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{source} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    if "\0" in text[:4]:
        raise InputError(f"{source} is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The rows of JSON Lines. Only LF ends one, since a JSON string may hold other line breaks."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Opens a text file that takes the place of `path` only once it is written whole."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("w", encoding="utf-8", newline="")
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"Cannot write {path}: {path.parent} is not a folder that you can write to. Name another place."
        ) from error
    try:
        with file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
