"""The command line. A command parses, calls one function and renders; heavy imports wait inside it."""

import logging
import sys

import typer

from rubric_miner.cli import analyze, evaluate, library, pool, probes, retrieve, scorecard
from rubric_miner.cli.agent import agent
from rubric_miner.cli.browse import browse
from rubric_miner.cli.demo import demo
from rubric_miner.cli.judge import judge
from rubric_miner.cli.mine import mine
from rubric_miner.cli.output import NoteHandler, note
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
app.add_typer(library.app, name="library")
app.command()(retrieve.retrieve)
app.command()(evaluate.evaluate)
app.add_typer(analyze.app, name="analyze")
app.command()(demo)
app.command()(mine)
app.command()(validate)
app.command()(judge)
app.command()(browse)
app.add_typer(scorecard.app, name="scorecard")
app.command()(serve)
app.command()(agent)
app.add_typer(pool.app, name="pool")
app.add_typer(probes.app, name="probes")


def main() -> None:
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
        note(f"Error: {error}")
        sys.exit(1)
