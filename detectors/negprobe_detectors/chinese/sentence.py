"""A sentence in one spelling, its words, and the word lists that the rules look them up in."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import rjieba
from opencc import OpenCC

from negprobe.protocols import CueKind
from negprobe.wordlists import WordLists
from negprobe_detectors import DATA

LISTS = WordLists(DATA / "chinese.toml")
listed = LISTS.listed

PAUSES = '，。！？；：…—.“”"「」『』（）()'
"""What ends a clause."""
_PAUSE = re.compile(f"[{PAUSES}]")
_REACH = 40
"""How far rules look for context, so that time stays linear on text with no punctuation."""


class Word(NamedTuple):
    text: str
    tag: str
    """jieba's part of speech. A word has one tag wherever it stands, so this is only a hint."""
    start: int
    end: int


class Mark(NamedTuple):
    """A cue's place in the folded text."""

    start: int
    end: int
    kind: CueKind


_NOTHING = Word("", "x", 0, 0)


def segment(text: str) -> list[Word]:
    words = []
    start = 0
    # The HMM for unknown words glues negators to their neighbours (我别, 不爱).
    for word, tag in rjieba.tag(text, False):
        words.append(Word(word, tag, start, start + len(word)))
        start += len(word)
    return words


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self._word_at = [word for word in segment(text) for _ in word.text]

    def word_at(self, position: int) -> Word:
        return self._word_at[position] if 0 <= position < len(self.text) else _NOTHING

    def respects_words(self, start: int, end: int) -> bool:
        """Say whether a span is whole words or inside one. 不过 in 从不|过问 is neither."""
        first, last = self.word_at(start), self.word_at(end - 1)
        return first is last or (first.start == start and last.end == end)

    def clause_before(self, position: int) -> str:
        return _PAUSE.split(self.text[max(0, position - _REACH) : position])[-1]

    def clause_after(self, position: int) -> str:
        return _PAUSE.split(self.text[position : position + _REACH])[0]

    def word_before(self, position: int) -> Word:
        """The text before is segmented on its own, which gives 但是|不是 and not 但|是不是."""
        words = segment(self.clause_before(position))
        return words[-1] if words else _NOTHING

    def word_after(self, position: int) -> Word:
        """The text after is segmented on its own, so the word's offsets count from `position`."""
        words = segment(self.clause_after(position))
        return words[0] if words else _NOTHING


# Spacing is dropped because systems emit words, characters or plain text. Line breaks stay, as
# they end a clause. NUL and lone surrogates can't be handed to OpenCC or the segmenter.
_KEPT = re.compile(r"[\n\r]|[^\s\x00\u200b-\u200d\u2060\ufeff\ud800-\udfff]")
# Spellings of Taiwan and Hong Kong that OpenCC's t2s leaves, and ASCII punctuation.
_VARIANTS = str.maketrans("著妳牠祂麽,?!;:\n\r", "着你它他么，？！；：。。")


def fold(text: str) -> tuple[str, Sequence[int]]:
    """Return the text in simplified script without spaces, and where each character came from."""
    kept = "".join(_KEPT.findall(text))
    origins: Sequence[int] = range(len(text))
    if len(kept) < len(text):
        origins = [match.start() for match in _KEPT.finditer(text)]
    simplified: str = _converter().convert(kept)
    if len(simplified) != len(kept):
        raise RuntimeError(f"OpenCC changed the length of {text!r}, so its cues can't be located")
    return simplified.translate(_VARIANTS), origins


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
