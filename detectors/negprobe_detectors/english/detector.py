"""Reads a text from left to right, lists its cues and counts its negations."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress

from negprobe.protocols import Cue, CueKind, Detection
from negprobe.wordlists import WordLists
from negprobe_detectors import DATA
from negprobe_detectors.english.affixes import Affixes
from negprobe_detectors.english.names import Names
from negprobe_detectors.english.phrases import Phrases
from negprobe_detectors.english.tokens import is_identifier, may_continue_contraction, tokenize

COUNTED_KINDS = ("clausal", "affixal")
_NO_CUES = Detection((), 0)
# A full stop ends the reach of neither, unless it is an abbreviation's: neither Mr. Li nor I.
_SENTENCE_BREAK = re.compile(r"[;?!]|\.\s+$")


class EnglishDetector:
    """Clausal and affixal cues count as negations. Lexical cues and idioms are only listed."""

    def __init__(self) -> None:
        lists = WordLists(DATA / "english.toml")
        self._phrases = Phrases(lists)
        self._names = Names(lists)
        self._has_affix = Affixes(lists["affixes"]).is_negative
        self._may_be_cue = lru_cache(maxsize=50_000)(
            lambda word: self._phrases.may_begin(word) or self._kind_of_word(word)
        )
        self._may_hold_cue = lru_cache(maxsize=100_000)(self._has_keyword_or_affix)

    def detect(self, text: str) -> Detection:
        # Most sentences have no cue, and looking their words up costs far less than tokenizing.
        if not any(map(self._may_hold_cue, text.split())):
            return _NO_CUES
        cues = tuple(self._cues(text))
        return Detection(cues, _count(text, cues))

    def _has_keyword_or_affix(self, chunk: str) -> bool:
        """A chunk is what stands between two spaces, such as `(not`, and may be several tokens."""
        words, _ = tokenize(chunk)
        return may_continue_contraction(chunk) or any(
            self._phrases.is_keyword(word) or self._kind_of_word(word) for word in words
        )

    def _cues(self, text: str) -> Iterator[Cue]:
        words, spans = tokenize(text)
        last = -1
        for index in compress(range(len(words)), map(self._may_be_cue, words)):
            if index <= last:
                continue
            start, end = spans[index]
            kind: CueKind | None
            if rule := self._phrases.match(words, index):
                last = index + len(rule.words) - 1
                kind, end = rule.kind, spans[last][1]
                if last == index and self._names.is_name(text, words, spans, index):
                    kind = "idiom"
            else:
                kind = self._kind_of_word(words[index])
                if kind and index and _is_name(text[start:end], text[slice(*spans[index - 1])]):
                    kind = None
            if kind:
                yield Cue(text[start:end], start, end, kind)

    def _kind_of_word(self, word: str) -> CueKind | None:
        if is_identifier(word):
            return None
        if "-" not in word:
            return "affixal" if self._has_affix(word) else None
        parts = word.split("-")
        # non-smoker, no-fly, never-ending, not-guilty; sugar-free, car-less
        if parts[0] in ("non", "no", "never", "not") or parts[1:] in (["free"], ["less"]):
            return "affixal"
        # forget-me-not, yes-no, all-or-nothing
        if not {"no", "not", "nots", "nothing", "never", "none"}.isdisjoint(parts):
            return "idiom"
        # un-American, half-unconscious
        return "affixal" if parts[0] == "un" or any(map(self._has_affix, parts)) else None


def _is_name(word: str, previous: str) -> bool:
    """A capital marks a name ("told the Independent"), unless the word before has one too."""
    return word.istitle() and previous.islower()


def _count(text: str, cues: tuple[Cue, ...]) -> int:
    count = 0
    after_neither = False
    position = 0
    for cue in cues:
        word = cue.text.lower()
        if _SENTENCE_BREAK.search(text, position, cue.start):
            after_neither = False
        position = cue.end
        if cue.kind in COUNTED_KINDS and not (word == "nor" and after_neither):
            count += 1
            after_neither = after_neither or word == "neither"
    return count
