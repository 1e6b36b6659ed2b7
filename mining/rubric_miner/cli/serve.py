"""`rubric-miner serve`."""

import os
import sys
from typing import Annotated, Literal

import typer

from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson, note, say, say_json


@with_models("judge")
def serve(
    libraries: Annotated[
        list[str] | None,
        typer.Option(
            "--library", metavar="LIBRARY", help="Repeatable; the first is the default. [default: starter]"
        ),
    ] = None,
    judges: Annotated[
        list[str] | None, typer.Option("--judge", metavar="MODEL", help="Without one, it only retrieves.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=0, help="How many lessons the judge gets.")] = 12,
    host: Annotated[str, typer.Option(help="Any but loopback needs RUBRIC_MINER_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8377,
    mcp: Annotated[bool, typer.Option("--mcp", help="Speak MCP over stdio in place of HTTP.")] = False,
    channel: Annotated[
        Literal["titles", "check", "location"], typer.Option(help="What an MCP client is told.")
    ] = "titles",
    as_json: AsJson = False,
    *,
    models: Models,
) -> None:
    """Offer retrieval and judging over HTTP or MCP."""
    from rubric_miner import integrations
    from rubric_miner.judge import Judge

    def service() -> "integrations.Service":
        models.workspace.progress = False
        judge = Judge(models.panel("judge", judges), k=k) if judges else None
        if not judge:
            note("No --judge was named, so this server only retrieves.")
        return integrations.Service(libraries or ["starter"], judge)

    def ready(url: str) -> None:
        if as_json:
            say_json({"url": url})
        else:
            say(f"Serving on {url}, with docs at {url}/docs. Ctrl-C stops it.")
        sys.stdout.flush()

    if mcp:
        integrations.create_mcp(service(), channel=channel).run()
    else:
        integrations.serve_http(
            service(), host, port, token=os.getenv("RUBRIC_MINER_TOKEN") or None, ready=ready
        )
