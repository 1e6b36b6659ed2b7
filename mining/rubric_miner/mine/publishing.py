"""Adds up a finished run and writes its library."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from rubric_miner.library import Library, publish
from rubric_miner.mine.likeness import meanings
from rubric_miner.mine.probing import mean_applicability
from rubric_miner.mine.run import Run
from rubric_miner.prompts import prompt_hash
from rubric_miner.records.errors import RubricMinerError
from rubric_miner.records.findings import total_cost
from rubric_miner.records.funnel import CuratorYield, Funnel
from rubric_miner.records.lessons import Lesson

_PROMPTS = ("curate", "lesson_form", "lint", "probe", "broaden", "merge", "grade", "sharpen")


def publish_run(
    run: Run, name: str, drafts: list[Lesson], kept: list[Lesson], note: str, root: Path
) -> Library:
    if not kept:
        losses = Counter((entry.stage, entry.reason) for entry in run.dropped if not entry.into)
        commonest = "; ".join(
            f"{count} at {stage}: {reason}" for (stage, reason), count in losses.most_common(3)
        )
        raise RubricMinerError(
            f"No lesson was kept, so nothing was published ({commonest}). "
            "Try more failures, a stronger --curator or a lower --floor."
        )
    settings = run.settings
    return publish(
        name,
        kept,
        reason=f"mined from {len(run.failures)} failures",
        parent=run.parent,
        probes=run.probes,
        dropped=run.dropped,
        meanings=meanings(run, [lesson.gist for lesson in kept]),
        dedup_model=settings.dedup_model,
        embedder=settings.embedder,
        settings=asdict(settings),
        models={"curators": [curator.name for curator in run.curators], "judge": run.judge.name},
        prompts={prompt: prompt_hash(prompt, run.judge) for prompt in _PROMPTS},
        funnel=_funnel(run, drafts, kept),
        note=note,
        root=root,
    )


def _funnel(run: Run, drafts: list[Lesson], kept: list[Lesson]) -> Funnel:
    mined = {failure.content_hash for failure in run.failures}
    sources = [source for lesson in kept for source in lesson.sources if source.content_hash in mined]
    covered = {source.content_hash for source in sources if source.covered}
    no_accepted_patch = {failure.content_hash for failure in run.failures if not failure.gold_patch}
    flagged_only = {source.content_hash for source in sources if source.flagged} & no_accepted_patch

    def by(curator: str, lessons: list[Lesson]) -> list[Lesson]:
        return [
            lesson
            for lesson in lessons
            if any(source.curator == curator and source.content_hash in mined for source in lesson.sources)
        ]

    def yield_of(curator: str) -> CuratorYield:
        return CuratorYield(
            curator=curator,
            failures=len(run.failures),
            drafts=run.drafted[curator],
            draft_applicability=mean_applicability(by(curator, drafts)),
            kept=len(by(curator, kept)),
            cost=total_cost(run.curator_costs[curator].values()),
        )

    curators = tuple(yield_of(curator.name) for curator in run.curators)
    return Funnel(
        failures=len(run.failures),
        drafts=run.drafted.total(),
        stages=tuple(run.stages),
        kept=len(kept),
        covered=len(covered) if run.settings.broaden else None,
        flagged_only=len(flagged_only) if run.settings.broaden else None,
        curators=curators,
        judge_cost=total_cost(run.judge_costs.values()),
    )
