"""The default Chinese detector: constructions first, then listed words, then single negators."""

import re
from collections.abc import Iterator

from negprobe.protocols import Cue, Detection

from .constructions import RULES
from .lexicon import any_word
from .morphemes import NEGATORS, classify
from .script import fold
from .sentence import Mark, Sentence

_NEGATOR = re.compile(f"[{NEGATORS}]")
# 既不吃也不喝 is one split negation, like "neither eats nor drinks".
_NEITHER_NOR = re.compile("既([不没无非未])[^。！？；]{1,40}?[也又亦]([不没无非未])")


class ChineseDetector:
    """Finds negation in Mandarin. Clausal, affixal and lexical cues count; idioms don't."""

    def __init__(self) -> None:
        self._unmistakable = any_word("unmistakable")
        self._look_alikes = any_word("look_alike")

    def detect(self, text: str) -> Detection:
        folded, origins = fold(text)
        if not _NEGATOR.search(folded):
            return Detection((), 0)
        marks = self._marks(Sentence(folded))
        cues = []
        for mark in marks:
            start, end = origins[mark.start], origins[mark.end - 1] + 1
            cues.append(Cue(text[start:end], start, end, mark.kind))
        return Detection(tuple(cues), _count(folded, marks))

    def _marks(self, sentence: Sentence) -> list[Mark]:
        """One mark over every negator, with no two marks overlapping."""
        marks = []
        claimed: set[int] = set()
        for mark in self._candidates(sentence):
            if claimed.isdisjoint(span := range(mark.start, mark.end)):
                marks.append(mark)
                claimed.update(span)
        for negator in _NEGATOR.finditer(sentence.text):
            if negator.start() in claimed:
                continue
            mark = classify(sentence, negator.start())
            if not claimed.isdisjoint(range(mark.start, mark.end)):
                mark = Mark(*negator.span(), mark.kind)
            marks.append(mark)
            claimed.update(range(mark.start, mark.end))
        return sorted(marks)

    def _candidates(self, sentence: Sentence) -> Iterator[Mark]:
        for match in self._unmistakable.finditer(sentence.text):
            yield Mark(*match.span(1), "idiom")
        for rule in RULES:
            yield from rule.apply(sentence)
        for match in self._look_alikes.finditer(sentence.text):
            if sentence.respects_words(*match.span(1)):
                yield Mark(*match.span(1), "idiom")


def _count(text: str, marks: list[Mark]) -> int:
    starts = {mark.start for mark in marks if mark.kind != "idiom"}
    pairs = sum(starts >= {m.start(1), m.start(2)} for m in _NEITHER_NOR.finditer(text))
    return len(starts) - pairs
