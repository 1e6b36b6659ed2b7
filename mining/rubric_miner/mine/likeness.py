"""How alike lessons are, in whole numbers, so that every machine and every rerun forms the same groups."""

import base64
from collections.abc import Sequence

import numpy as np

from rubric_miner.embedding import Quantised, cosines, embed, quantise
from rubric_miner.mine.run import Run
from rubric_miner.records.digests import digest
from rubric_miner.records.lessons import APPLIES, Lesson

GROUP_SIZE = 8


def meanings(run: Run, texts: Sequence[str]) -> Quantised:
    """Stored with the answers: a vector computed again may differ in its last digit, and regroup lessons."""
    model, store = run.settings.dedup_model, run.judge.workspace.store
    keys = {text: digest(model, text)[:32] for text in texts}
    stored = store.recall("vector", keys.values())
    if missing := [text for text, key in keys.items() if key not in stored]:
        vectors = quantise(embed(model, missing)).astype("<i2")
        new = {
            keys[text]: base64.b64encode(row.tobytes()).decode()
            for text, row in zip(missing, vectors, strict=True)
        }
        store.remember("vector", new)
        stored |= new
    rows = [np.frombuffer(base64.b64decode(stored[keys[text]]), "<i2") for text in texts]
    return np.array(rows, dtype=np.int16) if rows else np.empty((0, 0), np.int16)


def firing_patterns(lessons: Sequence[Lesson]) -> Quantised:
    """Vectors whose cosine is the correlation of two lessons' probe results."""
    fired = np.array([[letter == APPLIES for letter in lesson.probe_results] for lesson in lessons], np.int64)
    centred = fired * fired.shape[1] - fired.sum(axis=1, keepdims=True)
    lengths = np.sqrt((centred**2).sum(axis=1, keepdims=True))
    return quantise((centred / np.maximum(lengths, 1)).astype(np.float32))


def group(lessons: Sequence[Lesson], views: Sequence[Quantised], at_least: float = -1) -> list[list[Lesson]]:
    """Each lesson not yet grouped gathers its nearest free neighbours; near in any one view is near."""
    free = np.ones(len(lessons), dtype=bool)
    groups = []
    for start in range(0, len(lessons), 256):
        nearness = np.max([cosines(view[start : start + 256], view) for view in views], axis=0)
        for seed, row in enumerate(nearness, start):
            if not free[seed]:
                continue
            free[seed] = False
            near = np.flatnonzero(free & (row >= at_least))
            nearest = near[np.argsort(-row[near], kind="stable")[: GROUP_SIZE - 1]]
            free[nearest] = False
            groups.append([lessons[member] for member in (seed, *nearest)])
    return groups
