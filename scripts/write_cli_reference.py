"""Writes docs/cli.md from the commands' own help.

Usage: python scripts/write_cli_reference.py
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

from rubric_miner.cli import app

PAGE = Path(__file__).parents[1] / "docs" / "cli.md"
WIDTH = 110

OPENING = """\
# Command line

<!-- Written by scripts/write_cli_reference.py. Change the commands' help, not this page. -->

Results go to stdout, and progress and notes to stderr. Every command takes `--json`, and `-` is stdin.
A POOL is described under [pools](pools.md), a LIBRARY under [libraries](libraries.md), and a MODEL under
[models and cost](models.md). New libraries go to `./libraries`, and working state to `./.rubric-miner`.

| exit code | meaning |
|---|---|
| 0 | done |
| 1 | failed |
| 2 | wrong usage or input |
| 3 | paused, for answers or at the budget; the same command continues |
"""


def commands(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path}{name} ")
        else:
            yield path + name, command


def reference() -> str:
    index, sections = ["| command | job |", "|---|---|"], []
    for name, command in commands(typer.main.get_command(app)):
        context = command.context_class(command, info_name=f"rubric-miner {name}", terminal_width=WIDTH)
        index.append(f"| [`{name}`](#{name.replace(' ', '-')}) | {command.get_short_help_str(200)} |")
        sections.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join([OPENING, *index, "", *sections])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
