"""The command line. A command parses, calls one function and renders; heavy imports wait inside it."""

import io
import logging
import sys
from typing import Annotated

import typer

from rubric_miner.cli import analyze, library, pool, probes, scorecard
from rubric_miner.cli.agent import agent
from rubric_miner.cli.browse import browse
from rubric_miner.cli.demo import demo
from rubric_miner.cli.evaluate import evaluate
from rubric_miner.cli.judge import judge
from rubric_miner.cli.mine import mine
from rubric_miner.cli.output import NoteHandler, note, say
from rubric_miner.cli.retrieve import retrieve
from rubric_miner.cli.serve import serve
from rubric_miner.cli.validate import validate
from rubric_miner.records.errors import Paused, RubricMinerError

app = typer.Typer(
    help="Turn failed patches into a library of general lessons, and judge new patches with it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (demo, mine, validate, retrieve, judge, evaluate, browse, serve, agent):
    app.command()(command)
app.add_typer(pool.app, name="pool")
app.add_typer(probes.app, name="probes")
app.add_typer(library.app, name="library")
app.add_typer(scorecard.app, name="scorecard")
app.add_typer(analyze.app, name="analyze")


def _say_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(version("rubric-miner"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("rubric_miner")
    logger.handlers = [NoteHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app(prog_name="rubric-miner")
    except RubricMinerError as error:
        note(f"{'Paused' if isinstance(error, Paused) else 'Error'}: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        note(f"Error: {error}. Check the path, its permissions and the free space, then run this again.")
        sys.exit(1)
