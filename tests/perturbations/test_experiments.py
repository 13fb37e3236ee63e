import pytest
from hypothesis import given
from hypothesis import strategies as st

import negprobe
from negprobe.protocols import Skip, Variant
from negprobe.reading.text import normalise
from negprobe.runs.design import make_design
from negprobe_perturbations.npi import RemoveWithNpi
from negprobe_perturbations.remove import Remove
from negprobe_perturbations.shuffle import Shuffle


def outcomes(perturbation, sentence, cues="contractions", npi=None):
    return list(
        perturbation().perturb(sentence, make_design("remove", "en", cues=cues, npi=npi).options)
    )


def moves(sentence, **options):
    return [(one.distance, one.source) for one in outcomes(Shuffle, sentence, **options)]


def test_shuffle_gives_example_23_of_the_paper():
    assert moves("He is not answering the phone.") == [
        (-2, "not He is answering the phone."),
        (-1, "He not is answering the phone."),
        (1, "He is answering not the phone."),
        (2, "He is answering the not phone."),
        (3, "He is answering the phone. not"),
    ]


def test_punctuation_stays_where_it_was():
    assert moves("I hope not.") == [(-2, "not I hope."), (-1, "I not hope.")]
    assert moves('"Not now," he said.') == [
        (1, '"now," Not he said.'),
        (2, '"now," he Not said.'),
        (3, '"now," he said. Not'),
    ]


def test_remove_deletes_the_cue_and_nothing_else():
    assert outcomes(Remove, "I do not want to go out today") == [
        Variant("I do not want to go out today", "I do want to go out today")
    ]
    assert outcomes(Remove, "Maybe not, he said.")[0].source == "Maybe, he said."


def test_each_cue_is_a_probe_of_one_shared_original():
    original = "I do not know and he will not say."
    assert outcomes(Remove, "I don't know and he won't say.") == [
        Variant(original, "I do know and he will not say.", cue_index=0, other_cues=1),
        Variant(original, "I do not know and he will say.", cue_index=1, other_cues=1),
    ]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        ("not", ["I can't say he is rich, and I never ask."]),
        (
            "contractions",
            [
                "I can say he is not rich, and I never ask.",
                "I can not say he is rich, and I never ask.",
            ],
        ),
        (
            "all",
            [
                "I can say he is not rich, and I never ask.",
                "I can not say he is rich, and I never ask.",
                "I can not say he is not rich, and I ask.",
            ],
        ),
    ],
)
def test_cue_sets(cues, expected):
    variants = outcomes(Remove, "I can't say he is not rich, and I never ask.", cues)
    assert [variant.source for variant in variants] == expected
    assert {variant.other_cues for variant in variants} == {2}


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("I tied a knot in the note.", "no_cue"),
        ("He never calls.", "other_cue"),
        ("She is not only kind but also wise.", "idiom"),
        ("It is late, isn't it?", "idiom"),
        ("I ain't going.", "ambiguous_contraction"),
        ("Isn't the old bridge closed?", "inverted_subject"),
        ("He is (not) happy.", "enclosed_cue"),
    ],
)
@pytest.mark.parametrize("perturbation", [Shuffle, Remove])
def test_what_cannot_be_probed_has_a_reason(perturbation, sentence, reason):
    assert outcomes(perturbation, sentence) == [Skip(reason)]


def test_shuffle_moves_other_words_but_not_affixes():
    assert moves("He never calls.", cues="all") == [(-1, "never He calls."), (1, "He calls. never")]
    assert outcomes(Shuffle, "That is impossible.", "all") == [Skip("unmovable_cue")]


@pytest.mark.parametrize(
    ("sentence", "item"),
    [
        ("We have not seen Eric at all today.", "at all"),
        ("Yet we did not buy anything.", "anything"),
        ("He is not ANYTHING special.", "anything"),
        ("He is not every man's friend.", None),
        ("We do not look at allergies.", None),
        ("I do not like the ever-changing rules.", None),
    ],
)
def test_npi_needs_an_item_as_whole_words(sentence, item):
    (outcome,) = outcomes(RemoveWithNpi, sentence)
    if item is None:
        assert outcome == Skip("no_npi")
    else:
        assert (outcome.npi, outcome.source) == (item, sentence.replace(" not", ""))


def test_npi_list_can_be_replaced():
    sentences = ["I do not have any.", "I did not sleep a wink.", "I have not eaten yet."]
    variants = negprobe.perturb(sentences, perturb="npi", npi="Any, a wink")
    assert list(variants.npi) == ["any", "a wink"]


WORDS = st.lists(
    st.sampled_from(["Kim", "did", "see", "red,", "cars", "(big)", "42", "é"]), min_size=1
)


@given(WORDS, st.data())
def test_shuffle_visits_every_other_position_and_keeps_the_rest(words, data):
    home = data.draw(st.integers(0, len(words)))
    variants = outcomes(Shuffle, " ".join([*words[:home], "not", *words[home:]]))
    positions = [variant.source.split().index("not") for variant in variants]
    assert positions == [position for position in range(len(words) + 1) if position != home]
    for variant, position in zip(variants, positions, strict=True):
        assert variant.distance == position - home
        assert [word for word in variant.source.split() if word != "not"] == words


PIECES = ["not", "Not", "don't", "CAN'T", "Isn't", "cannot", "you", "that", "Tom", "never", "no"]
PIECES += ["ever", "nor", "unkind", " ", " ", " ", ",", "?", '"', "—", "(", "ſ", "İ", "-", "'"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["contractions", "all"]))
def test_a_variant_always_differs_from_its_original_and_is_tidy(text, cues):
    for perturbation in [Shuffle, Remove, RemoveWithNpi]:
        for outcome in outcomes(perturbation, normalise(text), cues):
            if isinstance(outcome, Variant):
                assert outcome.source != outcome.original
                assert outcome.source == " ".join(outcome.source.split())
                assert outcome.distance != 0
