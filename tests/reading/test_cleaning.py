"""No spelling of a cue hides it from any command, and ordinary text is left alone."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import negprobe
from negprobe.languages import Pair
from negprobe.protocols import Translation
from negprobe.reading.parallel import parallel_text
from negprobe.reading.text import cleaned, cleaned_translations

DIRTY = [
    ("en", "I don&rsquo;t know <why>.", "I don’t know <why>."),
    ("en", "I don&amp;#39;t know.", "I don't know."),
    ("en", "I ne\xadver go.", "I never go."),
    ("en", "I ne&shy;v\u200cer\u200b go.", "I never go."),
    ("en", "I donâ€™t know.", "I don’t know."),
    ("en", "I don‚Äôt know.", "I don’t know."),
    ("en", "I don\x92t know.", "I don’t know."),
    ("en", "It is not ﬁt.", "It is not fit."),
    ("en", "It is ｎｏｔ here.", "It is not here."),
    ("ro", "A plecat fÄƒrÄƒ bani.", "A plecat fără bani."),
    ("ro", "A plecat fa\u0306ra\u0306 bani.", "A plecat fără bani."),
    ("zh", "他⽆法来，对吗？", "他无法来，对吗？"),
    ("zh", "我不去。".encode().decode("latin-1"), "我不去。"),
    ("ja", "１つもﾅｲﾃﾞｽし、ｐＨも見ない！", "１つもナイデスし、ｐＨも見ない！"),
]


@pytest.mark.parametrize(("language", "dirty", "clean"), DIRTY)
def test_detect_reads_the_clean_text_of_a_list_a_frame_and_a_file(cli, language, dirty, clean):
    [wanted] = negprobe.detect([clean], lang=language)
    assert wanted.negated and wanted.text == clean
    frame = pd.DataFrame({"text": [dirty]})
    assert negprobe.detect([dirty], lang=language) == [wanted]
    assert negprobe.detect(frame, lang=language) == [wanted]
    frame.to_csv("a.csv", index=False)
    assert json.loads(cli(f"detect --lang {language} --input a.csv").out)["text"] == clean


@pytest.mark.parametrize(
    "text",
    [
        "他有１２个，不是吗？（是的）：……",
        "ＣＤは　ない！｢はい｣～①",
        "„Ich weiß…“ – 3 m², ½ l, 20 °C, Acme™",
        "«\xa0Déjà\xa0?\u202f» Âge, SÃO",
        "R&D, AT&T; a&b=1&not=2 👩\u200d💻",
    ],
)
def test_ordinary_text_is_left_as_it_was_written(text):
    assert cleaned(text) == text


PIECES = [
    "&#10;",
    "&NewLine;",
    "&#13;",
    "&Tab;",
    "\n",
    "\t",
    "\u2028",
    "a",
    " ",
    "ﬁ",
    "â€™",
    "\xad",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_line_is_split_or_joined(text):
    assert [cleaned(text).count(mark) for mark in "\n\r\t"] == list(map(text.count, "\n\r\t"))


def test_a_long_line_is_cleaned_throughout():
    assert cleaned("I don&rsquo;t go. " * 2_000) == "I don’t go. " * 2_000
    marks = "\u0315\u0316" * 50_000
    assert sorted(cleaned(marks)) == sorted(marks)


def test_both_sides_of_a_parallel_text_are_cleaned(tmp_path):
    (file := tmp_path / "a.tsv").write_text("I can&rsquo;t come.\t我⽆法来，抱歉。\n", "utf-8")
    assert list(parallel_text(file, [], Pair("en", "zh"))) == [
        ("I can't come.", "我无法来，抱歉。")
    ]
    [line] = negprobe.audit(table=file, pair="en-zh", judge="rules").lines.itertuples()
    assert (line.verdict, line.translation, line.source_cues) == (
        "kept",
        "我无法来，抱歉。",
        ["can’t"],
    )


def test_a_translators_answers_are_cleaned(table_translator):
    model = table_translator({"I never came.": "我今天⽆法来。"})
    [result] = negprobe.translate(["I ne\xadver came."], pair="en-zh", model=model)
    assert result.text == "我今天无法来。"
    scores = negprobe.evaluate(["I never came."], ["我今天无法来。"], pair="en-zh", model=model)
    assert scores.chrf == 100
    assert cleaned_translations({"No.": Translation("&nbsp;")})["No."].status == "empty"
