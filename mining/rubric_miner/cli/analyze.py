"""`rubric-miner analyze`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from rubric_miner.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from rubric_miner.measure.tables import Block

AsMarkdown = Annotated[bool, typer.Option("--markdown", help="Print Markdown.")]


def say_result(result: object, blocks: "Iterable[Block]", as_json: bool, markdown: bool) -> None:
    from rubric_miner.measure.tables import Command, Table, as_markdown

    if as_json:
        say_json(result)
    elif markdown:
        say(as_markdown(blocks))
    else:
        for place, block in enumerate(blocks):
            if place:
                say()
            if isinstance(block, Table):
                say(block.title)
                say_table(block.headers, block.rows)
            else:
                say(block.text if isinstance(block, Command) else block)
