"""The score is fair to right translations, and falls with every kind of fault."""

import random

import pandas as pd
import pytest

import negprobe
from benchmarks.check import ceiling
from negprobe.checks.record import Rate

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")


@pytest.mark.parametrize("language", ceiling.LANGUAGES)
def test_right_translations_pass(language):
    score = ceiling.check_of(language, "rules").score
    assert score.n == 200
    assert score.rate >= 0.97


@pytest.mark.parametrize("count", [4, 20, 100])
def test_each_lost_negation_fails_one_item(checked, right, deaf, count):
    spoilt = checked(deaf(slice(count)))
    assert spoilt.score.rate == pytest.approx(right.score.rate - count / 200)
    assert spoilt.errors["dropped"].rate == pytest.approx(
        right.errors["dropped"].rate + count / 200
    )
    assert spoilt.score.rate + sum(rate.rate for rate in spoilt.errors.values()) == pytest.approx(1)


@pytest.mark.parametrize("phenomenon", ["prohibition", "affix", "two-negations"])
def test_the_phenomenon_with_a_fault_is_the_weakest(checked, deaf, phenomenon):
    assert checked(deaf(phenomenon)).weakest[0] == phenomenon


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (lambda source, right: "我不知道。", "unusable"),
        (lambda source, right: source, "unusable"),
        (lambda source, right: "", "unusable"),
        (lambda source, right: f"并非{right}", "invented"),
    ],
    ids=["constant", "copying", "silent", "always negating"],
)
def test_a_system_that_does_not_translate_scores_nothing(checked, answer, error):
    right = ceiling.right_translations("zh")
    result = checked({source: answer(source, text) for source, text in right.items()})
    assert result.score.rate <= 0.01
    assert result.errors[error].rate >= 0.99


def test_rubbish_in_place_of_errors_never_raises_the_score(checked, deaf):
    faults = deaf(slice(30))
    hidden = checked(dict.fromkeys(faults, "Error: rate limit exceeded"))
    assert hidden.score == checked(faults).score
    assert hidden.errors["unusable"].rate == pytest.approx(30 / 200)


def test_faults_in_a_real_translator_lower_its_score_by_their_share():
    options = {"pair": "en-ja", "limit": 160}
    healthy = negprobe.check(model="builtin", beam=1, judge="rules", **options)
    rows = healthy.rows[healthy.rows.phenomena != "free-npi"]
    half = rows.sample(frac=0.5, random_state=0)
    heard = dict(zip(half.negative, half.affirmative, strict=True))

    def spoilt(sentences):
        texts = [heard.get(sentence, sentence) for sentence in sentences]
        return negprobe.translate(texts, pair="en-ja", model="builtin", beam=1)

    score = negprobe.check(model=spoilt, judge="rules", **options).score
    expected = healthy.score.rate - 0.5 * (rows.outcome == "passed").sum() / 160
    assert score.low < expected < score.high < healthy.score.rate
    assert "|suite:1|items:" in healthy.signature


def test_the_items_of_one_line_count_as_one_unit_of_the_interval():
    outcomes = random.Random(0).choices(["passed", "dropped"], k=50)
    once = pd.DataFrame({"outcome": outcomes, "sentence_id": range(50)})
    single, doubled = Rate.of(once, "passed"), Rate.of(pd.concat([once, once]), "passed")
    assert doubled.n == 100
    assert doubled[:3] == pytest.approx(single[:3], abs=0.005)


def test_a_phenomenon_of_one_item_is_not_the_weakest(checked, deaf):
    items = ceiling.translated_items()
    faults = deaf(slice(100))
    items["phenomenon"] = items.phenomenon.where(items.phenomenon.isin(["free-npi"]), "common")
    items.loc[items.negative == next(iter(faults)), "phenomenon"] = "rare"
    assert checked(faults, items).weakest[0] == "common"


def test_gates_may_be_a_dictionary(checked, deaf):
    check = checked(deaf("never"), fail_under={"score": 0.5, "never": "90%"})
    assert {gate.name: gate.passed for gate in check.gates} == {"score": True, "never": False}
