"""Turns MeCab's words into the sets of features that patterns test."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from negprobe_detectors.japanese.mecab import Word, tokenize

NEGATIVE = "NEG"
EDGE = "$"
STOP = "STOP"

_NEGATIVE_AUXILIARIES = frozenset({"ない", "ず", "へん"})
_MASEN = frozenset({NEGATIVE, "=ません", "ません", ":助動詞", "~終止形"})
_ARIMASEN = frozenset({NEGATIVE, "=ありません", "ません", "無い", "~終止形"})
_BOUNDARY = frozenset({EDGE, STOP})
_LETTER = re.compile(r"\w")


class Morpheme(NamedTuple):
    features: frozenset[str]
    start: int
    end: int


def analyse(text: str) -> list[Morpheme]:
    """The morphemes of `text`, between two boundary markers.

    ません and ありません are one morpheme each, so that a pattern written for ない or 無い
    covers the polite levels too.
    """
    morphemes = [Morpheme(_BOUNDARY, 0, 0)]
    for word, start, end in tokenize(text):
        features = _features(word)
        if "ず" in features and "ます" in morphemes[-1].features:
            features, start = _MASEN, morphemes.pop().start
            if not morphemes[-1].features.isdisjoint(("有る", "御座る")):
                features, start = _ARIMASEN, morphemes.pop().start
        morphemes.append(Morpheme(features, start, end))
    morphemes.append(Morpheme(_BOUNDARY, len(text), len(text)))
    return morphemes


@lru_cache(maxsize=50_000)
def _features(word: Word) -> frozenset[str]:
    surface = unicodedata.normalize("NFKC", word.surface)
    if not _LETTER.search(surface):
        stops = not set(surface).isdisjoint("。.!?")
        return frozenset({EDGE, f"={surface[0]}", *([STOP] if stops else [])})
    features = {f"={surface}", f"~{word.form.partition('-')[0]}"}
    features.update(f":{level}" for level in word.pos.split("-"))
    # Latin text must not pass for one of the marks above.
    if not word.lemma.isascii():
        features.add(word.lemma)
    if word.potential:
        features.add(":可能")
    if word.lemma == "無い" or (word.pos == "助動詞" and word.lemma in _NEGATIVE_AUXILIARIES):
        features.add(NEGATIVE)
    return frozenset(features)
