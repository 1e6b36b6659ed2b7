"""Precision and recall of cosine dedup and of the curator's merges, on model-labelled pairs of lessons.

Usage: python analysis/duplicate_pairs.py PLAIN MERGED JUDGE

PLAIN was mined with --no-broaden and MERGED with the defaults, from the same drafts. Pairs are sampled in
strata and weighted back, since few of all pairs are duplicates. Prints one JSON object; with a `files:`
judge it exits with 3 until every request is answered.
"""

import json
import random
from collections import defaultdict
from itertools import combinations

import numpy as np
from study import run

from rubric_miner import Library, Model
from rubric_miner.embedding import embed
from rubric_miner.models import Answer, Reply, Request, ask
from rubric_miner.prompts import fence

PAIRS_A_STRATUM = 50
COSINE_BANDS = (0.5, 0.65)
QUESTION = (
    "You are given two lessons for reviewing patches. Say whether they are the same lesson: they warn of "
    "the same underlying mistake, so that a library should hold one lesson with the checks of both. A shared "
    'situation or category is not enough. Reply with one JSON object: {"same": true or false}.'
)


class Sameness(Reply):
    same: bool


def main(plain_name: str, merged_name: str, judge: str) -> None:
    plain = Library.load(plain_name)
    drafts = [*plain.lessons, *(entry.lesson for entry in plain.dropped if entry.stage == "dedup")]
    merged_into = {e.lesson.id: e.into for e in Library.load(merged_name).dropped if e.stage == "merge"}

    def fate(lesson_id: str) -> str:
        return fate(merged_into[lesson_id]) if lesson_id in merged_into else lesson_id

    vectors = embed(plain.dedup_model, [draft.gist for draft in drafts])

    strata = defaultdict(list)
    for (i, a), (j, b) in combinations(enumerate(drafts), 2):
        cosine = round(float(vectors[i] @ vectors[j]), 4)
        merged = fate(a.id) == fate(b.id)
        band = 0 if cosine >= 0.90 or merged else int(np.digitize(cosine, COSINE_BANDS))
        strata[cosine >= 0.90, merged, band].append((a, b))
    chance = random.Random(0)
    sample = [
        (stratum, pair)
        for stratum, pairs in sorted(strata.items())
        for pair in chance.sample(pairs, min(PAIRS_A_STRATUM, len(pairs)))
    ]

    model = Model(judge)
    requests = [
        Request(model, (QUESTION, *(fence("lesson", lesson.as_prompt()) for lesson in pair)), Sameness)
        for _, pair in sample
    ]
    labels = defaultdict(list)
    for (stratum, _), outcome in zip(sample, ask(requests, "Labelling pairs"), strict=True):
        if isinstance(outcome, Answer):
            labels[stratum].append(outcome.reply.same)

    duplicates = {stratum: len(strata[stratum]) * np.mean(same) for stratum, same in labels.items()}
    report = {"lessons": len(drafts), "labelled_pairs": sum(map(len, labels.values()))}
    for place, method in enumerate(("dedup", "merge")):
        claimed = sum(len(pairs) for stratum, pairs in strata.items() if stratum[place])
        right = sum(count for stratum, count in duplicates.items() if stratum[place])
        precision = right / claimed if claimed else None
        report[method] = {
            "pairs": claimed,
            "precision": precision,
            "recall": right / sum(duplicates.values()),
        }
    report["strata"] = [
        dict(zip(("dedup", "merge", "band"), stratum, strict=True))
        | {"pairs": len(strata[stratum]), "labelled": len(same), "same": sum(same)}
        for stratum, same in labels.items()
    ]
    print(json.dumps(report))


if __name__ == "__main__":
    run(main, __doc__)
