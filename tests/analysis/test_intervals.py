import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from negprobe.analysis.intervals import clustered_interval
from negprobe.analysis.rates import estimate
from negprobe.protocols import Metric


def wilson(hits, n):
    return tuple(binomtest(hits, n).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (0, 12), (3, 10), (50, 50), (417, 1000)])
def test_one_row_a_sentence_gives_wilsons_interval(hits, n):
    outcomes = [1] * hits + [0] * (n - hits)
    assert clustered_interval(outcomes, [1] * n) == pytest.approx(wilson(hits, n))


def test_variants_that_always_agree_count_as_one():
    assert clustered_interval([20] * 3 + [0] * 7, [20] * 10) == pytest.approx(wilson(3, 10))


@pytest.mark.parametrize("sentences", [10, 40, 300])
@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.3, 1.7), (18, 2)])
def test_coverage_is_near_95_percent_when_sentences_differ(sentences, a, b):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(1000):
        trials = rng.integers(3, 18, sentences)
        low, high = clustered_interval(rng.binomial(trials, rng.beta(a, b, sentences)), trials)
        covered.append(low <= a / (a + b) <= high)
    assert 0.92 <= np.mean(covered) <= 0.99


def test_a_few_rows_of_very_unequal_weight_give_a_wide_interval():
    rows = pd.DataFrame(
        {"unit": [0, 1, 2], "weight": [30.0, 1, 1], "ok": True, "affected": [True, False, False]}
    )
    _, rate, low, high = estimate(rows, Metric("affected", "Affected", "they differ"))
    assert rate == pytest.approx(30 / 32)
    assert high - low > 0.7
