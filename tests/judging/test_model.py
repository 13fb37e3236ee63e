"""Tiny models that always give one answer, and the real model once."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, replace

import pytest

from negprobe.errors import NegprobeError, NegprobeWarning
from negprobe.judging import open_judge, unmatched
from negprobe.judging.inference import InferenceModel
from negprobe.judging.unmatched import Head
from negprobe.languages import Pair
from negprobe.protocols import Detection
from negprobe.signature import make_signature
from negprobe.translators.cache import upkeep
from negprobe.translators.model_files import weights_hash

EN_DE = Pair("en", "de")
LABELS = ["CONTRADICTION", "neutral", "entailment"]


@pytest.fixture
def always(tmp_path, empty_cache):
    """Save a model with this one answer. Its labels are not in the default model's order."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    def save(answer):
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmnopqrstuvwxyz"]
        config = BertConfig(
            vocab_size=len(words),
            hidden_size=8,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=8,
            max_position_embeddings=40,
            id2label=dict(enumerate(LABELS)),
        )
        network = BertForSequenceClassification(config)
        network.classifier.bias.data = torch.tensor([9.0 * (name == answer) for name in LABELS])
        network.save_pretrained(tmp_path / answer)
        vocabulary = {word: place for place, word in enumerate(words)}
        BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path / answer)
        return tmp_path / answer

    return save


def verdicts(folder, lines, pair=EN_DE, **options):
    with open_judge(folder, pair, **options) as judge:
        return [judgement.verdict for judgement in judge.judge(lines)]


def test_labels_are_taken_from_the_configuration(always, line):
    lines = [line("He came.", "Er kam nicht."), line("It is hot.", "Es ist kalt.")]
    assert verdicts(always("entailment"), lines) == ["rephrased", "none"]
    assert verdicts(always("neutral"), lines) == ["unsure", "none"]
    assert verdicts(always("CONTRADICTION"), lines) == ["added", "none"]
    assert verdicts(always("CONTRADICTION"), lines, all_lines=True) == ["added", "reversed"]


def test_a_drop_stands_if_the_model_supports_both_readings(always, line):
    assert verdicts(always("entailment"), [line("He did not come.", "Er kam.")]) == ["dropped"]


def test_the_model_does_not_clear_a_negated_word_like_refuse(always, line):
    lines = [
        line("She denied the charge.", "Sie bestritt den Vorwurf nicht."),
        line("She admitted the charge.", "Sie bestritt den Vorwurf nicht."),
    ]
    assert verdicts(always("entailment"), lines) == ["added", "rephrased"]


def test_answers_are_cached_without_their_text(always, line, empty_cache, monkeypatch):
    folder, lines = always("CONTRADICTION"), [line("Zebedee came.", "Zebedee kam nicht.")]
    verdicts(folder, lines, no_cache=True)
    assert not upkeep.translators()
    verdicts(folder, lines)
    [file] = empty_cache.glob("*.sqlite")
    assert b"Zebedee" not in file.read_bytes()

    monkeypatch.setattr(InferenceModel, "_loaded", property(lambda _: pytest.fail("loaded")))
    assert verdicts(folder, [*lines, line("Tea.", "Tee.")]) == ["added", "none"]
    upkeep.clear(everything=False)
    with pytest.raises(pytest.fail.Exception, match="loaded"):
        verdicts(folder, lines)


def test_the_weights_are_signed(always):
    signatures = set()
    for _ in range(2):
        with open_judge(always("neutral"), EN_DE) as judge:
            signatures.add(make_signature(judge.settings))
    assert len(signatures) == 2


def test_a_sentence_past_the_models_length_is_never_cut(always, line):
    long = "very " * 50
    lines = [
        line(f"He is not {long}old.", f"Er ist nicht {long}alt."),
        line(f"He is {long}old.", f"Er ist nicht {long}alt."),
    ]
    with pytest.warns(NegprobeWarning, match="too long"):
        assert verdicts(always("entailment"), lines) == ["unsure", "added"]


def test_a_long_paragraph_is_read_a_sentence_at_a_time(always, line):
    source, translation = "He is old. " * 30 + "He left.", "Er ist alt. " * 30 + "Er blieb nicht."
    assert verdicts(always("entailment"), [line(source, translation)]) == ["rephrased"]


def test_one_detector_is_enough(always, line):
    lines = [line("Geldi.", "He did not come.", "tr-en"), line("", "Not now.", "tr-en")]
    assert verdicts(always("entailment"), lines, Pair("tr", "en")) == ["kept", "added"]


@pytest.mark.parametrize(
    "texts",
    [
        ("Gelmedi.", "He came.", "tr-en"),
        ("He came.", "Gelmedi.", "en-tr"),
        ("Gelmedi.", "Hän tuli.", "tr-fi"),
    ],
)
def test_a_negation_on_a_side_with_no_detector_is_not_overlooked(always, line, texts):
    lines, pair = [line(*texts)], Pair.parse(texts[2])
    assert verdicts(always("CONTRADICTION"), lines, pair) == ["reversed"]
    assert verdicts(always("entailment"), lines, pair) == ["none"]


def test_a_negated_clause_that_is_omitted_is_an_error_with_no_detector_too(always, line):
    lines = [line("He did not come.", "Hava güzel.", "en-tr")]
    assert verdicts(always("neutral"), lines, Pair("en", "tr")) == ["dropped"]


def give_head(folder, monkeypatch, bias):
    """Fit the model with a head that gives every token this logit."""
    head = Head(weights_hash(folder), [1], bias, [0.0] * 8)
    (folder.parent / "head.json").write_text(json.dumps(asdict(head)))
    monkeypatch.setattr(unmatched, "HEAD", folder.parent / "head.json")


@pytest.mark.parametrize(
    ("bias", "expected"),
    [
        (-5, ["rephrased", "rephrased", "kept"]),
        (0, ["dropped", "rephrased", "kept"]),
        (5, ["dropped", "added", "kept"]),
    ],
)
def test_a_sure_head_decides_a_supported_clause_that_counting_flags(
    always, line, monkeypatch, bias, expected
):
    lines = [
        line("He did not come.", "Er kam."),
        line("He came.", "Er kam nicht."),
        line("He did not come.", "Er kam nicht."),
    ]
    folder = always("entailment")
    # These answers, which are cached, must not stand in for those with the head.
    assert verdicts(folder, lines) == ["dropped", "rephrased", "kept"]
    give_head(folder, monkeypatch, bias)
    assert verdicts(folder, lines) == expected


def test_the_head_names_the_error_of_a_side_with_no_detector(always, line, monkeypatch):
    folder = always("entailment")
    give_head(folder, monkeypatch, 1)
    assert verdicts(folder, [line("Gelmedi.", "He came.", "tr-en")], Pair("tr", "en")) == [
        "dropped"
    ]
    assert verdicts(folder, [line("He came.", "Gelmedi.", "en-tr")], Pair("en", "tr")) == ["added"]


def test_a_head_reads_no_other_model(always, line, monkeypatch):
    give_head(always("neutral"), monkeypatch, 5)
    assert verdicts(always("entailment"), [line("He came.", "Er kam nicht.")]) == ["rephrased"]


def test_a_detector_that_gives_no_cues_still_has_its_lines_read(always, line):
    lines = [replace(line("He did not come.", "Er kam nicht."), in_source=Detection((), 1))]
    assert verdicts(always("CONTRADICTION"), lines) == ["reversed"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("config.json", "id2label"), ("*.safetensors", "loaded"), ("tokenizer*", "vocabulary")],
)
def test_a_folder_that_lacks_a_file_is_refused(always, line, pattern, message):
    folder = always("neutral")
    for file in folder.glob(pattern):
        file.unlink()
    with pytest.raises(NegprobeError, match=message):
        verdicts(folder, [line("He came.", "Er kam nicht.")])


JUDGE = """
import json, sys
import negprobe
from negprobe.judging import Line, open_model
from negprobe.judging.meaning import ModelJudge
from negprobe.languages import Pair

found = []
with open_model("auto") as model:
    for pair, *texts in json.load(sys.stdin) if model else []:
        detections = [
            None if language in {"tr", "fi"} else negprobe.detect([text], lang=language)[0]
            for text, language in zip(texts, pair.split("-"))
        ]
        found += ModelJudge(model, Pair.parse(pair), False).judge([Line(*texts, *detections)])
print(json.dumps(list(map(vars, found))))
"""
TEA, SHOP = "I do not like tea, but I like coffee.", "The shop was open, but he did not buy bread."
FINED = "Toplantıya katılmayan üyeler ceza alacak."
CASES = {
    ("en-zh", SHOP, "商店开着门，但是他买了面包。"): "dropped",
    ("en-zh", TEA, "我喜欢茶，但我不喜欢咖啡。"): "reversed",
    ("en-zh", TEA, "我不喜欢茶，但我喜欢咖啡。"): "kept",
    ("en-zh", "The door is open.", "门没有开。"): "added",
    ("en-zh", "The door is not open.", "门关着。"): "rephrased",
    ("tr-en", FINED, "Members who attend the meeting will be fined."): "dropped",
    ("tr-en", FINED, "Members who miss the meeting will be fined."): "none",
    # An omitted clause is an error only if it held a negation.
    ("tr-en", "Sakın merak etme, otobüs birazdan gelecek.", "The bus will come soon."): "dropped",
    ("tr-en", "Hava çok güzel, otobüs birazdan gelecek.", "The bus will come soon."): "none",
    ("fi-tr", "Hän osti leipää.", "Ekmek almadı."): "added",
    ("fi-tr", "Hän ei ostanut leipää.", "Ekmek almadı."): "none",
}


def test_the_default_model_reads_meaning():
    """The other tests keep the hub offline, so this one runs in a process of its own."""
    result = subprocess.run(
        [sys.executable, "-c", JUDGE],
        input=json.dumps(list(CASES)),
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"HF_HUB_OFFLINE": "0"},
    )
    assert result.returncode == 0, result.stderr
    if not (found := json.loads(result.stdout)):
        pytest.skip("the default model can't be downloaded")
    assert [judgement["verdict"] for judgement in found] == list(CASES.values())
    _, source, translation = next(iter(CASES))
    assert source[slice(*found[0]["source_clause"])] == "but he did not buy bread."
    assert translation[slice(*found[0]["translation_clause"])] == "但是他买了面包。"
