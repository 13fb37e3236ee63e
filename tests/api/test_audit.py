import json
from pathlib import Path

import pytest
from sacrebleu.metrics import BLEU, CHRF

import negprobe


@pytest.mark.parametrize(
    ("pair", "source", "translation", "verdict"),
    [
        ("en-ja", "I do not eat fish.", "魚は食べません。", "kept"),
        ("en-ja", "I do not eat fish.", "魚を食べます。", "dropped"),
        ("en-ja", "I eat fish.", "魚は食べない。", "added"),
        ("en-ja", "I must go.", "行かなければならない。", "none"),
        ("en-ja", "That is impossible.", "それは無理だ。", "kept"),
        ("en-zh", "I am not very happy.", "我非常高兴。", "dropped"),
        ("en-zh", "He is not here and she is not coming.", "他不在，她会来。", "dropped"),
        ("en-de", "That is impossible.", "Das ist möglich.", "dropped"),
        ("en-de", "He failed to come.", "Er kam nicht.", "kept"),
        ("en-de", "Unfortunately it rained.", "Leider regnete es.", "none"),
        ("en-fr", "He never says anything.", "Il ne dit jamais rien.", "kept"),
        ("en-ro", "I saw nothing.", "Nu am văzut nimic.", "kept"),
        ("de-en", "Er hat kein Geld.", "He has money.", "dropped"),
        ("zh-en", "他安然无恙。", "He is safe.", "none"),
    ],
)
def test_verdicts(pair, source, translation, verdict):
    assert list(
        negprobe.audit([source], [translation], pair=pair, judge="rules").lines.verdict
    ) == [verdict]


def test_an_empty_translation_is_warned_of():
    with pytest.warns(negprobe.NegprobeWarning, match="empty translation .* in 1 line$"):
        result = negprobe.audit(["I do not eat fish.", ""], ["", ""], pair="en-ja", judge="rules")
    assert list(result.lines.verdict) == ["dropped", "none"]


def test_rubbish_is_neither_a_dropped_nor_a_kept_negation():
    sources = ["Ich esse keinen Fisch.", "Ich trinke keinen Tee.", "Er ist nicht da."]
    with pytest.warns(negprobe.NegprobeWarning, match="no translation, .* in 2 lines$"):
        result = negprobe.audit(
            sources, ["#VALUE!", "Error: not found", "He is in."], pair="de-en", judge="rules"
        )
    assert list(result.lines.verdict) == ["unusable", "unusable", "dropped"]


SOURCE = ["I do not smoke and I do not drink.", "He came.", "", "She did not come.", "It is cold."]
OUTPUT = ["我不抽烟，我喝酒。", "他没来。", "", "她来了。", "天气很冷。"]
REFERENCE = ["我不抽烟，我也不喝酒。", "他来了。", "", "她没来。", "天气很冷。"]
AUDIT = "audit --judge rules --pair en-zh --source source --translation output"


@pytest.fixture
def files(tmp_path):
    for name, lines in [("source", SOURCE), ("output", OUTPUT), ("reference", REFERENCE)]:
        (tmp_path / name).write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")


def test_the_command_prints_every_line_and_sums_up_worst_first(cli, files):
    outcome = cli(f"{AUDIT} --reference reference")
    found = [(one["line"], one["verdict"]) for one in map(json.loads, outcome.out.splitlines())]
    assert found == list(enumerate(["dropped", "added", "none", "dropped", "none"], 1))
    assert sorted([1, 2, 4], key=lambda line: outcome.err.index(f"line {line}:")) == [4, 2, 1]
    assert "tok:zh" in outcome.err


def test_quality_equals_sacrebleu_on_each_group():
    quality = negprobe.audit(
        SOURCE, OUTPUT, pair="en-zh", judge="rules", reference=REFERENCE
    ).quality
    for row, lines in zip(quality.itertuples(), [[0, 3], [1, 2, 4]], strict=True):
        texts = [OUTPUT[i] for i in lines], [[REFERENCE[i] for i in lines]]
        assert row.chrf == CHRF().corpus_score(*texts).score
        assert row.bleu == BLEU(tokenize="zh").corpus_score(*texts).score


@pytest.mark.parametrize("short", ["output", "reference"])
def test_files_of_unequal_length_are_refused(cli, files, short):
    Path(short).write_text("他没来。\n", encoding="utf-8")
    outcome = cli(f"{AUDIT} --reference reference")
    assert (outcome.status, outcome.out) == (2, "")
    assert f"{short} has 1 lines but source has 5" in outcome.err


def test_the_encoding_describes_only_the_file_that_is_not_utf8(cli):
    Path("source").write_text("I don’t like the café.\n", encoding="utf-8")
    Path("output").write_text("Ich mag das Café nicht.\n", encoding="cp1252")
    outcome = cli(
        "audit --judge rules --pair en-de --source source --translation output --encoding cp1252"
    )
    line = json.loads(outcome.out)
    assert (line["source"], line["translation"], line["verdict"]) == (
        "I don’t like the café.",
        "Ich mag das Café nicht.",
        "kept",
    )


def test_a_source_in_another_language_is_refused():
    german = [f"Wir haben im Zug Nummer {n} keinen freien Platz gefunden." for n in range(10)]
    with pytest.raises(negprobe.NegprobeError, match="source is not in 'en'"):
        negprobe.audit(german, german, pair="en-de", judge="rules")
