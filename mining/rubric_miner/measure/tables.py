"""Results as tables and sentences, ready for a terminal or for Markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Command:
    text: str


Block = Table | Command | str


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        # A sentence may open with a user's name for something, which must not open a list.
        return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", _escaped(block))
    if isinstance(block, Command):
        return "\n".join(f"    {line}" for line in block.text.splitlines())
    head, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in (block.headers, *block.rows))
    return "\n".join([f"### {_escaped(block.title)}", "", head, "|---" * len(block.headers) + "|", *rows])


def _escaped(cell: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(str(cell).split()))
