"""Pools in and out."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from tempfile import SpooledTemporaryFile

from rubric_miner.pool.assembly import Assembly, assemble
from rubric_miner.pool.reading.entries import Status, patch_key
from rubric_miner.pool.reading.reader import Reader
from rubric_miner.pool.reading.rows import MB
from rubric_miner.pool.reading.sources import PoolSource, local_path
from rubric_miner.pool.screening import NO_TASK_TEXT, Screening, fullness, screen
from rubric_miner.pool.spool import Spool
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import replacing

log = logging.getLogger(__name__)

_REMEDIES = {
    NO_TASK_TEXT: " Give the task texts with `pool import --tasks SOURCE`, "
    "or name their column with `--map problem_statement=COLUMN`.",
    Status.NOT_EVALUATED.value: " Give the outcomes with `pool import --labels REPORT`, "
    "or name their column with `--map resolved=COLUMN`.",
}


@dataclass(frozen=True)
class Imported:
    """Each attempt read is kept or left out. Bad rows are those that could not be read."""

    kept: int
    left_out: dict[str, int]
    bad_rows: list[str]


def load_pool(source: PoolSource) -> list[Attempt]:
    """The labelled, usable and distinct attempts of a source. Logs what was left out."""
    attempts, left_out = load_and_count(source)
    if left_out:
        log.info("Left out of the pool: %s.", describe(left_out))
    return attempts


def load_and_count(source: PoolSource) -> tuple[list[Attempt], dict[str, int]]:
    assembly = assemble(Reader(), [source])
    screening = screen(assembly)
    attempts = dict(zip(sorted(screening.kept), _kept(assembly, screening, [source]), strict=True))
    return [attempts[number] for number in screening.kept], screening.left_out


def load_attempts(source: PoolSource) -> list[Attempt]:
    """Every attempt in order, for judging and retrieval: unlabelled ones, repeats and empty patches too."""
    attempts = [attempt for attempt, _ in assemble(Reader(), [source])]
    path = local_path(source)
    if path and not attempts:
        raise InputError(f"{path} holds no attempts. Each needs a problem_statement and a model_patch.")
    if path and path.is_dir():
        # A run folder holds each attempt several times: in its predictions, its trajectory and its logs.
        copies: dict[tuple[str, str], list[Attempt]] = {}
        for attempt in attempts:
            copies.setdefault((attempt.instance_id, patch_key(attempt.model_patch)), []).append(attempt)
        attempts = [max(group, key=fullness) for group in copies.values()]
    for attempt in attempts:
        if not attempt.problem_statement.strip():
            raise InputError(f'{attempt.instance_id} has no "problem_statement".{_REMEDIES[NO_TASK_TEXT]}')
    return list(_with_unique_ids(attempts, reserved={attempt.id for attempt in attempts}))


def import_pool(
    sources: Sequence[PoolSource],
    output: str | PathLike[str],
    *,
    labels: Sequence[PoolSource] = (),
    tasks: Sequence[PoolSource] = (),
    columns: Mapping[str, str] | None = None,
    skip_bad: bool = False,
    keep_unlabelled: bool = False,
) -> Imported:
    """Joins attempts, outcomes and task texts, and writes the usable attempts to `output`, all or nothing.

    `columns` maps a pool's fields to the names that a table has for them.
    """
    if any(isinstance(group, str | PathLike) for group in (sources, labels, tasks)):
        raise InputError("Pass sources, labels and tasks as lists, such as ['run/'].")
    refuse_overwriting([*sources, *labels, *tasks], output)
    reader = Reader(columns, skip_bad=skip_bad, ignored=Path(output))
    with SpooledTemporaryFile(max_size=32 * MB) as file:
        assembly = assemble(reader, sources, labels, tasks, Spool(file))
        screening = screen(assembly, keep_unlabelled=keep_unlabelled)
        for bad_row in reader.bad_rows:
            log.warning("Skipped %s", bad_row)
        write_pool(_kept(assembly, screening, sources), output)
    return Imported(len(screening.kept), screening.left_out, reader.bad_rows)


def write_pool(attempts: Iterable[Attempt], path: str | PathLike[str]) -> None:
    names = [field.name for field in fields(Attempt)]
    with replacing(Path(path)) as file:
        for attempt in attempts:
            file.write(json.dumps({name: getattr(attempt, name) for name in names}) + "\n")


def refuse_overwriting(sources: Iterable[PoolSource], *outputs: str | PathLike[str]) -> None:
    taken = {path.resolve() for path in map(local_path, sources) if path}
    for output in map(Path, outputs):
        if str(output) == "-" or output.is_dir():
            raise InputError(f"Cannot write a pool to {output}. Name a file.")
        if output.suffix.lower() in (".csv", ".tsv", ".parquet", ".gz"):
            raise InputError(f"A pool is written as JSON Lines, not {output.suffix}. End the name in .jsonl.")
        if output.resolve() in taken:
            raise InputError(f"Writing {output} would overwrite a file that is in use here. Name another.")
        taken.add(output.resolve())


def describe(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())


def _kept(assembly: Assembly, screening: Screening, sources: Sequence[PoolSource]) -> Iterator[Attempt]:
    if not screening.left_out and not screening.kept:
        where = ", ".join(str(local_path(source) or "the rows given") for source in sources)
        raise InputError(
            f"Found no attempts in {where}. Each needs a model_patch; reports and tasks alone are no pool. "
            "If a task table's `patch` is an agent's, use `pool import --map model_patch=patch`."
        )
    if not screening.kept:
        remedies = "".join(_REMEDIES.get(reason, "") for reason in screening.left_out)
        raise InputError(f"No attempt is usable: {describe(screening.left_out)}.{remedies}")
    return _with_unique_ids(assembly[number][0] for number in sorted(screening.kept))


def _with_unique_ids(attempts: Iterable[Attempt], reserved: Iterable[str] = ()) -> Iterator[Attempt]:
    """Keeps a row's own id, derives one from its task and patch otherwise, and numbers the repeats."""
    taken, owned = set(), set(reserved)
    uses: Counter[str] = Counter()
    for attempt in attempts:
        name = stem = attempt.id or f"{attempt.instance_id}:{digest(attempt.model_patch)[:8]}"
        while name in taken or (name in owned and name != attempt.id):
            uses[stem] += 1
            name = f"{stem}#{uses[stem] + 1}"
        taken.add(name)
        yield attempt if name == attempt.id else replace(attempt, id=name)
