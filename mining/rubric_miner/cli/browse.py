"""`rubric-miner browse`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rubric_miner.cli.analyze import Labels
from rubric_miner.cli.output import AsJson, say, say_json

_RESULTS = "A folder from `evaluate -o`, an evaluation, or a verdict log; - is stdin. Repeatable."


def browse(
    libraries: Annotated[
        list[str] | None, typer.Argument(metavar="[LIBRARY]...", help="With their ancestors. By default all.")
    ] = None,
    results: Annotated[list[str] | None, typer.Option(metavar="PATH", help=_RESULTS)] = None,
    labels: Labels = None,
    attempts: Annotated[
        str | None, typer.Option(metavar="FILE", help="What was judged, to show diffs beside verdicts.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("rubrics.html"),
    opens: Annotated[
        bool | None, typer.Option("--open/--no-open", help="By default it opens when run from a terminal.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write libraries and results as one HTML file, and open it."""
    import webbrowser

    from rubric_miner.browser import write_page

    page = write_page(libraries or (), output, results=results or (), labels=labels or (), attempts=attempts)
    if as_json:
        say_json(page)
    else:
        say(f"Wrote {page.path}")
    if sys.stdout.isatty() if opens is None else opens:
        webbrowser.open(page.path.as_uri())
