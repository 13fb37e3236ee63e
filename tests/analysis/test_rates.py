import math

import pandas as pd
import pytest

import negprobe
from negprobe.protocols import Translation

# Ten variants of three sentences, worked out on paper.
TABLE = {
    "A not b c": "我不去",
    "not A b c": "我不去",  # -1: the same
    "A b not c": "我不想去",  # +1: differs, still negated
    "A b c not": "我去",  # +2: negation lost
    "D e not f": "他来",  # an original whose translation is not negated
    "not D e f": "他不来",  # -2: negation gained
    "D not e f": "他来",  # -1: the same
    "D e f not": "",  # +1: can't be judged
    "G not h i j": "我不吃也不喝",
    "not G h i j": "我不吃也喝",  # -1: one of two negations lost
    "G h not i j": "我吃",  # +1: negation lost
    "G h i not j": Translation("我我我", "truncated"),  # +2: can't be judged
    "G h i j not": "我不吃也不喝",  # +3: the same
}
SENTENCES = ["A not b c", "D e not f", "G not h i j"]


@pytest.fixture
def worked(table_translator):
    with pytest.warns(negprobe.NegprobeWarning, match="in no rate"):
        return negprobe.run(
            SENTENCES, perturb="shuffle", pair="en-zh", model=table_translator(TABLE)
        )


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("affected", {0: (5, 8), 1: (3, 5), 2: (2, 2), 3: (0, 1)}),
        ("polarity_changed", {0: (3, 8), 1: (1, 5), 2: (2, 2), 3: (0, 1)}),
        ("no_cue", {0: (3, 8), 1: (2, 5), 2: (1, 2), 3: (0, 1)}),
        ("negation_lost", {0: (2, 6), 1: (1, 4), 2: (1, 1), 3: (0, 1)}),
        ("fewer_cues", {0: (3, 6), 1: (2, 4), 2: (1, 1), 3: (0, 1)}),
    ],
)
def test_each_rate_overall_and_by_distance(worked, metric, expected):
    rates = worked.rates[worked.rates.metric == metric].fillna({"distance": 0})
    assert {row.distance: (row.rate, row.n) for row in rates.itertuples()} == {
        distance: (hits / n, n) for distance, (hits, n) in expected.items()
    }
    assert ((rates.low <= rates.rate) & (rates.rate <= rates.high)).all()


def test_rows_that_cannot_be_judged_are_counted_and_have_no_polarity(worked):
    assert worked.counts["rows"] == {"ok": 8, "empty": 1, "truncated": 1}
    unjudged = worked.rows[worked.rows.status != "ok"]
    assert unjudged[["negated", "affected", "no_cue", "negation_lost"]].isna().all(axis=None)


def test_a_failed_original_fails_its_variants_and_leaves_no_rate(table_translator):
    model = table_translator({"A not b": "。"}, default="我去")
    with pytest.warns(negprobe.NegprobeWarning):
        run = negprobe.run(["A not b"], perturb="shuffle", pair="en-zh", model=model)
    assert list(run.rows.status) == ["empty", "empty"]
    assert (run.rates.n == 0).all()
    assert all(map(math.isnan, run.rates.rate))


def test_repeating_a_sentence_does_not_narrow_the_interval(table_translator):
    def rates(sentences):
        model = table_translator(TABLE)
        return negprobe.run(sentences, perturb="shuffle", pair="en-zh", model=model).rates

    once, often = rates(["A not b c"]), rates(["A not b c"] * 20)
    pd.testing.assert_frame_equal(once.drop(columns="n"), often.drop(columns="n"))
