import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subword_nmt.learn_bpe import learn_bpe

from negprobe import NegprobeError
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.sockeye.segmentation import Preprocessing, apparent_kind, load_segmenter

SPM = builtin_models()["en-ja"] / "source.spm"
TEXT = "the lower tower is not the lowest tower , nor the newest"


@pytest.fixture(scope="module")
def codes(tmp_path_factory):
    file = tmp_path_factory.mktemp("bpe") / "codes"
    with file.open("w") as out:
        learn_bpe(io.StringIO(TEXT), out, 12)
    return file


def segmenter(text, language="en", vocabulary=()):
    return load_segmenter(Preprocessing.parse(text), language, Path(), vocabulary)


@pytest.fixture(scope="module", params=["chars", "chars:<sp>", "words", "spm:{spm}", "bpe:{codes}"])
def each_kind(request, codes):
    return segmenter(request.param.format(spm=SPM, codes=codes))


@given(text=st.text("lower NOT,.'’|ない不é😀\t\u00a0\u3000\u2028"))
def test_tokens_hold_no_space_and_join_to_the_text(each_kind, text):
    tokens = each_kind.split(text)
    assert " ".join(tokens).split() == tokens
    assert each_kind.join(tokens) == " ".join(text.split())


def test_each_kind_writes_the_tokens_that_its_tool_does(codes):
    assert segmenter("chars").split("I am") == ["I", "▁", "a", "m"]
    assert segmenter(f"spm:{SPM}").split("I am not.") == ["▁I", "▁am", "▁not", "."]
    assert segmenter(f"bpe:{codes}").split("the towers")[:2] == ["the", "t@@"]


@pytest.mark.parametrize(("vocabulary", "mark"), [([], "'s"), (["&apos;s"], "&apos;s")])
def test_moses_escapes_where_the_model_learnt_it_so(vocabulary, mark):
    moses = segmenter("moses+words", vocabulary=vocabulary)
    assert moses.split("It's not, is it?") == ["It", mark, "not", ",", "is", "it", "?"]
    assert moses.join(moses.split("It's not, is it?")) == "It's not, is it?"


def test_a_character_model_must_have_the_token_for_a_space():
    with pytest.raises(NegprobeError, match="no token '▁' for a space"):
        segmenter("chars", vocabulary=["a", "_"])
    assert segmenter("chars:_", vocabulary=["a", "_"]).join(["a", "_", "a"]) == "a a"
    assert segmenter("chars:none", vocabulary=["a"]).split("a a") == ["a", "a"]


def test_japanese_words_are_joined_without_spaces():
    tokens = ["New", "York", "に", "は", "行か", "ない", "。"]
    assert segmenter("words", "ja").join(tokens) == "New Yorkには行かない。"


def test_a_vocabulary_shows_its_kind(codes):
    for text in ["chars", "words", f"spm:{SPM}", f"bpe:{codes}"]:
        vocabulary = {"<unk>", "<pad>", *segmenter(text).split(TEXT)}
        assert apparent_kind(vocabulary) == text.partition(":")[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("char", "did you mean 'chars'"),
        ("spm", "write spm:FILE"),
        ("bpe:missing", "no file missing"),
        (f"bpe:{__file__}", "not a list of BPE merges"),
        (f"spm:{__file__}", "not a SentencePiece model"),
    ],
)
def test_a_wrong_preprocessing_is_explained(text, cause):
    with pytest.raises(NegprobeError, match=cause):
        segmenter(text)
