import re
from collections import Counter

import pytest

from negprobe import NegprobeError
from negprobe.checks.suite import built_in_suite, phenomenon_meanings
from negprobe.plugins import load_detector

SUITE = built_in_suite("en")


def test_a_change_to_the_items_comes_with_a_new_version():
    assert (SUITE.version, SUITE.content_hash()) == ("1", "b9a1150cd247")


def test_every_phenomenon_has_enough_items_and_a_third_are_everyday():
    sizes = Counter(name for item in SUITE.items for name in item.phenomena)
    assert list(sizes) == list(phenomenon_meanings())
    assert len(SUITE.items) >= 1500
    assert min(sizes.values()) >= 80
    domains = Counter(item.domain for item in SUITE.items)
    assert set(domains) == {"everyday", "medicine", "safety", "contracts", "software", "news"}
    assert domains["everyday"] / len(SUITE.items) == pytest.approx(1 / 3, abs=0.02)


def test_no_sentence_is_used_twice():
    letters = {re.sub(r"\W", "", sentence.lower()) for sentence in SUITE.sentences()}
    assert len(letters) == 2 * len(SUITE.items)


def test_the_sides_have_the_negations_that_their_phenomenon_says():
    detect = load_detector("default", "en").detect
    wanted = {("free-npi",): (0, 0), ("two-negations",): (2, 1)}
    wrong = [
        item.negative
        for item in SUITE.items
        if (detect(item.negative).count, detect(item.affirmative).count)
        != wanted.get(item.phenomena, (1, 0))
    ]
    assert wrong == []


def test_long_items_are_long():
    long = [item for item in SUITE.items if item.phenomena == ("long",)]
    assert min(len(item.negative.split()) for item in long) >= 25


@pytest.mark.parametrize("limit", [1, 16, 50, 320])
def test_a_limit_draws_evenly_from_the_phenomena(limit):
    drawn = SUITE.drawn(limit, seed=0).items
    sizes = Counter(item.phenomena for item in drawn)
    assert (len(drawn), len(sizes)) == (limit, min(limit, 16))
    assert max(sizes.values()) - min(sizes.values()) <= 1
    assert drawn == SUITE.drawn(limit, seed=0).items != SUITE.drawn(limit, seed=1).items
    assert set(drawn) <= set(SUITE.drawn(limit + 7, seed=0).items)


def test_another_source_language_needs_an_input():
    with pytest.raises(NegprobeError, match="in English; give --input"):
        built_in_suite("ja")
