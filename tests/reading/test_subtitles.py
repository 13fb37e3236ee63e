"""Subtitle cues become sentences, and two files stay aligned. The cues are model-written."""

import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading.inputs import read_corpus
from negprobe.reading.parallel import parallel_text


@pytest.fixture
def srt(tmp_path):
    def file(name, *cues):
        blocks = (
            f"{number}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{text}\n\n"
            for number, (start, end, text) in enumerate(cues, 1)
        )
        (tmp_path / name).write_text("".join(blocks), "utf-8")
        return tmp_path / name

    return file


def read(file, language="en"):
    return list(read_corpus(file, language).sentences)


def aligned(source, translation):
    lines = negprobe.audit(source, translation, pair="en-de", judge="rules").lines
    pairs = list(zip(lines.source, lines.translation, strict=True))
    assert list(parallel_text(None, [source, translation], Pair("en", "de"))) == pairs
    return pairs


def test_half_sentences_are_joined(srt):
    texts = ["{\\an8}<i>I do\nnot</i>", "Want it.", "[door slams]", "He was...", "...never here."]
    cues = [(second, second + 1, text) for second, text in enumerate([*texts, "A sign"])]
    assert read(srt("a", *cues, (30, 31, "No."))) == [
        "I do not Want it.",
        "[door slams]",
        "He was never here.",
        "A sign",
        "No.",
    ]


def test_cues_without_full_stops_are_joined_only_after_a_comma(srt):
    file = srt("a", (1, 2, "私は行か\nない"), (2, 3, "雨なら、"), (3, 4, "彼も来ない"))
    assert read(file, "ja") == ["私は行かない", "雨なら、彼も来ない"]


def test_webvtt_loses_its_notes_names_and_tags(tmp_path):
    (file := tmp_path / "a").write_text(
        "WEBVTT - not this\n\nSTYLE\n::cue { color: red }\n\n"
        "intro\n00:01.000 --> 00:02.000 line:0\n<v Ann>I <00:01.200>do <00:01.500>not\n\n"
        "NOTE never read\n\nsecond cue\n00:02.000 --> 00:03.000\n<c.loud>sing</c> &amp; dance.\n"
    )
    assert read(file) == ["I do not sing & dance."]


@pytest.mark.parametrize("delay", [0, 5])
def test_a_line_ends_only_where_both_files_end_a_sentence(srt, delay):
    english = ["I do not know", "where he is.", "It is late.", "We are not going.", "Good night."]
    german = ["Ich weiß es nicht.", "Wo ist er?", "Es ist spät,", "wir gehen nicht.", "Gute Nacht."]
    source = srt("en", *((i, i + 1, text) for i, text in enumerate(english)))
    target = srt("de", *((i + delay, i + delay + 1, text) for i, text in enumerate(german)))
    assert aligned(source, target) == [
        ("I do not know where he is.", "Ich weiß es nicht. Wo ist er?"),
        ("It is late. We are not going.", "Es ist spät, wir gehen nicht."),
        ("Good night.", "Gute Nacht."),
    ]


def test_cues_that_are_shown_at_once_stay_apart(srt):
    source = srt("en", (1, 3, "I am not."), (1, 3, "You are."))
    target = srt("de", (1, 3, "Ich nicht."), (1, 3, "Du bist es."))
    assert aligned(source, target) == [("I am not.", "Ich nicht."), ("You are.", "Du bist es.")]


def test_files_that_are_cut_differently_are_matched_by_time(srt):
    source = srt("en", (5, 7, "I am not."), (7, 9, "You are."), (10, 14, "We do not sing."))
    cues = [(5, 9, "Ich nicht, aber du."), (10, 12, "Wir singen"), (12, 14, "nicht.")]
    with pytest.warns(NegprobeWarning, match="1 subtitles are shown when"):
        assert aligned(source, srt("de", (0, 1, "Untertitel von Uta."), *cues)) == [
            ("I am not. You are.", "Ich nicht, aber du."),
            ("We do not sing.", "Wir singen nicht."),
        ]
    late = srt("late", *((start + 3, end + 3, text) for start, end, text in cues))
    with pytest.raises(NegprobeError, match="shown at different times"):
        aligned(source, late)


def test_rolling_captions_are_read_once(srt):
    shown = ["I was not sure", "I was not sure", "I was not sure\nwhat to do", "what to do"]
    file = srt("rolling.srt", *((n, n + 1, text) for n, text in enumerate(shown)))
    assert read(file) == ["I was not sure what to do"]


def test_a_title_ends_no_sentence(srt):
    file = srt("title.srt", (1, 2, "I did not see Mr."), (2, 3, "Brown there."))
    assert read(file) == ["I did not see Mr. Brown there."]
