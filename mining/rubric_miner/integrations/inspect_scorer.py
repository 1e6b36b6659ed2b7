"""A scorer for Inspect."""

from collections.abc import Awaitable, Callable

from anyio import to_thread
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from rubric_miner.integrations.completions import find_diff, grade_rollouts
from rubric_miner.integrations.readiness import require_live
from rubric_miner.judge import Judge


@scorer(metrics=[mean(), stderr()])  # type: ignore[untyped-decorator]
def judge_scorer(judge: Judge, patch: Callable[[TaskState], Awaitable[str]] | None = None) -> Scorer:
    """Scores the diff in a sample's output, or the one that `patch` fetches, say from its sandbox.

    The task is the sample's `problem_statement` metadata, or else its input.
    """
    require_live(judge.models, "An Inspect scorer")

    async def score(state: TaskState, target: Target) -> Score:
        task = state.metadata.get("problem_statement") or state.input_text
        diff = await patch(state) if patch else find_diff(state.output.completion)
        [verdict] = await to_thread.run_sync(grade_rollouts, judge, [task], [diff])
        metadata = {"verdict": verdict.but(id=str(state.sample_id)).model_dump(mode="json")}
        if verdict.score is None:
            return Score.unscored(answer=diff, explanation=verdict.error, metadata=metadata)
        return Score(value=verdict.score, answer=diff, explanation=verdict.feedback(), metadata=metadata)

    return score
