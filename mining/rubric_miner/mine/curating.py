"""Each curator drafts a lesson from each failure."""

from itertools import product

from rubric_miner.mine.replies import lesson_from, replies
from rubric_miner.mine.run import Run, pause_if_unreliable
from rubric_miner.models import Failure
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Dropped, Lesson, Source


def curate(run: Run) -> list[Lesson]:
    jobs = list(product(run.curators, run.failures))
    reply = replies(run.settings.categories).draft
    requests = [run.request(curator, "curate", reply, failure=failure) for curator, failure in jobs]
    outcomes = run.consult(requests, "Drafting lessons")
    errors = [outcome.reason if isinstance(outcome, Failure) else None for outcome in outcomes]
    for curator in run.curators:
        pause_if_unreliable([e for e, job in zip(errors, jobs, strict=True) if job[0] is curator], curator)

    drafts = []
    for (curator, failure), outcome in zip(jobs, outcomes, strict=True):
        source = source_of(failure, curator.name)
        if isinstance(outcome, Failure):
            # With no source, so that the failure does not count as mined and a later run tries it again.
            reason = f"the call failed: {outcome.reason} ({curator.name} on {failure.id})"
            run.dropped.append(Dropped(stage="curate", reason=reason))
        elif outcome.reply.lesson is None:
            run.dropped.append(Dropped(stage="curate", reason="no general lesson here", source=source))
        else:
            drafts.append(lesson_from(outcome.reply.lesson, [source]))
            run.drafted[curator.name] += 1
    return drafts


def source_of(failure: Attempt, curator: str) -> Source:
    return Source(
        attempt=failure.id,
        instance_id=failure.instance_id,
        task_hash=failure.task_hash,
        content_hash=failure.content_hash,
        repo=failure.repo,
        curator=curator,
    )
