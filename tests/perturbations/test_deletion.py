"""What deleting a negation mends or declines. The sentences are model-written."""

import pytest

import negprobe
from negprobe.protocols import ProbeOptions, Skip
from negprobe_perturbations.remove import Remove
from negprobe_perturbations.remove_control import RemoveControl


def outcome(sentence, language="en", cues="contractions"):
    [result] = Remove().perturb(sentence, ProbeOptions(language, cues, ()))
    return result.reason if isinstance(result, Skip) else result.source


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A not unusual case.", "An unusual case."),
        ("It is a not useful tool.", "It is a useful tool."),
        ("Plan A not included.", "Plan A included."),
        ("It is a not 8-bit file.", "no_safe_removal"),
        ("If not used, it expires.", "If used, it expires."),
        ("It is hard if not risky.", "no_safe_removal"),
        ("If not for you, I would be lost.", "no_safe_removal"),
        ("If it is not there, call me.", "If it is there, call me."),
    ],
)
@pytest.mark.parametrize("cues", ["not", "contractions"])
def test_deleting_not_leaves_english(sentence, expected, cues):
    assert outcome(sentence, cues=cues) == expected


@pytest.mark.parametrize("cues", ["not", "contractions"])
def test_the_control_mends_its_article_too(cues):
    options = [ProbeOptions("en", cues, (), seed) for seed in range(30)]
    sources = {
        variant.source
        for option in options
        for variant in RemoveControl().perturb("Not an old car.", option)
    }
    assert "Not a car." in sources
    assert "Not an car." not in sources


def test_the_papers_recipe_deletes_literally():
    sentences = ["It is a not unusual case.", "If not, call me."]
    variants = negprobe.perturb(sentences, perturb="remove", recipe="trinh2021")
    assert list(variants.source) == ["It is a unusual case.", "If, call me."]


def test_an_abbreviated_without_is_removed():
    assert outcome("He left w/o his coat.", cues="all") == "He left with his coat."


@pytest.mark.parametrize(
    ("sentence", "original"),
    [
        ("Well, isn't that wonderful.", "Well, is that not wonderful."),
        ("Oh my, isn't this nice!", "Oh my, is this not nice!"),
        ("Now isn't the time.", "Now is not the time."),
    ],
)
def test_an_interjection_is_no_subject(sentence, original):
    assert list(negprobe.perturb([sentence], perturb="remove").original) == [original]


@pytest.mark.parametrize(
    "sentence",
    [
        *["招かれざる客だ。", "知らん顔をした。", "予期せぬ事態だ。", "思わぬ大きな問題だ。"],
        *["彼は世間知らずだ。", "思いもよらない結果だ。"],
    ],
)
def test_a_frozen_japanese_form_stays(sentence):
    assert outcome(sentence, "ja") == "fixed_expression"


@pytest.mark.parametrize("sentence", ["ワカリマセン。", "知らな〜い。"])
def test_a_respelled_japanese_ending_is_not_inflected(sentence):
    assert outcome(sentence, "ja") == "no_safe_removal"
