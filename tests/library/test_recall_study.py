import json
from pathlib import Path

from rubric_miner.pool import write_pool
from tests.library.samples import CALLERS, LESSONS, PROBES, mined


def test_recall_matches_a_count_by_hand(study):
    mined()
    write_pool(PROBES, Path("pool.jsonl"))
    with Path("matrix.jsonl").open("w") as matrix:
        for column, probe in enumerate(PROBES):
            applies = {lesson.id: int(lesson.probe_results[column]) for lesson in LESSONS}
            print(
                json.dumps({"id": probe.id, "applies": applies, "violated": {CALLERS.id: 0.6}}), file=matrix
            )
    printed = study("retrieval_recall", "base", "pool.jsonl", "matrix.jsonl", "-k", "1", "--try", "text=0")
    _, applicable, violated = printed.split("Recall at 1")
    assert "n=9" in applicable and "| most applicable first | 44.4% (" in applicable
    assert "n=4" in violated and "| most applicable first | 100.0% (" in violated
    assert "| random | 25.0% (" in violated and "| text=0 | 100.0% (" in violated
