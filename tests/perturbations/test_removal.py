"""The sentences are model-written. The first cue of each is the one that is removed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from negprobe_detectors.english import EnglishDetector
from negprobe_perturbations.english.removal import remove_cue
from negprobe_perturbations.english.removal.site import listed

DETECTOR = EnglishDetector()


def remove(sentence, **options):
    return remove_cue(sentence, DETECTOR.detect(sentence).cues[0], **options)


@pytest.mark.parametrize(
    ("negative", "affirmative"),
    [
        ("She never lies.", "She lies."),
        ('"Never open it," he said.', '"Open it," he said.'),
        ("He no longer smokes.", "He smokes."),
        ("It is by no means easy.", "It is easy."),
        ("It was a barely audible hum.", "It was an audible hum."),
        ("We seldom meet.", "We often meet."),
        ("Nothing broke.", "Something broke."),
        ("NOBODY called.", "SOMEBODY called."),
        ("No one's here.", "Someone's here."),
        ("We have no money.", "We have some money."),
        ("We have no old car.", "We have an old car."),
        ("There are no free seats.", "There are some free seats."),
        ("No people dream here.", "Some people dream here."),
        ("No honest man came.", "An honest man came."),
        ("They are no fools.", "They are fools."),
        ("There is no such word.", "There is such a word."),
        ("It is no bigger than a pea.", "It is bigger than a pea."),
        ("None of us are ready.", "Some of us are ready."),
        ("None of the boys likes it.", "One of the boys likes it."),
        ("None of the milk is left.", "Some of the milk is left."),
        ("None were found.", "Some were found."),
        ("The town has no library.", "The town has a library."),
        ("There is no parking here.", "There is some parking here."),
        ("Neither of them is here.", "One of them is here."),
        ("I like neither of them.", "I like both of them."),
        ("It is neither hot nor dry.", "It is both hot and dry."),
        ("Neither Ann nor Bo is here.", "Either Ann or Bo is here."),
        ("The truth is neither Ann nor Bo likes it.", "The truth is either Ann or Bo likes it."),
        ("Neither do I.", "So do I."),
        ("I take tea without milk.", "I take tea with milk."),
        ("It is an impossible task.", "It is a possible task."),
        ("A dishonest clerk took it.", "An honest clerk took it."),
        ("It was an unusual day.", "It was a usual day."),
        ("She is fearless.", "She is fearful."),
        ("He is a non-European resident.", "He is a European resident."),
        ("They failed to land.", "They managed to land."),
        ("Stay in unless it rains.", "Stay in if it rains."),
    ],
)
def test_removal_is_grammatical(negative, affirmative):
    assert remove(negative) == affirmative


@pytest.mark.parametrize(
    "sentence",
    [
        "I never saw anything.",
        "Never have I been so cold.",
        "Never mind.",
        "She almost never cooks.",
        "We watched Tomorrow Never Comes.",
        "I can bear it no longer.",
        "We had no choice but to pay.",
        "It is no use crying.",
        "There is no telling.",
        "No problem.",
        "No parking.",
        "None was found.",
        "No way would we agree.",
        "It is none of your business.",
        "He left without paying.",
        "We can do without it.",
        "His hair was unkempt.",
        "They are homeless.",
        "He has a dislike of cats.",
        "Is it legal or illegal?",
        "It is a non-stop flight.",
        "It is a non-EU state.",
        "No, thanks.",
    ],
)
def test_unsafe_removals_are_declined(sentence):
    assert remove(sentence) is None


def test_a_polarity_item_is_stranded_only_on_request():
    assert remove("I never saw anything.", keep_npis=True) == "I saw anything."


def test_neither_nor_is_removed_at_its_first_part_only():
    sentence = "It is neither hot nor dry."
    assert remove_cue(sentence, DETECTOR.detect(sentence).cues[1]) is None


def test_every_listed_word_is_a_cue_and_its_positive_is_none():
    for word in listed("prefixed", "verbs_only"):
        assert not DETECTOR.detect(remove(f"They {word} it.")).negated, word


WORDS = 'no none neither nor never nothing without of a such than is us unfair non-İ lacks , . "'


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3)).map(" ".join))
def test_any_cue_is_changed_or_declined(sentence):
    for cue in DETECTOR.detect(sentence).cues:
        assert remove_cue(sentence, cue) != sentence
