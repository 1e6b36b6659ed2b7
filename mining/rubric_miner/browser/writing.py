"""Chooses what a page holds, and writes it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rubric_miner.browser.inlining import GENERATOR, as_html
from rubric_miner.browser.results import Results, read_results
from rubric_miner.browser.versions import describe_versions
from rubric_miner.library import Library, lineage, readable_libraries
from rubric_miner.pool import PoolSource
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import replacing

log = logging.getLogger(__name__)

Paths = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Page:
    path: Path
    versions: list[str]
    verdicts: int
    patches: int
    """How many attempts' task text and diff it holds."""


def write_page(
    libraries: Library | str | Path | Sequence[Library | str | Path] = (),
    output: str | Path = "rubrics.html",
    *,
    results: Paths = (),
    labels: Paths = (),
    attempts: PoolSource | None = None,
) -> Page:
    """Writes the page of these libraries and their ancestors, by default of all that are at hand.

    `results` are folders from `evaluate`, evaluation files and verdict logs. `labels` has a report for each
    log. `attempts` is the pool that was judged, whose tasks and diffs then stand beside the verdicts.
    """
    path = Path(output).expanduser()
    _refuse_overwriting(path)
    named = [Library.of(each) for each in listed(libraries)]
    versions = _with_ancestors(named) if named else readable_libraries()
    found = read_results(listed(results), listed(labels), attempts)
    if not (versions or found.evaluations or found.precision or found.verdicts):
        raise InputError("There is no library to browse. Make one with `rubric-miner mine`, or name one.")

    first = named[0] if named else _most_relevant(versions, found)
    data = describe_versions(versions, named) | vars(found) | {"start": first and first.version}
    with replacing(path) as file:
        file.write(as_html(data))
    if found.verdicts:
        held = f"{len(found.cases)} task(s) with their diffs" if found.cases else "the judge's quotes"
        log.info("The page holds %s from your patches. Share it as you would the code.", held)
    return Page(path.resolve(), [each.version for each in versions], len(found.verdicts), len(found.cases))


def _with_ancestors(named: Sequence[Library]) -> list[Library]:
    versions: dict[str, Library] = {}
    for each in (ancestor for library in named for ancestor in lineage(library)):
        if versions.setdefault(each.version, each).checksum != each.checksum:
            raise InputError(
                f"{versions[each.version].path} and {each.path} are different libraries, both called "
                f"{each.version}. Browse them one at a time."
            )
    return list(versions.values())


def _most_relevant(versions: Sequence[Library], found: Results) -> Library | None:
    """The version that was judged with, or else the newest one written."""
    judged = {verdict["library"] for verdict in found.verdicts}
    return max(
        versions,
        key=lambda each: (each.version in judged, each.path.stat().st_mtime, len(each.manifest.ancestors)),
        default=None,
    )


def _refuse_overwriting(path: Path) -> None:
    if str(path) == "-" or path.is_dir():
        raise InputError(f"Cannot write a page to {path}. Name a file, such as rubrics.html.")
    if path.exists():
        with path.open("rb") as file:
            if (start := file.read(400)) and GENERATOR.encode() not in start:
                raise InputError(f"{path} exists, and is not a page that `browse` wrote. Name another file.")
