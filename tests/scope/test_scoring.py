import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from negprobe import NegprobeError, NegprobeWarning, scope
from negprobe.scope import Counts, Negation, Scores, Sentence, score

GOLD = "[I] [do] {not} [know] , Ann"


@pytest.mark.parametrize(
    ("gold", "system", "cues", "scopes", "tokens"),
    [
        # As (right, false, missed).
        (GOLD, GOLD, (1, 0, 0), (1, 0, 0), (3, 0, 0)),
        (GOLD, "[I] [do] {not} [know] [,] Ann", (1, 0, 0), (1, 0, 0), (3, 0, 0)),
        (GOLD, "I [do] {not} [know] , [Ann]", (1, 0, 0), (0, 0, 1), (2, 1, 1)),
        (GOLD, "I do not know , Ann", (0, 0, 1), (0, 0, 1), (0, 0, 3)),
        (GOLD, "[I] {do} not [know] , Ann", (0, 1, 1), (0, 1, 1), (0, 2, 3)),
        ("{No} , Ann", "{No} , [Ann]", (1, 0, 0), (0, 1, 0), (0, 1, 0)),
        ("{No} , Ann", "{No} , Ann", (1, 0, 0), (0, 0, 0), (0, 0, 0)),
        ("[so] {un}[fit]", "[so] {unfit}", (0, 0, 1), (0, 0, 1), (1, 0, 1)),
        ("{not} [Dr]. [Li]", "{not} [Dr.] [Li]", (1, 0, 0), (1, 0, 0), (2, 0, 0)),
    ],
)
def test_each_kind_of_answer_counts_as_officially(annotated, gold, system, cues, scopes, tokens):
    scores = score([annotated(gold)], [annotated(system)])
    parts = [scores.cues, scores.scopes, scores.scope_tokens]
    assert [(one.right, one.false, one.missed) for one in parts] == [cues, scopes, tokens]


def test_a_partly_right_cue_loses_its_scope_only_where_cues_must_match(annotated):
    scores = score([annotated("{by} {no} {means} [rich]")], [annotated("by {no} means [rich]")])
    assert (scores.scopes.right, scores.scopes_no_cue_match.right) == (0, 1)


def test_the_rates_are_those_that_the_official_script_prints_for_these_counts():
    counts = Counts(gold=264, system=251, right=229, false=16)
    assert (counts.missed, counts.f1, counts.f1_b) == (35, 89.98, 88.93)


def test_different_words_are_refused(annotated):
    with pytest.raises(NegprobeError, match=r"sentence 1 has 'b' .* but the sentence's end"):
        score([annotated("a b")], [annotated("a")])
    with pytest.raises(NegprobeError, match="has 2 sentences and the second 1"):
        score([annotated("a")] * 2, [annotated("a")])


WORDS = ("a", "b", ",", "c", "d")
marks = st.sets(st.integers(0, 4)).map(lambda chosen: {at: WORDS[at] for at in chosen})
sentences = st.lists(st.builds(Negation, marks, marks), max_size=3).map(
    lambda negations: Sentence(WORDS, tuple(negations))
)


@settings(max_examples=60)
@given(sentences, sentences)
def test_the_counts_are_consistent(gold, system):
    scores, swapped, own = (
        score([a], [b]) for a, b in [(gold, system), (system, gold), [gold] * 2]
    )
    for name, counts in vars(scores).items():
        assert counts.right <= counts.gold
        assert counts.right + counts.false <= counts.system
        assert 0 <= counts.f1_b <= counts.f1 <= 100
        assert counts.system == getattr(swapped, name).gold
        assert getattr(own, name) == Counts(*[counts.gold] * 3, false=0)
    assert score([gold, system], [system, gold]) == scores + swapped
    assert Scores.from_dict(scores.to_dict()) == scores


@pytest.fixture
def files(annotated, tmp_path):
    same = annotated("we [are] {not} [in]")
    scope.write_annotations(tmp_path / "a", [annotated(GOLD), same, annotated("yes")])
    other = annotated("I [do] {not} [know] , Ann")
    scope.write_annotations(tmp_path / "b", [other, same, annotated("yes")])
    return tmp_path / "a", tmp_path / "b"


def test_evaluate_prints_percentages(cli, files):
    scores = json.loads(cli("scope evaluate --gold a --system b --json").out)
    names = ["cues", "scopes", "scope_tokens"]
    rates = [[scores[name][rate] for rate in ["precision", "recall", "f1"]] for name in names]
    assert rates == [[100, 100, 100], [100, 50, 66.67], [100, 80, 88.89]]
    assert "for Chinese: 50.00" in cli("scope evaluate --gold a --system b").out


def test_agreement_matches_a_calculation_on_paper(cli, files):
    # Of 7 words, 4 are in both scopes, 2 in neither: (6/7 - 26/49) / (1 - 26/49) = 16/23.
    result = json.loads(cli("scope agreement a b --json").out)
    assert (result["cue_kappa"], result["scope_kappa"], result["scope_f1_b"]) == (100, 69.57, 50)
    counts = {"sentences": 3, "negated_sentences": 2, "negations": 2, "words": 11}
    assert result["counts"] == [counts, counts]
    assert "69.57" in cli("scope agreement a b").out
    assert cli("scope agreement a").out.split()[-4:] == ["3", "2", "2", "11"]


def test_a_negation_with_no_cue_is_left_out_aloud(annotated, tmp_path):
    scope.write_annotations(tmp_path / "a", [annotated("[no] [cue]")])
    with pytest.warns(NegprobeWarning, match="left out 1 .* line 1"):
        result = scope.agreement(tmp_path / "a", tmp_path / "a")
    assert (result.counts[0].negations, result.cue_kappa, result.scope_kappa) == (0, None, None)
