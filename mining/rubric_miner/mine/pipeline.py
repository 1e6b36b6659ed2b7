"""The main job. Every stage replays stored answers, so a rerun resumes and pays for nothing twice."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rubric_miner.library import Library, check_name
from rubric_miner.library.folders import ROOT
from rubric_miner.mine.broadening import broaden
from rubric_miner.mine.coverage import cover
from rubric_miner.mine.curating import curate
from rubric_miner.mine.estimate import stop_if_dry_run
from rubric_miner.mine.linting import lint
from rubric_miner.mine.merging import dedup, merge
from rubric_miner.mine.preparing import prepare
from rubric_miner.mine.probing import floor, probe
from rubric_miner.mine.publishing import publish_run
from rubric_miner.mine.run import Run, Step
from rubric_miner.mine.settings import Settings
from rubric_miner.mine.sharpening import sharpen
from rubric_miner.models import Model
from rubric_miner.pool import PoolSource
from rubric_miner.records.lessons import Lesson


def mine(
    pool: PoolSource,
    name: str,
    curators: str | Model | Sequence[str | Model] = (),
    *,
    judge: str | Model | None = None,
    probes: PoolSource | None = None,
    parent: Library | None = None,
    note: str = "",
    root: Path = ROOT,
    **options: Any,
) -> Library:
    """Mines the pool's failures, and publishes the next version of `name`. `options` are `Settings`."""
    check_name(name)
    if parent and parent.manifest.categories:
        options.setdefault("categories", parent.manifest.categories)
    run = prepare(pool, curators, judge, probes, parent, Settings(**options))
    inherited = _inherited(run)
    stop_if_dry_run(run, inherited)

    drafts = run.apply(lint, curate(run))
    lessons = drafts = probe(run, inherited + drafts)
    for stage in _stages(run.settings):
        lessons = run.apply(stage, lessons)
    return publish_run(run, name, drafts, lessons, note, root)


def _stages(settings: Settings) -> list[Step]:
    if not settings.broaden:
        return [floor, dedup]
    if not settings.merge:
        return [broaden, floor, sharpen, cover, dedup]
    return [broaden, floor, merge, sharpen, cover, dedup]


def _inherited(run: Run) -> list[Lesson]:
    """The parent's lessons. They keep their probe results if the probes and the judge are the same."""
    if not (parent := run.parent):
        return []
    same_probes = [each.content_hash for each in parent.probes] == [each.content_hash for each in run.probes]
    if same_probes and parent.manifest.models.get("judge") == run.judge.name:
        return list(parent.lessons)
    return [lesson.probed("") for lesson in parent.lessons]
