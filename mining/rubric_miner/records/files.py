"""Where shipped data lives, and writing files so that a crash leaves no half of one."""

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
