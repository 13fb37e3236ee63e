"""A segmented sentence, and what the rules need to ask of it."""

import re
from typing import NamedTuple

import rjieba

from negprobe.protocols import CueKind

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
        """Whether a span is whole words or inside one. 不过 in 从不|过问 is neither."""
        first, last = self.word_at(start), self.word_at(end - 1)
        return first is last or (first.start == start and last.end == end)

    def clause_before(self, position: int) -> str:
        return _PAUSE.split(self.text[max(0, position - _REACH) : position])[-1]

    def clause_after(self, position: int) -> str:
        return _PAUSE.split(self.text[position : position + _REACH])[0]

    def word_before(self, position: int) -> Word:
        """Segmented afresh, so that what follows can't steal from it: 但是|不是, not 但|是不是."""
        words = segment(self.clause_before(position))
        return words[-1] if words else _NOTHING

    def word_after(self, position: int) -> Word:
        """Segmented afresh, like `word_before`. Its offsets count from `position`."""
        words = segment(self.clause_after(position))
        return words[0] if words else _NOTHING
