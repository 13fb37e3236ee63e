"""Tokenised text, paragraphs and sacreBLEU's test sets."""

import urllib.error
import urllib.request
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.dataset import DATASETS, PlainTextDataset
from sacremoses import MosesTokenizer

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading.inputs import SAMPLE, read_corpus, warn_if_paragraphs
from negprobe.reading.parallel import parallel_text
from negprobe.reading.testsets import named_set

CLEAN = [
    "I don't know, and he can't (or won't) say.",
    "She said: \"It isn't the girls' fault.\"",
    "It's not $5, 10% or 3.5 at six o'clock!",
    "Mr. Smith doesn’t like well-known “rock & roll”.",
    "Don't call it 'new'; it is not...",
]


def read(source, language="en", **options):
    return list(read_corpus(source, language, **options).sentences)


@pytest.mark.parametrize("escape", [True, False])
@pytest.mark.parametrize("dashes", [True, False])
def test_moses_tokenisation_is_undone(escape, dashes):
    tokenize = MosesTokenizer("en").tokenize
    lines = [tokenize(one, dashes, return_str=True, escape=escape) for one in CLEAN]
    assert read(lines) == CLEAN


def test_treebank_tokenisation_is_undone_even_in_one_line_of_many():
    line = "`` I ca n't , and he 's -LRB- not -RRB- here . ''"
    assert read([*CLEAN, line]) == [*CLEAN, "\"I can't, and he's (not) here.\""]


def test_clean_text_is_left_alone():
    lines = [*CLEAN, "Wait . . . not  yet .", "The 's' and 't' keys", "Use .NET , not that"]
    assert read(lines) == lines
    assert read(["Pourquoi pas ?"] * 2, "fr") == ["Pourquoi pas ?"] * 2
    assert read(SAMPLE) == SAMPLE.read_text("utf-8").splitlines()


@given(st.lists(st.sampled_from(["do", "n't", "'", '"', ".", "(", "’", "t", "s", "not"])))
def test_only_spaces_are_ever_removed(tokens):
    line = " ".join([*tokens, "."])
    assert read([line])[0].replace(" ", "") == line.replace(" ", "")


def test_audit_reads_tokenised_english():
    result = negprobe.audit(
        ["I don &apos;t eat fish ."], ["魚を食べます。"], pair="en-ja", judge="rules"
    )
    assert list(result.lines.verdict) == ["dropped"]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. Smith of the U.S. Army did not pay $3.50. ", "Why would he not do so? "]),
        ("ja", ["彼は「行かない。」と昨日の会議で言った。", "なぜ誰も来なかったのだろうか？"]),
        ("zh", ["他今天不去学校，因为他的身体不舒服。", "你为什么不早一点告诉我们呢？"]),
    ],
)
def test_paragraphs_are_warned_of_and_split_on_request(language, sentences):
    text = ["".join(sentences * 2), ""]
    with pytest.warns(NegprobeWarning, match="--split-sentences"):
        warn_if_paragraphs(read_corpus(text, language), language)
    corpus = read_corpus(text, language, split=True)
    assert corpus.sentences == [one.strip() for one in sentences * 2]
    with warnings.catch_warnings(action="error"):
        warn_if_paragraphs(corpus, language)


@pytest.fixture
def toy_set(tmp_path, monkeypatch):
    """A set in sacreBLEU's catalogue, with its own folder and no network."""

    def offline(*_):
        raise urllib.error.URLError("no route")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sacrebleu.dataset.base.SACREBLEU_DIR", str(tmp_path / "sets"))
    monkeypatch.setattr(urllib.request, "urlopen", offline)
    dataset = PlainTextDataset("toy22", ["toy.tgz"], langpairs={"en-ja": ["a.en", "a.ja"]})
    monkeypatch.setitem(DATASETS, "toy22", dataset)
    return tmp_path / "sets" / "toy22"


def test_a_test_set_is_read_by_name_unless_a_file_has_it(toy_set):
    toy_set.mkdir(parents=True)
    (toy_set / "toy22.en-ja.src").write_text("I do not go.\n", "utf-8")
    (toy_set / "toy22.en-ja.ref").write_text("行かない。\n", "utf-8")
    name, pair = Path("toy22"), Pair("en", "ja")
    assert read(Path("TOY22"), pair=pair) == ["I do not go."]
    assert read(name, "ja", pair=pair) == ["行かない。"]
    assert list(parallel_text(name, [], pair)) == [("I do not go.", "行かない。")]
    assert (
        negprobe.audit(name, ["行く。"], pair="en-ja", judge="rules", reference=name).quality
        is not None
    )
    name.write_text("Not the set.", "utf-8")
    assert read(name, pair=pair) == ["Not the set."]


def test_every_set_of_sacrebleu_can_be_named_in_any_case():
    assert "wmt21/B" in DATASETS
    for name in DATASETS:
        assert named_set(Path(name)) == named_set(Path(name.lower())) == name


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        (None, "give --pair one of en-ja"),
        (Pair("en", "de"), "no en-de"),
        (Pair("en", "ja"), "network"),
    ],
)
def test_a_test_set_that_cannot_be_had_names_the_cause(toy_set, pair, cause):
    with pytest.raises(NegprobeError, match=cause):
        read(Path("toy22"), pair=pair)
