import numpy as np
import pytest
from scipy import stats

import negprobe
from negprobe.analysis import bootstrap


def bootstrap_difference(sentences):
    return bootstrap.bootstrap_difference(bootstrap.Totals(*sentences.T))


def clustered(rng, sentences, first, second):
    """Sentences of 1 to 12 rows whose own tendency moves both sides' rates together."""
    trials, tendency = rng.integers(1, 13, sentences), rng.uniform(0.2, 1.8, sentences)
    hits = [rng.binomial(trials, rate * tendency) for rate in [first, second]]
    return np.column_stack([hits[0], trials, hits[1], trials]).astype(float)


def test_the_interval_is_that_of_scipys_paired_bootstrap():
    totals = clustered(np.random.default_rng(0), 600, 0.4, 0.3)

    def difference(a, m, b, n, axis=-1):
        return a.sum(axis) / m.sum(axis) - b.sum(axis) / n.sum(axis)

    expected = stats.bootstrap(
        totals.T, difference, paired=True, method="percentile", n_resamples=4000, rng=1
    ).confidence_interval
    observed, low, high, _ = bootstrap_difference(totals)
    assert observed == pytest.approx(difference(*totals.T))
    assert (low, high) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(("wins", "losses"), [(40, 25), (30, 30), (22, 8)])
def test_with_one_row_a_sentence_p_is_near_mcnemars(wins, losses):
    totals = np.array([[1, 1, 0, 1]] * wins + [[0, 1, 1, 1]] * losses + [[1, 1, 1, 1]] * 200)
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert bootstrap_difference(totals.astype(float))[3] == pytest.approx(expected, abs=0.02)


def test_for_a_subset_p_is_near_fishers_against_the_rest():
    inside, outside = [[1, 1, 1, 1]] * 45 + [[0, 1, 0, 1]] * 35, [[0, 0, 1, 1]] * 340
    totals = np.array(inside + outside + [[0, 0, 0, 1]] * 160, dtype=float)
    expected = stats.fisher_exact([[45, 35], [340, 160]]).pvalue
    assert bootstrap_difference(totals)[3] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("sentences", "first", "second"), [(150, 0.4, 0.3), (15, 0.4, 0.3), (30, 0.03, 0.01)]
)
def test_intervals_cover_and_equal_rates_are_seldom_called_different(sentences, first, second):
    rng = np.random.default_rng(sentences)
    results = [bootstrap_difference(clustered(rng, sentences, first, second)) for _ in range(150)]
    assert np.mean([low <= first - second <= high for _, low, high, _ in results]) >= 0.92
    nulls = [bootstrap_difference(clustered(rng, sentences, first, first))[3] for _ in range(100)]
    assert np.mean(np.array(nulls) < 0.05) <= 0.08


def test_a_small_steady_difference_in_long_sentences_is_seen():
    totals = np.array([[2.0, 27, 0, 27]] * 25 + [[0, 27, 0, 27]] * 15)
    _, low, high, p = bootstrap_difference(totals)
    assert 0.02 < low < high < 0.065
    assert p < 0.01


def test_sentences_that_all_agree_still_leave_doubt():
    observed, low, high, p = bootstrap_difference(np.array([[1.0, 1, 1, 1]] * 10))
    assert low < observed == 0 < high
    assert p == 1


def literal(sentences):
    """Negates what has "not" in third place, and is led into it by "anything"."""
    return [
        "" if "broken" in text and "not" not in text
        else "我不去" if text.split()[2:3] == ["not"] or "anything" in text
        else "我去"
        for text in sentences
    ]  # fmt: skip


@pytest.fixture(scope="module")
def run():
    sentences = [f"Tom{n} did not see anything there." for n in range(10)]
    sentences += [f"Ann{n} did not see the old red car near here." for n in range(30)]
    sentences += ["Bob did not see the broken car.", "Bob did not come and never wrote anything."]
    sentences += ["Did you see anything?", "Have you ever been there?", "Tom is here."]
    names = ["remove", "remove-control", "npi", "npi-ablate", "npi-licensed", "insert", "shuffle"]
    return negprobe.run(sentences, perturb=names, pair="en-zh", model=literal)


def gap(run, perturbation, against):
    table = run.differences.set_index(["perturbation", "against", "metric"])
    return table.loc[perturbation, against, "polarity_changed"]


def test_a_control_is_compared_on_the_rows_that_both_could_judge(run):
    rows = run.rows[run.rows.sentence_id != 41].groupby("perturbation").polarity_changed.mean()
    found = gap(run, "remove", "remove-control")
    assert (found.n, found.n_against, found.rate) == (40, 40, 30 / 40)
    assert found.difference == pytest.approx(rows["remove"] - rows["remove-control"])


def test_an_item_that_keeps_the_negation_alive_shows_in_both_tests(run):
    ablation, against_removal = gap(run, "npi", "npi-ablate"), gap(run, "npi", "remove")
    assert (ablation.rate, ablation.rate_against) == (0, 1)
    assert (against_removal.n, against_removal.n_against) == (10, 40)
    assert max(ablation.p, against_removal.p) < 0.01


def test_the_affirmative_probes_have_metrics_of_their_own(run, tmp_path):
    rates = run.rates.query("distance.isna()").set_index(["perturbation", "metric"]).sort_index()
    assert list(rates.loc["npi-licensed", "negation_invented"][["n", "rate"]]) == [2, 0.5]
    assert list(rates.loc["insert", "stayed_affirmative"][["n", "rate"]]) == [1, 0]
    assert run.rows.negation_invented.notna().sum() == 2
    assert "negation_invented" not in rates.loc["remove"].index


@pytest.mark.parametrize(
    ("by", "perturbation", "expected"),
    [
        ("npi", "npi", {"anything": 10}),
        ("other_cues", "remove", {"no other cue": 40, "other cues": 1}),
        ("length", "remove", {"1–7 words": 10, "8–12 words": 31}),
        ("direction", "shuffle", {"left": 84, "right": 10 * 3 + 30 * 7 + 4 + 5}),
    ],
)
def test_rates_are_broken_down_by_group(run, by, perturbation, expected):
    table = run.rates_by(by).query("metric == 'affected' and perturbation == @perturbation")
    assert dict(table[table.distance.isna()][["group", "n"]].to_numpy()) == expected
