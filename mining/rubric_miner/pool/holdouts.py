"""Keeping benchmarks, and whatever else a user names, out of mining and probes."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from rubric_miner.pool.reading.columns import Columns
from rubric_miner.pool.reading.csv_rows import NoHeader
from rubric_miner.pool.reading.entries import Outcome, TaskText
from rubric_miner.pool.reading.hub import is_hub_name
from rubric_miner.pool.reading.reader import Reader
from rubric_miner.pool.reading.rows import Row
from rubric_miner.pool.reading.sources import local_path, tables_of
from rubric_miner.pool.tasks import group_by_task
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import task_hash
from rubric_miner.records.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_HOLDOUTS = ("swe-bench-verified", "swe-bench-lite")

_DATA_SET = re.compile(r":|swe-|bench", re.IGNORECASE)
_ROLLOUT_NUMBER = re.compile(r"(-\d+)_\d+$")


def hold_out(attempts: Iterable[Attempt], holdouts: Sequence[str | Path] = DEFAULT_HOLDOUTS) -> list[Attempt]:
    """Leaves out the attempts at held-out tasks, matched by id and by task text.

    A hold-out is a shipped benchmark, a file of ids or repositories, a pool, a repository or `none`.
    """
    attempts = list(attempts)
    kept = not_held_out(attempts, holdouts)
    named = ", ".join(map(str, holdouts))
    if attempts and not kept:
        raise InputError(
            f"All {len(attempts):,} attempts are at held-out tasks ({named}), and lessons "
            "learnt from those would inflate scores on them. Use other tasks, or name what must stay out "
            "with --holdout (`--holdout none` for nothing)."
        )
    if len(kept) < len(attempts):
        log.info("Held out %d of %d attempts (%s).", len(attempts) - len(kept), len(attempts), named)
    return kept


def not_held_out(attempts: list[Attempt], holdouts: Sequence[str | Path]) -> list[Attempt]:
    if isinstance(holdouts, str | Path):
        raise InputError(f"Pass hold-outs as a list, such as [{holdouts!r}].")
    names = {str(name).casefold() for name in holdouts}
    if names == {"none"}:
        return attempts
    if "none" in names:
        raise InputError("The hold-out `none` contradicts the others. Remove it or them.")
    repositories = {attempt.repo.casefold() for attempt in attempts}
    keys = {key for name in holdouts for key in _keys(str(name), repositories)}
    held = {
        attempt.instance_id
        for task in group_by_task(attempts)
        if any(not keys.isdisjoint(_keys_of(attempt)) for attempt in task.attempts)
        for attempt in task.attempts
    }
    return [attempt for attempt in attempts if attempt.instance_id not in held]


def benchmarks_of(task: str) -> list[str]:
    """The shipped benchmarks that hold this instance id or task hash."""
    return [name for name in DEFAULT_HOLDOUTS if _plain_id(task) in _benchmark(name)]


def _keys_of(attempt: Attempt) -> list[str]:
    return [_plain_id(attempt.instance_id), attempt.task_hash, f"repo:{attempt.repo.casefold()}"]


def _keys(name: str, repositories: set[str]) -> Iterable[str]:
    if name.casefold() in DEFAULT_HOLDOUTS:
        return _benchmark(name.casefold())
    if name.startswith("repo:"):
        return [name.casefold()]
    if name and name.casefold() in repositories:
        return [f"repo:{name.casefold()}"]
    if name.startswith("hf:") or (name and Path(name).expanduser().exists()):
        if keys := {_plain_id(key) for key in _listed(name)}:
            return keys | {f"repo:{key}" for key in keys & repositories if key}
        raise InputError(f"The hold-out {name} names no task. Give it instance ids or task texts.")
    # Holding out nothing for a mistyped name, or for a data set's, would be a silent leak.
    alike = get_close_matches(name.casefold(), repositories, n=1, cutoff=0.85)
    if is_hub_name(name) and not alike and not _DATA_SET.search(name):
        log.info("No attempt here is from the held-out repository %s.", name)
        return [f"repo:{name.casefold()}"]
    raise InputError(
        f'The hold-out "{name}" is no file, no repository of these attempts, and none of '
        f"{', '.join(DEFAULT_HOLDOUTS)} and none. {f'Did you mean {alike[0]}? ' if alike else ''}"
        "Write hf:NAME:SPLIT for a Hub data set, or repo:OWNER/NAME to insist on a repository."
    )


def _listed(source: str) -> Iterator[str]:
    """The ids and task hashes in a plain list, a JSON list, or anything that `--tasks` reads."""
    path = local_path(source)
    if path and path.is_file():
        (rows,) = tables_of(path, Columns().known)
        first = next(rows, None)
        if isinstance(first, Row) and isinstance(first.value, str | int):
            for row in (first, *rows):
                if not isinstance(row, Row):
                    raise row
                yield str(row.value)
            return
        if isinstance(first, NoHeader):
            yield from _words_in(path)
            return
    reader = Reader(skip_bad=True)
    for entry in reader.entries(source, "tasks"):
        if isinstance(entry, TaskText | Outcome):
            yield entry.instance_id
        if isinstance(entry, TaskText) and entry.problem_statement.strip():
            yield task_hash(entry.problem_statement)
    if reader.bad_rows:
        raise InputError(f"A hold-out is a list of ids, or rows with an instance_id. {reader.bad_rows[0]}")


def _words_in(path: Path) -> Iterator[str]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8. Save the list as plain UTF-8 text.") from None
    for line in text.splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            yield from (line, *re.findall(r"[^\s,;\"']+", line))


def _plain_id(instance_id: str) -> str:
    """Copies of data sets change an id's letter case, or number its rollouts."""
    return _ROLLOUT_NUMBER.sub(r"\1", instance_id.strip().casefold())


@cache
def _benchmark(name: str) -> frozenset[str]:
    return frozenset(map(_plain_id, _words_in(Path(__file__).parent / "benchmarks" / f"{name}.txt")))
