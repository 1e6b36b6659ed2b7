"""Each curator drafts a lesson from each failure."""

from collections.abc import Sequence
from typing import Any

from rubric_miner.mine.marks import pause_if_unreliable
from rubric_miner.mine.replies import lesson_from, replies
from rubric_miner.mine.run import Run
from rubric_miner.models import Answer, Failure, Model, Request
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Dropped, Lesson, Source


def curate(run: Run) -> list[Lesson]:
    outcomes = run.consult(drafting_requests(run), "Drafting lessons")
    count = len(run.failures)
    drafts = []
    for n, curator in enumerate(run.curators):
        drafts += _drafts_by(run, curator, outcomes[n * count : (n + 1) * count])
    return drafts


def drafting_requests(run: Run) -> list[Request[Any]]:
    """For each curator in turn, one for each failure."""
    reply = replies(run.settings.categories).draft
    return [
        run.request(curator, "curate", reply, failure=failure)
        for curator in run.curators
        for failure in run.failures
    ]


def source_of(failure: Attempt, curator: str) -> Source:
    return Source(
        attempt=failure.id,
        instance_id=failure.instance_id,
        task_hash=failure.task_hash,
        content_hash=failure.content_hash,
        repo=failure.repo,
        curator=curator,
    )


def _drafts_by(run: Run, curator: Model, outcomes: Sequence[Answer[Any] | Failure]) -> list[Lesson]:
    pause_if_unreliable([each.reason if isinstance(each, Failure) else None for each in outcomes], curator)
    drafts = []
    for failure, outcome in zip(run.failures, outcomes, strict=True):
        source = source_of(failure, curator.name)
        if isinstance(outcome, Failure):
            # With no source, so that the failure does not count as mined and a later run tries it again.
            reason = f"the call failed: {outcome.reason} ({curator.name} on {failure.id})"
            run.dropped.append(Dropped(stage="curate", reason=reason))
        elif outcome.reply.lesson is None:
            run.dropped.append(Dropped(stage="curate", reason="no general lesson here", source=source))
        else:
            drafts.append(lesson_from(outcome.reply.lesson, [source]))
    run.drafted[curator.name] = len(drafts)
    return drafts
