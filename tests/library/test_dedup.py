import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.embedding import cosines, quantise
from rubric_miner.library import dedup, deduplicate
from rubric_miner.records.errors import InputError
from tests.library.samples import lesson, source


def at_angles(*degrees):
    return quantise(np.c_[np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_the_more_applicable_lesson_stays_with_both_provenances():
    rare = lesson("Rare", results="10", sources=[source("a", flagged=True, spared=True)], replaces=["older"])
    common = lesson("Common", results="11", sources=[source("b", flagged=True, spared=True)])
    (kept,), (gone,) = deduplicate([rare, common], at_angles(0, 10))
    assert (kept.id, kept.replaces) == (common.id, (rare.id, "older"))
    assert kept.sources == (*common.sources, source("a"))
    assert (gone.lesson, gone.into, gone.reason) == (rare, common.id, f"cosine 0.98 with {common.id}")


def test_likeness_does_not_chain_through_a_dropped_lesson():
    lessons = [lesson("A", results="111"), lesson("B", results="110"), lesson("C", results="100")]
    assert [each.title for each in deduplicate(lessons, at_angles(0, 20, 40))[0]] == ["A", "C"]


def test_copies_become_one_lesson_and_keep_their_checks():
    copies = [lesson("Same", sources=[source(name, flagged=True)]) for name in "aba"]
    (kept,), dropped = deduplicate(copies, at_angles(0, 90, 0))
    assert kept.sources == (source("a", flagged=True), source("b", flagged=True))
    assert (kept.replaces, len(dropped)) == ((), 2)


def test_no_lessons_and_a_wrong_threshold():
    assert deduplicate([], np.zeros((0, 0), np.int16)) == ([], [])
    with pytest.raises(InputError, match="threshold is 90"):
        deduplicate([], np.zeros((0, 0), np.int16), 90)


@given(st.lists(st.tuples(st.integers(0, 359), st.integers(0, 4)), min_size=1, max_size=25), st.randoms())
def test_blocks_agree_with_a_plain_loop_in_any_order(points, random):
    lessons = [lesson(f"Lesson {n}", applicability=share / 4) for n, (_, share) in enumerate(points)]
    vectors = at_angles(*(angle for angle, _ in points))
    similar, expected = cosines(vectors, vectors), []
    for row in sorted(range(len(lessons)), key=lambda row: (-lessons[row].applicability, lessons[row].id)):
        if all(similar[row, other] < 0.9 for other in expected):
            expected.append(row)
    order = random.sample(range(len(lessons)), len(lessons))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dedup, "_BLOCK", 4)
        kept, dropped = deduplicate([lessons[row] for row in order], vectors[order])
    assert [each.id for each in kept] == [lessons[row].id for row in order if row in expected]
    assert len(kept) + len(dropped) == len(lessons)
    assert {entry.into for entry in dropped} <= {each.id for each in kept}
