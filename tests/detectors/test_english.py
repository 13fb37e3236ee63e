"""The sentences are model-written. Brackets mark the spans that are expected."""

import re
import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.detection.english import Sentence, compare, find_cues
from benchmarks.detection.scores import Confusion
from negprobe.wordlists import WordLists
from negprobe_detectors import DATA
from negprobe_detectors.english import EnglishDetector

DETECTOR = EnglishDetector()


def check(marked, kind):
    text = re.sub(r"[][]", "", marked)
    detection = DETECTOR.detect(text)
    for cue in reversed([cue for cue in detection.cues if cue.kind == kind]):
        text = f"{text[: cue.start]}[{cue.text}]{text[cue.end :]}"
    assert text == marked
    return detection


@pytest.mark.parametrize(
    "rule", WordLists(DATA / "english.toml")["rule"], ids=lambda r: r["example"]
)
def test_each_rule_does_what_its_example_says(rule):
    check(rule["example"], rule["kind"])


def test_the_quick_look_up_passes_over_no_cue_of_any_rule():
    """Without a keyword in it, a phrase would be taken for text with no cue."""
    for rule in WordLists(DATA / "english.toml")["rule"]:
        if "before" not in rule and "after" not in rule:
            for phrase in rule["cues"]:
                found = DETECTOR.detect(f"Well ({phrase}) then").cues
                assert [cue.text for cue in found] == [phrase]


@pytest.mark.parametrize(
    "spelling",
    [
        *["don't", "Can't", "won’t", "DOESN'T", "cannot", "ain't", "shouldn't've", "didn´t"],
        *["dont", "didnt", "isnt", "do n't", "ca n't", "don 't", "don ' t", "don &apos;t"],
    ],
)
def test_a_contraction_is_one_cue_in_any_spelling(spelling):
    assert check(f"They [{spelling}] go.", "clausal").count == 1


@pytest.mark.parametrize(
    "marked",
    [
        "I am [not] at all tired.",
        "[Not] yet.",
        "[NOT] a single bus came.",
        "I will [not]-and you know it.",
        "[Don't] you know?",
        "Why [don't] you come?",
        "Well, [isn't] it late?",
        "Is it [not] late?",
        "You [aren't] ill, are you?",
        "To go or [not] to go.",
        "The verdict was [not] just, but it stands.",
        "I [can't] help you.",
        "I [can't] but Tom can.",
        "[No one] knows, and [nobody]'s asking.",
        "It is [no] longer than a pencil.",
        "There is [no] matter in a vacuum.",
        'He had [no] "real" reason.',
        "We have [no] 5 star hotels.",
        "She said [nothing] but smiled.",
    ],
)
def test_clausal_cues(marked):
    assert check(marked, "clausal").count == marked.count("[")


@pytest.mark.parametrize(
    "marked",
    [
        "I'm early, [aren't] I?",
        "It rained, [did n't] it ?",
        "We [cannot] but agree.",
        "She picked a [forget-me-not].",
        "Symphony [No].5 is next.",
        'It was a firm "[no]" from her.',
        "[No] I am fine.",
    ],
)
def test_idioms_are_listed_and_do_not_count(marked):
    assert not check(marked, "idiom").negated


AFFIXED = """
impossible impossibly impossibilities fearless carelessness unhappier unfriendly unpatched
unvaccinated unsustainable uninsured unidentified unfair unsold inefficiency inoperable illegal
irreversibly dishonest dislikes atypical nonbinary non-member sugar-free un-American
"""


@pytest.mark.parametrize("word", AFFIXED.split())
def test_an_affixal_cue_spans_its_word(word):
    assert check(f"It is [{word}].", "affixal").count == 1


LOOK_ALIKES = """
uncle union united universal unanimous understanding until unlocked unveiling uncanny
interesting important invaluable inflammable intelligible discuss display bless lesson
reckless nevertheless nonchalant notable knot cant wont more-or-less
"""


@pytest.mark.parametrize("word", LOOK_ALIKES.split())
def test_look_alike_words_are_no_cues(word):
    assert DETECTOR.detect(f"It is {word}.").cues == ()


def test_names_and_addresses_are_no_cues():
    assert DETECTOR.detect("She read Dune and Unbroken at https://example.no/not.").cues == ()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("Neither Mr. Li nor Ann nor I came.", 1),
        ("I like neither. Nor does he.", 2),
        ("He did not call, nor did he write.", 2),
        ("It is not impossible.", 2),
        ("They hardly slept and failed to come.", 0),
    ],
)
def test_negations_are_counted(text, count):
    assert DETECTOR.detect(text).count == count


PIECES = "not no n't do one neither nor only , . ? - ' ’ \" un less İ ß \u0301 &apos; it is"


@settings(max_examples=200, deadline=None)
@given(st.text() | st.lists(st.sampled_from([*PIECES.split(), *" " * 12, "\n"])).map("".join))
def test_spans_slice_back_and_are_ordered(text):
    detection = DETECTOR.detect(text)
    assert all(cue.text and text[cue.start : cue.end] == cue.text for cue in detection.cues)
    assert all(first.end <= second.start for first, second in pairwise(detection.cues))
    assert detection.count <= sum(cue.kind != "idiom" for cue in detection.cues)


@pytest.mark.parametrize("piece", ["no ", "whether or not just ", "un", "a-", "n'", ". ", " "])
def test_long_repetitive_text_is_quick(piece):
    start = time.process_time()
    DETECTOR.detect(f"not {piece * 10_000} not")
    assert time.process_time() - start < 3


def test_the_benchmark_puts_spans_in_the_corpus_terms():
    text = "No one is neither unkind nor rude , but I do n't care"
    assert find_cues(DETECTOR, text.split(), answers=False) == [{0}, {3, 5}, {4}, {11}]


def test_the_benchmark_excuses_one_partly_right_cue():
    gold = [Sentence([], [frozenset({0, 2}), frozenset({5})])]
    found = [[frozenset({0}), frozenset({2}), frozenset({5})]]
    assert compare(gold, found) == Confusion(hits=1, false_alarms=1, misses=1)


@pytest.mark.parametrize(
    "marked",
    [
        "Run it with --no-cache, or set user.not_active in /etc/never/no-op.",
        "Open not-found.html or write to do-not-reply@example.org.",
        "Flight no BA117 and invoice no #123 are on the list.",
        "Ask Mrs No about the NOR gate.",
        "Join the terms with AND, OR or NOT in the search box.",
        "It is _[not]_ so.",
        "It comes with/[without] sugar, and she did [not].It is odd.",
        "It will [NOT] function.",
        "We order [no] 5 star meals, and there is [no] 2020 model.",
        "Senator [No Longer] Runs For Office",
        "Tea [w/out] milk, [w/o] sugar.",
    ],
)
def test_a_word_in_an_address_a_number_or_a_name_negates_nothing(marked):
    assert check(marked, "clausal").count == marked.count("[")
