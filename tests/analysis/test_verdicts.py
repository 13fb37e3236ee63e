"""The verdicts of counting. The sentences are model-written."""

import re
from functools import cache

import pytest

from negprobe.analysis.verdicts import Side, verdict_by_counting
from negprobe.files import ASSETS
from negprobe.plugins import load_detector
from negprobe.protocols import Detection
from negprobe.wordlists import WordLists

ENTRIES = {
    f"{table}.{name}": entry
    for table, entries in WordLists(ASSETS / "wordings.toml").entries.items()
    for name, entry in entries.items()
}
detector = cache(load_detector)


def verdict(pair, *texts):
    sides = [
        Side(text, language, detector("default", language).detect(text))
        for text, language in zip(texts, pair.split("-"), strict=True)
    ]
    return verdict_by_counting(*sides)


@pytest.mark.parametrize("name", ENTRIES)
def test_each_entry_clears_its_example_in_both_directions(name):
    pair, source, translation = ENTRIES[name]["example"]
    assert verdict(pair, source, translation) in ("kept", "none")
    assert verdict(f"{pair[3:]}-{pair[:2]}", translation, source) in ("kept", "none")


def test_no_pattern_matches_an_empty_text():
    for entry in ENTRIES.values():
        for pattern in (entry[language] for language in entry.keys() - {"example"}):
            assert not re.search(pattern.strip().replace("\n", "|"), ""), pattern


def test_a_stand_in_is_listed_in_every_language_that_has_a_word_for_it():
    """One that is missing on a side would stand in for that side's real negation."""
    for name, entry in ENTRIES.items():
        if name.startswith("stand_ins."):
            missing = {"en", "de", "fr", "ro", "ja", "zh"} - entry.keys()
            assert missing == ({"ja"} if name == "stand_ins.unless" else set())


@pytest.mark.parametrize(
    ("pair", "negative", "affirmative"),
    [
        ("en-de", "He has neither time nor money.", "Er hat Zeit und Geld."),
        ("en-de", "He does not smoke, nor does he drink.", "Er raucht nicht, aber er trinkt."),
        ("en-zh", "I do not eat meat or fish.", "我吃肉，也吃鱼。"),
        ("zh-en", "他没有时间，也没有钱。", "He has no time, but he has money."),
        ("en-de", "The mouse is not wireless.", "Die Maus ist kabellos."),
        ("de-en", "Er ist nicht skrupellos.", "He is ruthless."),
        ("de-en", "Das ist unmöglich.", "That is possible."),
        ("de-en", "Die Pille ist harmlos.", "The pill is harmful."),
        ("de-en", "Leider ist es unmöglich.", "Unfortunately it is possible."),
        ("de-en", "Er ist nicht unhöflich.", "He is rude."),
        ("zh-en", "天气不好。", "The weather is good."),
        ("zh-en", "两者不一样。", "The two are the same."),
        ("en-ja", "Smoking is not forbidden.", "喫煙は禁止です。"),
        ("en-zh", "We did not prevent it.", "我们阻止了它。"),
        ("en-de", "The bridge is not dangerous.", "Die Brücke ist gefährlich."),
        ("ja-en", "それは無理ではない。", "That is impossible."),
        ("zh-en", "他不安全。", "He is safe."),
        ("ja-en", "私は不満です。", "I am satisfied."),
        ("en-de", "There is no problem.", "Es gibt ein Problem."),
        ("en-de", "He did not hesitate.", "Er zögerte."),
        ("en-ja", "We do not lack money.", "お金が不足している。"),
        ("en-fr", "He did not fail.", "Il a échoué."),
        ("en-ro", "She did not deny it.", "Ea a negat."),
        ("en-ja", "He is not at home.", "彼は家にいます。"),
    ],
)
def test_a_real_error_is_not_excused(pair, negative, affirmative):
    assert verdict(pair, negative, affirmative) == "dropped"
    assert verdict(f"{pair[3:]}-{pair[:2]}", affirmative, negative) == "added"


def test_a_sense_that_both_sides_negate_is_not_used_up_by_a_plain_word():
    source, translation = "The criminal lives here illegally.", "Der Täter lebt illegal hier."
    assert verdict("en-de", source, translation) == "kept"


def test_a_detector_that_only_counts_serves_a_language_with_no_wordings():
    source = Side("I refuse.", "en", detector("default", "en").detect("I refuse."))
    assert verdict_by_counting(source, Side("No quiero.", "es", Detection((), 1))) == "kept"
    assert verdict_by_counting(source, Side("No, nunca.", "es", Detection((), 2))) == "added"


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("Es war so heiß wie seit 1990 nicht mehr.", "It was the hottest day since 1990.", "none"),
        ("Das Brot ist so teuer wie noch nie.", "Bread costs more than ever.", "none"),
        ("Ich weiß, wie lange er nicht schlief.", "I know how long he slept.", "dropped"),
    ],
)
def test_a_german_record_needs_no_negation(source, translation, expected):
    assert verdict("de-en", source, translation) == expected
