import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, quantile_test

from rubric_miner.stats import (
    Estimate,
    corrected_rate,
    grouped_rate,
    mcnemar,
    median,
    paired_difference,
    rate,
)

counts = st.integers(0, 300)


def alone(count, n):
    return [(number, number < count) for number in range(n)]


@given(counts, counts)
def test_a_rate_has_wilsons_interval(count, rest):
    wilson = binomtest(count, count + rest + 1).proportion_ci(method="wilson")
    for share in (rate(count, count + rest + 1), grouped_rate(alone(count, count + rest + 1))):
        assert (share.low, share.high) == pytest.approx(wilson, abs=1e-9)


@pytest.mark.parametrize("count", [0, 7, 20])
def test_copies_within_a_group_add_no_certainty(count):
    copied, once = grouped_rate(alone(count, 20) * 10), rate(count, 20)
    assert (copied.count, copied.n) == (count * 10, 200)
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


@given(counts, counts)
def test_mcnemar_is_the_exact_binomial_test(won, lost):
    assert mcnemar(won, lost) == pytest.approx(binomtest(won, won + lost).pvalue if won + lost else 1)


@given(st.lists(st.integers(0, 1000), min_size=6, max_size=80))
def test_a_median_has_the_exact_interval(values):
    assert (median(values).low, median(values).high) == quantile_test(values).confidence_interval()
    assert median(values[:5]).low is None


def test_mcnemar_takes_counts_beyond_floats():
    assert mcnemar(1100, 1000) == pytest.approx(binomtest(1100, 2100).pvalue)


def test_a_paired_difference_covers_the_truth():
    draw, covered = random.Random(0), 0
    for _ in range(1000):
        pairs = draw.choices("wl=", [0.15, 0.05, 0.8], k=60)
        difference = paired_difference(pairs.count("w"), pairs.count("l"), 60)
        covered += difference.low <= 0.10 <= difference.high
    assert 935 <= covered <= 985


def test_a_corrected_rate_undoes_the_judges_errors():
    # 40% true: 0.4 * 0.9 + 0.6 * 0.3 = 54% passed.
    corrected = corrected_rate(alone(540, 1000), alone(90, 100), alone(30, 100))
    assert corrected.value == pytest.approx(0.4)
    fewer_labels = corrected_rate(alone(540, 1000), alone(18, 20), alone(6, 20))
    fewer_others = corrected_rate(alone(27, 50), alone(90, 100), alone(30, 100))
    for wider in (fewer_labels, fewer_others):
        assert wider.low < corrected.low < corrected.high < wider.high


@pytest.mark.parametrize(("truth", "hits", "slips"), [(0.4, 0.9, 0.3), (0.8, 0.98, 0.5)])
def test_a_corrected_rate_covers_the_truth(truth, hits, slips):
    draw, covered = random.Random(0), 0

    def sample(share, n):
        return [(number, draw.random() < share) for number in range(n)]

    for _ in range(300):
        seen = sample(truth * hits + (1 - truth) * slips, 150)
        corrected = corrected_rate(seen, sample(hits, 40), sample(slips, 40))
        covered += corrected.low is not None and corrected.low <= truth <= corrected.high
    assert 276 <= covered <= 297


def test_nothing_is_corrected_for_a_judge_no_better_than_chance():
    assert corrected_rate(alone(5, 10), alone(5, 10), alone(5, 10)).value is None
    assert corrected_rate(alone(5, 10), [], alone(5, 10)).value is None


def test_an_estimate_shows_only_what_it_knows():
    assert f"{Estimate(0.05, -0.01, 0.1, 80):+.0%}" == "+5% (-1% to +10%, n=80)"
    assert str(Estimate(0.5, None, None, 4)) == "0.50 (n=4)"
    assert str(Estimate(None, None, None, 0)) == "-"
