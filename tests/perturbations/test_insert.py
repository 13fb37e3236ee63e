import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.defaults import NPIS
from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.insertion import RULES
from negprobe_perturbations.insert import Insert
from negprobe_perturbations.remove import Remove

OPTIONS = ProbeOptions("en", "contractions", NPIS)


def inserted(sentence):
    (outcome,) = Insert().perturb(sentence, OPTIONS)
    return outcome


@pytest.mark.parametrize(
    ("sentence", "source"),
    [
        *(rule["example"] for rule in RULES["reading"]),
        ("As you can see, he is tall.", "As you can see, he is not tall."),
        ("Kim's father has seen it.", "Kim's father has not seen it."),
        ("The price of rice will rise in May.", "The price of rice will not rise in May."),
        ("\"I'm sure he's in,\" she said.", '"I am not sure he\'s in," she said.'),
    ],
)
def test_not_is_all_that_differs(sentence, source):
    assert inserted(sentence) == Variant(source.replace(" not", ""), source)


@pytest.mark.parametrize("rule", RULES["obstacle"])
def test_each_obstacle_stops_its_example(rule):
    assert inserted(rule["example"]) == Skip("no_safe_insertion")


@pytest.mark.parametrize(
    ("reason", "sentences"),
    [
        ("has_cue", ["He is not in.", "She is unhappy.", "He has refused to go."]),
        ("idiom", ["It is late, isn't it?", "She is not only kind but wise."]),
        ("question", ["Is he in?", "You are Kim?"]),
        (
            "no_auxiliary",
            [
                "Birds sing.",
                "I have a dog.",
                "I have to go.",
                "She has red hair.",
                "We had mixed feelings.",
                "He did the dishes.",
                "You had your turn.",
                "The trash can fell over.",
                "His iron will impressed us.",
            ],
        ),
        (
            "no_plain_subject",
            [
                "Do your homework.",
                "Let's go.",
                "Kim's dog barks.",
                "It works, as you can see.",
                "I think he is in.",
                "Kim thinks life is short.",
                "The book Kim is reading looks old.",
                "That Kim is here pleases me.",
                "Here is your key.",
                "Now that school is over, we swim.",
                "So am I.",
                "How tall he is!",
                "Everyone is in.",
                "They met in May.",
            ],
        ),
        ("ambiguous_contraction", ["He's finished.", "She'd put it away."]),
        ("positive_item", ["He has already left.", "I am rather cold.", "She is a nurse, too."]),
        ("no_safe_insertion", ["I can help laughing.", "You had better go.", "It is only a cat."]),
    ],
)
def test_what_is_unsafe_has_a_reason(reason, sentences):
    assert {one: inserted(one) for one in sentences} == dict.fromkeys(sentences, Skip(reason))


SUBJECTS = ["I", "It", "The dog", "Kim's", "If so, we", '"She', "İ", ""]
VERBS = [" is", " can", " has", " do", "'s", "'d", "'ll", " sat", ""]
REST = ["be", "been", "seen", "only", "a", "like", "help", "going", "it,", "or", "too", "."]


@given(st.sampled_from(SUBJECTS), st.sampled_from(VERBS), st.lists(st.sampled_from(REST)))
def test_remove_undoes_an_insertion(subject, verb, rest):
    outcome = inserted(" ".join([subject + verb, *rest]).strip())
    if isinstance(outcome, Variant):
        undone = list(Remove().perturb(outcome.source, OPTIONS))
        assert undone == [Variant(outcome.source, outcome.original)]
