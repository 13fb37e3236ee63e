import pytest

import negprobe
from negprobe.protocols import Skip
from negprobe_perturbations.english.probes import find_probes


@pytest.mark.parametrize(
    ("sentence", "original"),
    [
        ("I don't know.", "I do not know."),
        ("I don’t know.", "I do not know."),
        ("I dont know.", "I do not know."),
        ("I do n't know.", "I do not know."),
        ("I don &apos;t know.", "I do not know."),
        ("He won't go.", "He will not go."),
        ("We can't stay.", "We can not stay."),
        ("We ca n't stay.", "We can not stay."),
        ("We cannot stay.", "We can not stay."),
        ("I shan't ask.", "I shall not ask."),
        ("WE WON'T GO.", "WE WILL NOT GO."),
        ("You shouldn't've come.", "You should not have come."),
        ("Don't go.", "Do not go."),
        ("Can't wait!", "Can not wait!"),
        ("That isn't it.", "That is not it."),
        ("If you don't I will.", "If you do not I will."),
        ("Who doesn't like cake?", "Who does not like cake?"),
        ("Who isn't there?", "Who is not there?"),
        ("Is it true that Kim can't swim?", "Is it true that Kim can not swim?"),
        ("Kim, alas, isn't a cook.", "Kim, alas, is not a cook."),
        ("Don't you know?", "Do you not know?"),
        ("Why didn't she call?", "Why did she not call?"),
        ("Which book didn't you like?", "Which book did you not like?"),
        ("Aren't I lucky?", "Am I not lucky?"),
        ("Isn't there a bus?", "Is there not a bus?"),
        ("Isn't it lovely!", "Is it not lovely!"),
        ("Isn't that your coat?", "Is that not your coat?"),
        ("Don't you two talk?", "Do you two not talk?"),
        ("Didn't Mr. Kim Lee call?", "Did Mr. Kim Lee not call?"),
    ],
)
def test_the_expanded_sentence_is_the_original(sentence, original):
    assert list(negprobe.perturb([sentence], perturb="remove").original) == [original]


@pytest.mark.parametrize(
    "sentence",
    [
        "Isn't that man a cook?",
        "Why doesn't the bus come?",
        "Didn't Ann and Bo call?",
        "Which part didn't the jury believe?",
        "Don't you dare!",
    ],
)
def test_a_subject_whose_end_is_unclear_is_skipped(sentence):
    assert find_probes(sentence, "contractions") == (Skip("inverted_subject"),)
