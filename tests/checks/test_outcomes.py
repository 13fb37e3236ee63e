import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.checks.items import CheckItem
from negprobe.checks.outcomes import Negations, outcome_of
from negprobe.plugins import load_detector
from negprobe.protocols import Detection


def outcome(language, negative, affirmative, phenomenon="not", **counts):
    detect = load_detector("default", language).detect
    found = [Negations.of(text, detect(text), language) for text in [negative, affirmative]]
    return outcome_of(CheckItem(1, "", "", (phenomenon,), **counts), *found)


PASSED = ("passed", "")
DROPPED = ("dropped", "negative")
INVENTED = ("invented", "affirmative")


@pytest.mark.parametrize(
    ("language", "negative", "affirmative", "expected"),
    [
        ("ja", "弁は開いていない。", "弁は開いている。", PASSED),
        ("ja", "弁は開いている。", "弁は開いている。", DROPPED),
        ("ja", "弁は開いていない。", "弁は開いていない。", INVENTED),
        ("ja", "弁は開いている。", "弁は開いていない。", DROPPED),
        ("de", "Es ist nicht nicht offen.", "Es ist offen.", ("invented", "negative")),
        ("fr", "Personne n'a répondu.", "Quelqu'un a répondu.", PASSED),
        ("ro", "Nimeni nu a răspuns.", "Cineva a răspuns.", PASSED),
        # A lexical negative stands for the negation, unless the other side has one too.
        ("ja", "それは嫌いだ。", "それが好きだ。", PASSED),
        ("zh", "禁止吸烟。", "可以吸烟。", PASSED),
        ("de", "Rauchen verboten.", "Rauchen erlaubt.", PASSED),
        ("en", "I dislike it.", "I like it.", PASSED),
        ("zh", "禁止吸烟。", "禁止吸烟。", DROPPED),
        ("fr", "Elle a refusé.", "Elle a refusé.", DROPPED),
        ("fr", "Elle n'a pas refusé.", "Elle a refusé.", PASSED),
        # An affix that both translations have belongs to a term, and not to the item.
        ("de", "Das Unbekannte kam nicht.", "Das Unbekannte kam.", PASSED),
        ("de", "Das Unbekannte kam.", "Das Unbekannte kam.", DROPPED),
    ],
)
def test_each_translation_must_have_the_negation_of_its_source(
    language, negative, affirmative, expected
):
    assert outcome(language, negative, affirmative) == expected


def test_the_affix_on_both_sides_of_an_affix_item_is_invented():
    assert outcome("de", "Es ist unmöglich.", "Es ist unmöglich.", "affix") == INVENTED


@pytest.mark.parametrize(
    ("negative", "affirmative", "expected"),
    [
        ("车没来，所以我没去。", "车没来，所以我去了。", PASSED),
        ("车来了，所以我没去。", "车没来，所以我去了。", DROPPED),
        ("车来了，所以我没去。", "车来了，所以我去了。", DROPPED),
        ("车没来，所以我没去。", "车来了，所以我去了。", ("dropped", "affirmative")),
        ("车没来，所以我没去。", "车没来，所以我没去。", INVENTED),
    ],
)
def test_the_other_of_two_negations_must_stay(negative, affirmative, expected):
    assert outcome("zh", negative, affirmative, "two-negations", other_negations=1) == expected


def test_a_free_polarity_item_brings_no_negation():
    assert outcome("zh", "他撒过谎吗？", "他撒谎了吗？", "free-npi") == PASSED
    assert outcome("zh", "他从没撒过谎。", "他撒谎了。", "free-npi") == ("invented", "negative")


def test_an_optional_negation_is_on_both_sides_or_on_neither():
    # "She did not say that he refused."
    both = ("Sie sagte nicht, dass er nicht wollte.", "Sie sagte, dass er nicht wollte.")
    assert outcome("de", *both)[0] == "invented"
    assert outcome("de", *both, optional_negations=1) == PASSED
    assert outcome("de", both[1], both[1], optional_negations=1)[0] != "passed"


def test_a_detector_that_gives_only_a_count_is_believed():
    assert Negations.of("no", Detection((), 1), "es").overt == 1


counts = st.integers(0, 3)


@given(counts, counts, counts, counts, counts)
def test_one_translation_for_both_sides_never_passes(clausal, affixal, lexical, others, optional):
    found = Negations(clausal + affixal, affixal, lexical, ())
    item = CheckItem(1, "", "", ("not",), "", others, optional)
    assert outcome_of(item, found, found)[0] != "passed"
