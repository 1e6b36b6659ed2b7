import shutil
from pathlib import Path

import numpy as np
import pytest

from rubric_miner.embedding import RETRIEVAL_MODEL, embed
from rubric_miner.library import Library, drop_lessons, export_library, import_library, merge_libraries
from rubric_miner.library.cases import patch_words, task_words
from rubric_miner.records.errors import InputError
from tests.library.samples import CALLERS, CLOCKS, LESSONS, LOCKS, diff, lesson, mined, published


def ids(hits):
    return [hit.lesson.id for hit in hits]


def test_probe_results_outrank_wording():
    quiet = lesson("Fix the deadlock of workers", results="0000")
    library = published(lessons=[quiet, CALLERS])
    assert ids(library.retrieve("Workers deadlock", mode="cosine")) == [quiet.id, CALLERS.id]
    best, _ = library.retrieve("Workers deadlock")
    assert best.lesson == CALLERS
    assert best.why.startswith("applies to 100% of probes")


def test_the_nearest_probes_decide_between_equal_rates():
    first, second = lesson("Do one thing", results="1100"), lesson("Keep it simple", results="0011")
    library = published(lessons=[first, second])
    assert ids(library.retrieve("Dates are off by one day", k=1)) == [first.id]
    assert ids(library.retrieve("A race between threads", k=1)) == [second.id]


@pytest.mark.parametrize("mode", ["probes", "cosine"])
def test_the_diff_is_read_behind_a_long_task(mode):
    library, task = published(lessons=[CLOCKS, LOCKS]), "It is broken, please help. " * 500
    assert ids(library.retrieve(task, diff("mutex_lock.release()"), 1, mode=mode)) == [LOCKS.id]
    assert ids(library.retrieve(task, diff("date.astimezone(utc_timezone)"), 1, mode=mode)) == [CLOCKS.id]


def test_the_fix_is_read_before_tests_and_the_issue_form_not_at_all():
    patch = diff("assert thing", "tests/test_core.py") + diff("import os") + diff("real_fix(x)")
    assert patch_words(patch) == patch_words(patch.replace("\n", "\r\n")) == "real fix x assert thing"
    assert task_words("Crash\n<!-- say\nwhy -->\n- [x] I searched\nSee https://example.org/a") == "Crash See"


def test_wordings_of_one_idea_do_not_fill_the_top():
    wordings = [
        lesson(f"Update {which} callers", results="1111") for which in ("all", "all the", "all of the")
    ]
    other = lesson("Convert time zones", results="1110")
    hits = published(lessons=[*wordings, other]).retrieve("Something is broken", k=4)
    assert other.id in ids(hits)[:2]
    assert "resembling a higher hit" in hits[-1].why
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_without_probe_results_faiss_agrees_with_brute_force_cosine():
    lessons = [lesson(f"{verb} {noun}") for verb in ("Lock", "Parse", "Sort") for noun in ("files", "dates")]
    hits = published(lessons=lessons, probes=[]).retrieve("Dates come out in the wrong order", k=4)
    *texts, query = embed(
        RETRIEVAL_MODEL, [*(each.gist for each in lessons), "Dates come out in the wrong order"]
    )
    similar = np.array(texts) @ query
    assert ids(hits) == [lessons[row].id for row in np.argsort(-similar)[:4]]
    assert [hit.score for hit in hits] == pytest.approx(sorted(similar, reverse=True)[:4], abs=1e-3)


def test_an_unmeasured_lesson_ranks_as_an_average_one():
    new = lesson("Escape user input")
    hits = published(lessons=[CALLERS, lesson("Sort keys", results="0000"), new]).retrieve("It is broken")
    assert (hits[1].lesson, hits[1].why.split(",")[0]) == (new, "never probed")


def test_sizes_filters_and_empty_things():
    library = mined()
    assert sorted(ids(library.retrieve("", "", k=10**9))) == sorted(each.id for each in LESSONS)
    assert set(ids(library.retrieve("A lock", categories=["Partial-Fix"]))) == {CLOCKS.id, CALLERS.id}
    assert library.retrieve_many([]) == []
    assert drop_lessons(library, ids=[each.id for each in LESSONS]).retrieve("task") == []
    for wrong in ({"k": 0}, {"mode": "magic"}, {"categories": ["partial"]}):
        with pytest.raises(InputError):
            library.retrieve("task", **wrong)


def test_many_gives_what_each_gives_alone():
    library, pairs = mined(), [("Wrong day", diff("day += 1")), ("Deadlock", ""), ("Wrong day", "")]
    assert library.retrieve_many(pairs, 3) == [library.retrieve(*pair, 3) for pair in pairs]


@pytest.mark.slow
def test_a_model_folder_serves_its_own_library_and_no_other():
    from sentence_transformers import SentenceTransformer

    SentenceTransformer("sentence-transformers/all-MiniLM-L12-v2").save("project/model")
    original = mined()
    export_library(original, "out.jsonl")
    library = import_library(
        "out.jsonl", "own", parent=original, embedder="project/model", root=Path("project/libraries")
    )
    assert (library.manifest.embedder.model, library.probes) == ("../../model", ())
    with pytest.raises(InputError, match="cannot serve"):
        merge_libraries([library, original])

    shutil.move("project", "moved")
    assert ids(Library.load("moved/libraries/own-v1").retrieve("A stuck lock", k=1, mode="cosine")) == [
        LOCKS.id
    ]
    with pytest.raises(InputError, match="does not give the vectors"):
        Library.load("base", embedder="moved/model").retrieve("A stuck lock")
