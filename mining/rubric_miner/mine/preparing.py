"""Splits a pool into the probes and the failures of a run."""

import logging
from collections.abc import Sequence
from pathlib import Path

from rubric_miner.judge import in_one_workspace
from rubric_miner.library import Library
from rubric_miner.mine.run import Run
from rubric_miner.mine.settings import Settings
from rubric_miner.models import Model, Workspace, default_model
from rubric_miner.pool import (
    PoolSource,
    apart_from,
    build_probes,
    choose_failures,
    hold_out,
    load_attempts,
    load_pool,
    refuse_shared_tasks,
    write_pool,
)
from rubric_miner.pool.holdouts import not_held_out
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError

logger = logging.getLogger(__name__)


def prepare(
    pool: PoolSource,
    curators: str | Model | Sequence[str | Model],
    judge: str | Model | None,
    probes: PoolSource | None,
    parent: Library | None,
    settings: Settings,
) -> Run:
    attempts = hold_out(load_pool(pool), settings.holdouts)
    curators = [curators] if isinstance(curators, str | Model) else curators or [default_model("curator")]
    *models, judge = in_one_workspace([*curators, judge or curators[0]])
    workspace = judge.workspace
    if len({model.name for model in models}) < len(models):
        raise InputError("The same curator is named twice. Name each once.")

    if probes is not None:
        chosen = load_probes(probes, parent, settings.holdouts)
    else:
        chosen = _probes_of(parent, attempts, workspace, settings.holdouts) or build_probes(
            attempts,
            size=settings.probe_count,
            seed=settings.seed,
            exclude=parent.source_tasks if parent else (),
        )
    remember_probes(chosen, workspace)

    candidates = choose_failures(
        apart_from(attempts, chosen), limit=None, seed=settings.seed, closest=settings.closest
    )
    mined_before = {source.content_hash for source in parent.sources} if parent else set()
    failures = [failure for failure in candidates if failure.content_hash not in mined_before][
        : settings.limit
    ]
    if not failures:
        raise InputError(
            "No failure is left to mine: the pool has none, or each shares its task with a probe or was "
            "mined before. Add failed attempts on other tasks."
        )
    logger.info("Mining %d failures, with %d probes.", len(failures), len(chosen))
    return Run(
        settings=settings,
        curators=models,
        judge=judge,
        probes=chosen,
        failures=failures,
        known_failures={failure.content_hash: failure for failure in candidates},
        parent=parent,
    )


def load_probes(source: PoolSource, library: Library | None, holdouts: Sequence[str]) -> list[Attempt]:
    probes = hold_out(load_pool(source), holdouts)
    if library:
        refuse_shared_tasks(
            probes, library.source_tasks, f"the failures that {library.version} was mined from"
        )
    return probes


def remember_probes(probes: Sequence[Attempt], workspace: Workspace) -> None:
    """A library holds only its probes' hashes, and growing it later needs their text."""
    write_pool(probes, _probe_file([probe.content_hash for probe in probes], workspace))


def _probes_of(
    parent: Library | None, attempts: list[Attempt], workspace: Workspace, holdouts: Sequence[str]
) -> list[Attempt]:
    """The parent's probes if their text is at hand, so that its lessons need no probing again."""
    if not parent or not parent.probes:
        return []
    wanted = [probe.content_hash for probe in parent.probes]
    remembered = _probe_file(wanted, workspace)
    if remembered.exists():
        attempts = not_held_out(load_attempts(remembered), holdouts)
    at_hand = {attempt.content_hash: attempt for attempt in attempts}
    if at_hand.keys() >= set(wanted):
        return [at_hand[content_hash] for content_hash in wanted]
    logger.info("The probes of %s are not at hand, so its lessons are probed on new ones.", parent.version)
    return []


def _probe_file(content_hashes: list[str], workspace: Workspace) -> Path:
    return workspace.folder / "probes" / f"{digest(content_hashes)[:16]}.jsonl"
