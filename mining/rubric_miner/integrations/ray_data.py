"""Judging a Ray data set on several workers, within one budget."""

import pickle

import pyarrow
from ray.data import ActorPoolStrategy, Dataset

from rubric_miner.integrations.readiness import require_live
from rubric_miner.judge import Judge
from rubric_miner.records.errors import InputError


def grade_dataset(dataset: Dataset, judge: Judge, *, workers: int, batch_size: int = 64) -> Dataset:
    """Adds `score`, `reward`, `error` and `verdict` (JSON) to rows of a pool.

    Each worker may spend an equal share of the judge's `max_cost`, each time that the data set is run.
    """
    if workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}.")
    require_live(judge.models, "A Ray worker")
    return dataset.map_batches(
        GradeBatch,
        fn_constructor_args=(_with_share(judge, workers),),
        batch_format="pyarrow",
        batch_size=batch_size,
        compute=ActorPoolStrategy(size=workers),
        max_restarts=0,  # a worker that came back would have a fresh budget
    )


class GradeBatch:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        verdicts = self.judge.grade_all(batch.to_pylist())
        added = {
            "score": pyarrow.array([verdict.score for verdict in verdicts], pyarrow.float64()),
            "reward": pyarrow.array([verdict.reward for verdict in verdicts], pyarrow.float64()),
            "error": pyarrow.array([verdict.error for verdict in verdicts], pyarrow.string()),
            "verdict": pyarrow.array([verdict.model_dump_json() for verdict in verdicts], pyarrow.string()),
        }
        if taken := sorted(added.keys() & batch.column_names):
            raise InputError(f"The data set already has {', '.join(taken)}. Drop or rename those columns.")
        return pyarrow.table({name: batch[name] for name in batch.column_names} | added)


def _with_share(judge: Judge, workers: int) -> Judge:
    copy: Judge = pickle.loads(pickle.dumps(judge))
    for workspace in {model.workspace for model in copy.models}:
        workspace.max_cost /= workers
        workspace.folder = workspace.folder.absolute()
    return copy
