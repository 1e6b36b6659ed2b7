import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.embedding import cosines
from rubric_miner.mine.likeness import GROUP_SIZE, firing_patterns, group
from rubric_miner.records.lessons import Lesson
from tests.scripted import lesson

PATTERNS = st.lists(st.text("01", min_size=12, max_size=12), min_size=1, max_size=40)


def probed(patterns):
    return [Lesson(**lesson("extras", title=f"No. {n}")).probed(each) for n, each in enumerate(patterns)]


@given(PATTERNS, st.floats(-1, 1))
def test_groups_are_small_and_hold_each_lesson_once(patterns, at_least):
    lessons = probed(patterns)
    groups = group(lessons, [firing_patterns(lessons)], at_least)

    assert sorted(each.id for members in groups for each in members) == sorted(each.id for each in lessons)
    assert max(map(len, groups)) <= GROUP_SIZE


def test_firing_patterns_give_the_correlation():
    patterns = ["110010", "110011", "001101"]
    vectors = firing_patterns(probed(patterns))

    expected = np.corrcoef([list(map(int, pattern)) for pattern in patterns])
    np.testing.assert_allclose(cosines(vectors, vectors), expected, atol=1e-3)


def test_lessons_that_apply_everywhere_are_not_alike_for_that():
    lessons = probed(["1111", "1111", "1100", "1100"])
    assert [len(members) for members in group(lessons, [firing_patterns(lessons)], 0.6)] == [1, 1, 2]
