"""The published rules, errors included. All sentences are model-written."""

import subprocess
import sys

import pytest

from negprobe.protocols import Cue
from negprobe_detectors.trinh2021 import ChineseRules, JapaneseRules


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("私は行かない。", ["ない"]),
        ("私は行かなかった。", ["なかっ"]),
        ("私は行きません。", ["ません"]),
        ("食べないし、飲みませんでした。", ["ない", "ません"]),
        ("雨が降るかもしれない。", ["ない"]),
        ("すみません。", ["ません"]),
        ("お金がない。", []),
        ("高くなかった。", []),
        ("何も言わずに帰った。", []),
        ("行かなくてもいい。", []),
        ("私には分からん。", []),
        ("いらっしゃいませ。", []),
        ("", []),
    ],
)
def test_japanese_finds_three_auxiliaries_and_nothing_else(text, cues):
    detection = JapaneseRules().detect(text)
    assert [cue.text for cue in detection.cues] == cues
    assert detection.count == len(cues)


def test_japanese_offsets_allow_for_spaces_and_nul():
    assert JapaneseRules().detect(" 私は\0 行きません").cues == (Cue("ません", 7, 10, "clausal"),)


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("我不去，他也没去。", "不没"),
        ("别走，我无法解释。", "别无"),
        ("这个非常特别。", "非别"),
        ("尚未决定，请勿入内。", ""),
        ("沒有，無法，別走。", ""),
    ],
)
def test_chinese_finds_five_simplified_characters_anywhere(text, cues):
    detection = ChineseRules().detect(text)
    assert detection.cues == tuple(
        Cue(c, text.index(c), text.index(c) + 1, "clausal") for c in cues
    )
    assert detection.count == len(cues)


def test_chinese_does_not_load_mecab():
    script = (
        "import sys; from negprobe_detectors.trinh2021 import ChineseRules;"
        "ChineseRules().detect('不'); assert 'fugashi' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
