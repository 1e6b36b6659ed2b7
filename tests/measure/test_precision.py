import shlex

import pytest

from rubric_miner import InputError
from rubric_miner.measure import rubric_precision
from tests.measure.logs import flagging, found, saved, verdict


def test_categories_are_held_against_the_base_rate():
    (run,) = rubric_precision(flagging(library="shop-v1")).runs
    assert run.base_rate.value == 0.4
    assert [(c.name, c.flags, c.unresolved.count, c.standing) for c in run.categories] == [
        ("verification theatre", 50, 20, "no better"),
        ("partial fix", 22, 20, "better"),
        ("scope creep", 2, 0, "unclear"),
    ]
    assert run.drop_command == "rubric-miner library drop shop-v1 --category 'verification theatre'"
    assert not run.held_out


def test_a_category_with_a_good_lesson_loses_only_its_weak_one():
    (run,) = rubric_precision(flagging(category="partial fix")).runs
    assert run.drop_command == "rubric-miner library drop LIBRARY --id noise"


def test_a_name_stays_one_word_of_the_command():
    name = "it's $(odd); very"
    (run,) = rubric_precision(flagging(category=name)).runs
    assert shlex.split(run.drop_command)[-2:] == ["--category", name]


def test_criteria_of_no_library_are_never_offered_for_dropping():
    (run,) = rubric_precision(flagging(category="written criterion")).runs
    assert (run.categories[0].standing, run.drop_command) == ("no better", None)


def test_only_final_verdicts_count_and_benchmarks_are_named():
    task = "astropy__astropy-12907"
    log = saved("agent.jsonl", verdict(task, found("early")), verdict(task, found("late"), resolved=False))
    (run,) = rubric_precision(log).runs
    assert [(lesson.name, lesson.standing) for lesson in run.lessons] == [("late", "unclear")]
    assert run.held_out
    assert "swe-bench-verified" in run.caveats[0]


def test_outcomes_are_needed():
    with pytest.raises(InputError, match="--labels"):
        rubric_precision(saved("agent.jsonl", verdict("a")))


def test_a_scorecards_own_criteria_are_not_offered_for_dropping():
    (run,) = rubric_precision(flagging(category="mail", scorecard="mail")).runs
    assert (run.categories[0].standing, run.drop_command) == ("no better", None)
