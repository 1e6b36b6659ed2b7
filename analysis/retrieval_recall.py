"""How many of the lessons that apply, and of those that are violated, each way of ranking puts in its top k.

    python analysis/retrieval_recall.py LIBRARY ATTEMPTS MATRIX [-k 12] [--try nearby=0,text=0.5]...

MATRIX is model-labelled JSON Lines, one line an attempt:
{"id": ATTEMPT, "applies": {LESSON: p}, "violated": {LESSON: p}}. A missing or null cell counts neither way.
"""

import json
from dataclasses import replace

import numpy as np
from study import run

from rubric_miner.embedding import dequantise, embed
from rubric_miner.library import Library
from rubric_miner.library.cases import embed_cases
from rubric_miner.library.folders import LESSON_VECTORS
from rubric_miner.library.retrieval import COSINE, DEFAULT
from rubric_miner.pool import load_attempts
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import numbered_lines, read_text

RESAMPLES = 2000


def relevant(library, rows):
    """Attempt-by-lesson masks."""
    applies, violated = (
        np.array([[row[field].get(lesson.id) for lesson in library.lessons] for row in rows], float)
        for field in ("applies", "violated")
    )
    return {"applicable": applies >= 0.5, "violated": applies * violated >= 0.5}


def retrieved(library, attempts, k, trials):
    """For each method, the chance that each lesson is in each attempt's top k."""
    pairs = [(attempt.problem_statement, attempt.model_patch) for attempt in attempts]
    cases, size = embed_cases(library.embedder, pairs), len(library.lessons)

    def top(scores):
        return np.argsort(np.argsort(-scores, kind="stable")) < k

    def ranked(ranking):
        found = ({hit.lesson.id for hit in hits} for hits in library.retriever.rank(*cases, k, ranking))
        return np.array([[lesson.id in ids for lesson in library.lessons] for ids in found])

    joined = embed(library.embedder.model, [f"{task}\n{patch}" for task, patch in pairs])
    return {
        "random": np.full(size, min(k / size, 1)),
        "cosine, task and diff as one text": top(joined @ dequantise(library.vectors(LESSON_VECTORS)).T),
        "cosine": ranked(COSINE),
        "most applicable first": top(np.array([lesson.applicability or 0 for lesson in library.lessons])),
        "default": ranked(DEFAULT),
        **{trial: ranked(replace(DEFAULT, **constants(trial))) for trial in trials},
    }


def constants(trial):
    return {name: json.loads(value) for name, value in (part.split("=") for part in trial.split(","))}


def share(parts, wholes, weights):
    """A ratio of sums over attempts, with its 95% interval over the resamples in `weights`."""
    if not wholes.sum():
        return "-"
    weights = weights[weights @ wholes > 0]
    low, high = np.percentile(weights @ parts / (weights @ wholes), [2.5, 97.5])
    return f"{parts.sum() / wholes.sum():.1%} ({low:.1%} to {high:.1%})"


def main(library, attempts, matrix, *, k, trials):
    library = Library.load(library)
    rows = [json.loads(line) for _, line in numbered_lines(read_text(matrix))]
    known = {attempt.id: attempt for attempt in load_attempts(attempts)}
    if strangers := [row["id"] for row in rows if row["id"] not in known]:
        raise InputError(
            f"{len(strangers)} attempts of the matrix, such as {strangers[0]}, are not in the file"
        )
    if unlabelled := {each.id for each in library.lessons} - {id for row in rows for id in row["applies"]}:
        raise InputError(f"the matrix has no label for {len(unlabelled)} lessons, such as {min(unlabelled)}")
    attempts = [known[row["id"]] for row in rows]

    # Attempts at one task are alike, so whole tasks are resampled.
    tasks, task_of = np.unique([attempt.task_hash for attempt in attempts], return_inverse=True)
    even = np.full(len(tasks), 1 / len(tasks))
    weights = np.random.default_rng(0).multinomial(len(tasks), even, RESAMPLES)[:, task_of]

    print(f"{library.version}: {len(library.lessons)} lessons; {len(rows)} attempts at {len(tasks)} tasks")
    methods = retrieved(library, attempts, k, trials)
    for kind, mask in relevant(library, rows).items():
        total = mask.sum(axis=1)
        found = {name: (mask * chosen).sum(axis=1) for name, chosen in methods.items()}
        found["the best possible"] = np.minimum(total, k)
        print(f"\nRecall at {k} of {kind} lessons (n={total.sum()}, model-labelled; 95% intervals)\n")
        print("| ranking | recall | misses, against cosine's | gain on most applicable first |\n|-|-|-|-|")
        for name, count in found.items():
            misses = share(total - count, total - found["cosine"], weights)
            gain = share(count - found["most applicable first"], total, weights)
            print(f"| {name} | {share(count, total, weights)} | {misses} | {gain} |")


if __name__ == "__main__":
    trials = {"dest": "trials", "action": "append", "default": [], "help": "other Ranking constants"}
    run(main, __doc__, {"-k": {"type": int, "default": 12}, "--try": trials})
