import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from negprobe import NegprobeError
from negprobe.scope import Negation, Sentence, read_annotations
from negprobe.scope.columns import format_annotations, parse_annotations

SAMPLE = """\
tale 0 0 Neither neither DT * Neither _ _ _ _ _
tale 0 1 Ann Ann NNP * _ Ann _ _ Ann _
tale 0 2 nor nor CC * nor _ _ _ _ _
tale 0 3 Zoë Zoë NNP * _ Zoë _ _ Zoë _
tale 0 4 was be VBD * _ was _ _ _ _
tale 0 5 unkind unkind JJ * _ unkind _ un kind kind

tale 1 0 Good good JJ * ***
tale 1 1 ! ! . * ***

""".replace(" ", "\t")


def parse(text):
    return parse_annotations(text.split("\n"), "file")


def test_split_affixal_and_discontinuous_marks_are_read_and_written_back():
    first, second = parse(SAMPLE)
    assert first.negations == (
        Negation({0: "Neither", 2: "nor"}, {1: "Ann", 3: "Zoë", 4: "was", 5: "unkind"}),
        Negation({5: "un"}, {1: "Ann", 3: "Zoë", 5: "kind"}, {5: "kind"}),
    )
    assert (second.negations, second.line, second.punctuation) == ((), 8, {1})
    assert format_annotations([first, second]) == SAMPLE


def test_the_learner_layout_is_read_and_written_back(learner_folder):
    path = learner_folder / "english_orig_conll.txt"
    sentences = read_annotations(path)
    assert sentences[0].words == ("我", "不", "吃", "。")
    assert sentences[0].negations == (Negation({1: "不"}, {0: "我", 2: "吃"}),)
    assert sentences[0].punctuation == {3}
    assert format_annotations(sentences) == path.read_text("utf-8")


@pytest.mark.parametrize(
    "data",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("\t", "   ").encode(),
        SAMPLE.replace("\n", "\t\t\t\n").encode(),
        ("\n" + SAMPLE.replace("\n\n", "\n\n\n").rstrip()).encode(),
    ],
    ids=["windows", "utf-16", "spaces", "padded", "blank lines"],
)
def test_other_ways_of_saving_give_the_same_sentences(data, tmp_path):
    (tmp_path / "file").write_bytes(data)
    assert read_annotations(tmp_path / "file") == parse(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tale\t0\t0", "story\tsentence\tword", "line 1: not the first word"),
        ("\tkind\tkind", "\tkind", "line 6: 12 columns"),
        ("\tun\tkind\tkind", "", "line 6: 10 columns, but .* has 13"),
        ("\tun\t", "\tdis\t", "line 6: column 11 has 'dis'"),
        ("kind\n\n", "kind\n", "line 7: word number '0' where 6"),
        ("\ntale\t0\t3", "\n\ntale\t0\t3", "line 5: word number '3' where 0"),
        ("CC\t*\tnor", "CC\t*\t", "line 3: an empty column"),
        (".\t*\t***", ".\t*", "line 9: 7 columns"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(old, new, message):
    with pytest.raises(NegprobeError, match=f"file, {message}"):
        parse(SAMPLE.replace(old, new))


@st.composite
def sentences(draw):
    words = draw(st.lists(st.text("ab不*#\"'.", min_size=1, max_size=3), min_size=1, max_size=4))
    marks = st.dictionaries(st.integers(0, len(words) - 1), st.integers(1, 3)).map(
        lambda sizes: {at: words[at][:size] for at, size in sizes.items()}
    )
    negations = draw(st.lists(st.builds(Negation, marks, marks, marks), max_size=2))
    return Sentence(tuple(words), tuple(negations))


@settings(max_examples=50)
@given(st.lists(sentences(), max_size=3))
def test_whatever_is_written_is_read_back(corpus):
    assert parse(format_annotations(corpus)) == corpus


@given(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.text("\t\n _*0a", max_size=2))
def test_damage_is_read_or_refused_but_never_crashes(at, cut, put):
    try:
        parse(SAMPLE[:at] + put + SAMPLE[at + cut :])
    except NegprobeError as error:
        assert str(error).startswith("file, line ")
