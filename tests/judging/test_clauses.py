import tomllib

import pytest

import negprobe
from negprobe.analysis.verdicts import Side
from negprobe.judging.clauses import OPPOSITES, Text

pytestmark = pytest.mark.quick

EXAMPLES = [
    (language, *example)
    for language, entry in tomllib.loads(OPPOSITES.read_text(encoding="utf-8")).items()
    for example in entry["examples"]
]


def claims(text, language):
    [detection] = negprobe.detect([text], lang=language)
    return Text(text, language).claims(detection, Side(text, language, detection).overt_cues)


@pytest.mark.parametrize(("language", "clause", "opposite"), EXAMPLES)
def test_the_opposite_lacks_the_negation(language, clause, opposite):
    assert [(claim.clause, claim.opposite) for claim in claims(clause, language)] == [
        (clause, opposite)
    ]


def test_each_negation_has_its_own_clause_and_opposite():
    text = "It rained all day. I do not like tea, but she never said it isn't good."
    found = claims(text, "en")
    assert text[slice(*found[0].span)] == "I do not like tea,"
    assert [claim.opposite for claim in found] == [
        "I do like tea",
        "but she sometimes said it isn't good.",
        "but she never said it is good.",
    ]


def test_a_short_clause_is_joined_to_its_neighbour():
    assert [claim.clause for claim in claims("Sadly, he did not come, Tom.", "en")] == [
        "Sadly, he did not come, Tom."
    ]


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("Es regnete lange. Wir blieben zu Hause. Er kam nicht mehr.", "Er kam nicht mehr."),
        ("Es regnete lange, und wir blieben dort. Er kam nicht mehr zu uns.", "Er kam nicht mehr"),
        ("Es regnete, wir blieben, er kam nicht.", "Es regnete, wir blieben, er kam nicht."),
    ],
)
def test_a_sentence_is_read_against_its_own_translation(translation, expected):
    source = Text("It rained for hours. We stayed at home. He did not come back.", "en")
    other = Text(translation, "de")
    assert other.at(source.counterpart(source.sentences[2], other)).startswith(expected)


@pytest.mark.parametrize("text", ["", "  ", "…", "a \ud800 b. Then c.", "Bir.\nİki gelmedi."])
def test_odd_text_in_an_unknown_language_has_clauses_within_it(text):
    spans = Text(text, "xx").clauses((0, len(text)))
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(
        text.split()
    )
