"""Does a library help? Judges a labelled pool in several ways, and compares them."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rubric_miner.judge import all_of
from rubric_miner.library import Library
from rubric_miner.measure.arms import BASELINE, TREATMENT, Arm, graded, graded_with_oracle, plan
from rubric_miner.measure.benchmarks import public_tasks
from rubric_miner.measure.log import LogLine, write_log
from rubric_miner.measure.oracles import references_of
from rubric_miner.measure.resampling import FEWEST_TASKS
from rubric_miner.measure.results import Contrast, Effect, Evaluation, Row
from rubric_miner.measure.scoring import Graded, Scorer, require_a_score
from rubric_miner.models import Model, default_model
from rubric_miner.pool import PoolSource, load_attempts, load_pool, refuse_shared_tasks
from rubric_miner.pool.tasks import Task, group_by_task
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import replacing

log = logging.getLogger(__name__)


def evaluate(
    pool: PoolSource,
    judge: str | Model | None = None,
    *,
    library: Library | str | Path | None = None,
    arms: Sequence[str] = (),
    against: Library | str | Path | None = None,
    binary: bool = False,
    unlabelled: PoolSource | None = None,
    k: int = 12,
    limit: int | None = None,
    seed: int = 0,
    output: str | Path | None = None,
) -> Evaluation:
    """Runs the arms, by default `task` and `task+library`, on at most `limit` attempts.

    `against` repeats the arms with another library, and `binary` with a call for each criterion. `unlabelled`
    attempts get a corrected pass rate. The folder `output` gets evaluation.json and a verdict log an arm.
    """
    if k < 1:
        raise InputError(f"k is {k}. Ask for at least 1 lesson.")
    model = Model.of(judge or default_model("judge"))
    library, against = _loaded(library), _loaded(against)
    planned = plan(arms, library, against, binary)
    labelled, others = load_pool(pool), [] if unlabelled is None else load_attempts(unlabelled)
    for seen in filter(None, (library, against)):
        refuse_shared_tasks(labelled + others, seen.source_tasks, f"the failures behind {seen.version}")
        refuse_shared_tasks(labelled + others, seen.probe_tasks, f"the probes of {seen.version}")
    if output:
        _refuse_overwriting(Path(output), planned)

    tasks = sample_tasks(labelled, limit, seed)
    attempts = [attempt for task in tasks for attempt in task.attempts]
    if len({attempt.resolved for attempt in attempts}) < 2:
        raise InputError("Ranking needs both resolved and unresolved attempts, and these are all one kind.")
    log.info("Judging %d attempts at %d tasks in %d arms.", len(attempts), len(tasks), len(planned))
    runs = all_of(partial(_run, arm, tasks, others, model, k, seed) for arm in planned)
    require_a_score([verdict for run in runs for verdict in run.labelled])

    scorer = Scorer(tasks, seed)
    contrasts = [scorer.contrast(*pair) for pair in _pairs(runs)]
    effect, conclusion = _conclude(contrasts, library)
    evaluation = Evaluation(
        judge=model.name,
        library=library.version if library else None,
        k=k,
        seed=seed,
        tasks=len(tasks),
        rows=tuple(Row(id=a.id, instance_id=a.instance_id, resolved=bool(a.resolved)) for a in attempts),
        arms=tuple(map(scorer.result, runs)),
        contrasts=tuple(contrasts),
        caveats=tuple(_caveats(attempts, runs, sampled=len(attempts) < len(labelled))),
        effect=effect,
        conclusion=conclusion,
    )
    if output:
        _save(evaluation, runs, Path(output))
    return evaluation


def sample_tasks(attempts: Sequence[Attempt], limit: int | None, seed: int = 0) -> list[Task]:
    """Whole tasks with at most `limit` attempts in all, those with both a right and a wrong patch first."""
    tasks = sorted(
        group_by_task(attempts),
        key=lambda task: (not (task.right and task.wrong), digest(seed, "evaluate", task.name)),
    )
    room, chosen = len(attempts) if limit is None else limit, []
    for task in tasks:
        if len(task.attempts) <= room:
            chosen.append(task)
            room -= len(task.attempts)
    if not chosen:
        raise InputError(f"No whole task fits within {limit} attempts. Raise --limit.")
    return chosen


def _loaded(library: Library | str | Path | None) -> Library | None:
    loaded = None if library is None else Library.of(library)
    if loaded and not loaded.lessons:
        raise InputError(f"{loaded.version} has no lessons to evaluate.")
    return loaded


def _run(arm: Arm, tasks: list[Task], unlabelled: list[Attempt], model: Model, k: int, seed: int) -> Graded:
    if arm.ceiling:
        return Graded(arm, graded_with_oracle(arm, references_of(tasks, seed), model, k))
    labelled = [attempt for task in tasks for attempt in task.attempts]
    verdicts = graded(arm, labelled + unlabelled, model, k, seed)
    return Graded(arm, verdicts[: len(labelled)], verdicts[len(labelled) :])


def _pairs(runs: Sequence[Graded]) -> Iterator[tuple[Graded, Graded]]:
    """Each arm against the task arm, then against its counterpart. The library comes before its rival."""
    named = {run.arm.name: run for run in runs}
    if baseline := named.get(BASELINE):
        yield from ((run, baseline) for run in runs if run is not baseline)
    for run in runs:
        if twin := named.get(run.arm.counterpart or ""):
            yield (run, twin) if run.arm.library is twin.arm.library else (twin, run)


def _conclude(contrasts: Sequence[Contrast], library: Library | None) -> tuple[Effect, str]:
    """Always on the same contrast, so that trying many arms cannot produce a lucky conclusion."""
    gain = next((c.auc for c in contrasts if (c.arm, c.baseline) == (TREATMENT, BASELINE)), None)
    if not library or not gain:
        return (
            "not tested",
            f"Whether a library helps was not tested: that takes the arms {BASELINE} and {TREATMENT}.",
        )
    name, unshown = library.version, "can't be shown to change the ranking of patches"
    if gain.low is None or gain.high is None:
        return "not shown", (
            f"{name} {unshown} at n={gain.n}: that takes scored right patches at {FEWEST_TASKS} tasks "
            "or more, and wrong ones at as many."
        )
    change = f"adding it to the task criterion moves AUC by {gain:+.3f}."
    if gain.low > 0:
        return "helps", f"{name} helps to rank patches: {change}"
    if gain.high < 0:
        return "hurts", f"{name} hurts the ranking of patches: {change}"
    return "not shown", f"{name} {unshown} at this n: {change}"


def _caveats(attempts: Sequence[Attempt], runs: Sequence[Graded], sampled: bool) -> Iterator[str]:
    if public := public_tasks((attempt.instance_id, attempt.task_hash) for attempt in attempts):
        yield f"{public}. A judge may remember the real fixes of public tasks, and do worse on yours."
    else:
        yield "If these tasks are public, the judge may remember their real fixes."
    if sampled:
        yield "The sample prefers tasks with both labels, so the whole pool's calibration may differ."
    if any(run.arm.ceiling for run in runs):
        yield (
            "A ceiling's criteria were chosen with a correct patch in view. It leaves out that patch and the "
            "tasks that have none, so compare it by its paired differences."
        )
    for run in runs:
        if errors := [verdict.error for verdict in (*run.labelled, *run.unlabelled) if verdict.score is None]:
            yield f"{run.arm.name} leaves out {len(errors)} unscored verdict(s), such as: {errors[0]}."


def _refuse_overwriting(folder: Path, arms: Sequence[Arm]) -> None:
    """Arms have everyday names, such as task.jsonl, so only an earlier evaluation's files are replaced."""
    marks = {_log_path(folder, arm): f'"run":"{arm.name}"' for arm in arms}
    for path, mark in (marks | {folder / "evaluation.json": '"contrasts"'}).items():
        if path.exists() and (text := path.read_text("utf-8", "replace")) and mark not in text:
            raise InputError(f"The results would overwrite {path}. Name another folder with -o.")


def _save(evaluation: Evaluation, runs: Sequence[Graded], folder: Path) -> None:
    labels = {row.id: row.resolved for row in evaluation.rows}
    for run in runs:
        lines = [LogLine.of_verdict(v, run=run.arm.name, resolved=labels[v.id]) for v in run.labelled]
        lines += [LogLine.of_verdict(v, run=run.arm.name) for v in run.unlabelled]
        write_log(_log_path(folder, run.arm), lines)
    with replacing(folder / "evaluation.json") as file:
        print(evaluation.model_dump_json(), file=file)


def _log_path(folder: Path, arm: Arm) -> Path:
    return folder / f"{arm.name}.jsonl"
