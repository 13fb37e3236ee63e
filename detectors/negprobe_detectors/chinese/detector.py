"""The default Chinese detector: constructions first, then listed words, then single negators."""

import re
from collections.abc import Iterator

from negprobe.protocols import Cue, Detection
from negprobe_detectors.chinese.constructions import RULES
from negprobe_detectors.chinese.morphemes import NEGATORS, classify
from negprobe_detectors.chinese.sentence import LISTS, Mark, Sentence, fold, listed

_NEGATOR = re.compile(f"[{NEGATORS}]")
# 既不吃也不喝 is one split negation, like "neither eats nor drinks".
_NEITHER_NOR = re.compile("既([不没无非未])[^。！？；]{1,40}?[也又亦]([不没无非未])")


class ChineseDetector:
    """Finds negation in Mandarin. Clausal, affixal and lexical cues count; idioms don't."""

    def __init__(self) -> None:
        self._unmistakable = _any_word("unmistakable")
        self._look_alikes = _any_word("look_alike")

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


def _any_word(table: str) -> re.Pattern[str]:
    """Build a pattern whose group 1 is the table's longest word that starts at each position.

    Matches overlap, so that a word refused by one check doesn't hide the next: 是非 in 是非常.
    """
    found = listed(*(f"{table}.{name}" for name in LISTS[table]))
    by_initial: dict[str, list[str]] = {}
    for word in sorted(found, key=lambda word: (-len(word), word)):
        by_initial.setdefault(word[0], []).append(word[1:])
    # Grouping by first character spares the engine from trying every word at every position.
    branches = "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in by_initial.items())
    return re.compile(f"(?=[{''.join(by_initial)}])(?=({branches}))")


def _count(text: str, marks: list[Mark]) -> int:
    starts = {mark.start for mark in marks if mark.kind != "idiom"}
    pairs = sum(starts >= {m.start(1), m.start(2)} for m in _NEITHER_NOR.finditer(text))
    return len(starts) - pairs
