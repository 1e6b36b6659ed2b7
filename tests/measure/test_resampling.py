import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest, bootstrap, mannwhitneyu
from sklearn.metrics import brier_score_loss, roc_auc_score

from rubric_miner.measure.resampling import Bootstrap, Scored, auc, best_of_n, brier, mean

ROWS = st.lists(st.builds(Scored, st.integers(0, 5), st.booleans(), st.integers(0, 4).map(lambda n: n / 4)))


def noisy(rng, labels, skill=1.0):
    return [Scored(n // 4, bool(label), label * skill + rng.normal()) for n, label in enumerate(labels)]


@given(ROWS, st.lists(st.integers(1, 3), min_size=6, max_size=6))
def test_weighted_measures_match_scikit_learn(rows, drawn):
    labels, scores = [row.resolved for row in rows], [row.score for row in rows]
    assume(len(set(labels)) == 2)
    weights, of_rows = np.array([drawn], float), [drawn[row.task] for row in rows]

    assert auc(rows).of(weights) == pytest.approx(roc_auc_score(labels, scores, sample_weight=of_rows))
    assert brier(rows).of(weights) == pytest.approx(brier_score_loss(labels, scores, sample_weight=of_rows))


def test_the_interval_is_scipys_when_it_resamples_tasks():
    rng = np.random.default_rng(0)
    rows = noisy(rng, rng.random(240) < 0.5)
    labels = np.array([row.resolved for row in rows]).reshape(60, 4)
    scores = np.array([row.score for row in rows]).reshape(60, 4)

    def of(tasks):
        right, wrong = scores[tasks][labels[tasks]], scores[tasks][~labels[tasks]]
        return mannwhitneyu(right, wrong).statistic / len(right) / len(wrong)

    theirs = bootstrap([np.arange(60)], of, method="percentile", n_resamples=1000, rng=rng)
    ours = Bootstrap(60, 0).estimate(auc(rows))
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.01)


def test_more_rollouts_of_the_same_tasks_add_no_certainty():
    rng = np.random.default_rng(0)
    rows = noisy(rng, rng.random(120) < 0.5)
    once, copied = (Bootstrap(30, 0).estimate(auc(each)) for each in (rows, rows * 5))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_equally_good_arms_are_seldom_told_apart():
    rng, resamples, false_alarms = np.random.default_rng(0), Bootstrap(25, 0), 0
    for _ in range(200):
        labels = rng.random(100) < 0.5
        gap = resamples.estimate(auc(noisy(rng, labels)) - auc(noisy(rng, labels)))
        false_alarms += gap.low > 0 or gap.high < 0
    assert 2 <= false_alarms <= 20


def test_best_of_n_splits_ties_and_skips_tasks_with_no_choice():
    won = [Scored(0, True, 0.9), Scored(0, False, 0.2)]
    tied = [Scored(1, True, 0.5), Scored(1, False, 0.5), Scored(1, False, 0.5), Scored(1, True, 0.1)]
    picked = Bootstrap(3, 0).estimate(best_of_n([*won, *tied, Scored(2, True, 1)]))
    assert (picked.value, picked.n) == (pytest.approx((1 + 1 / 3) / 2), 2)


def test_few_tasks_give_no_interval_and_one_label_no_value():
    resamples = Bootstrap(9, 0)
    assert resamples.estimate(mean((task, task % 2) for task in range(9))).low is None
    assert resamples.estimate(auc([Scored(0, True, 1)])).value is None
    assert resamples.estimate(mean([])).value is None


def test_tasks_that_all_agree_give_no_certainty():
    rows = [Scored(task, right, right) for task in range(12) for right in (True, False)]
    resamples, wilson = Bootstrap(12, 0), binomtest(12, 12).proportion_ci(method="wilson")
    for perfect in map(resamples.estimate, (auc(rows), best_of_n(rows))):
        assert (perfect.value, perfect.low, perfect.high) == pytest.approx((1, *wilson))
    none = resamples.estimate(auc(rows) - auc(rows))
    assert (none.low, none.value, none.high) == pytest.approx((wilson.low - 1, 0, 1 - wilson.low))
