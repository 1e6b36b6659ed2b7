"""The tables that the command line prints, as a page's data, so that both give the same figures."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rubric_miner.measure.tables import Block, Table

Data = dict[str, Any]


def as_data(blocks: Iterable[Block]) -> list[Block]:
    return [
        replace(block, rows=[list(map(str, row)) for row in block.rows])
        if isinstance(block, Table)
        else block
        for block in blocks
    ]
