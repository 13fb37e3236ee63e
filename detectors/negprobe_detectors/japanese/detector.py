"""Applies the rules of data/japanese.toml to a sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from negprobe.protocols import Cue, CueKind, Detection
from negprobe.wordlists import WordLists
from negprobe_detectors import DATA
from negprobe_detectors.japanese.morphemes import Morpheme, analyse
from negprobe_detectors.japanese.patterns import Pattern
from negprobe_detectors.japanese.spelling import respell

_LISTS = WordLists(DATA / "japanese.toml")
_SENTENCE = re.compile("[^。]+。?")


@dataclass(frozen=True)
class Rule:
    pattern: Pattern
    kind: CueKind | None
    """None for a match that is no cue at all."""


class JapaneseDetector:
    """Clausal, affixal and lexical cues count as negation; idioms are only listed."""

    def detect(self, text: str) -> Detection:
        plain, offsets = respell(text)
        cues = []
        for sentence in _SENTENCE.finditer(plain):
            # MeCab takes most of the time, and half of all sentences give it nothing to find.
            if not _hints().search(sentence.group()):
                continue
            for first, last, kind in _find_cues(analyse(sentence.group())):
                start, end = offsets[sentence.start() + first], offsets[sentence.start() + last]
                cue = text[start:end].rstrip(" ")
                cues.append(Cue(cue, start, start + len(cue), kind))
        return Detection(tuple(cues), sum(cue.kind != "idiom" for cue in cues))


def _find_cues(morphemes: Sequence[Morpheme]) -> Iterator[tuple[int, int, CueKind]]:
    heads = _head_features()
    taken = 0
    for index, morpheme in enumerate(morphemes):
        if index <= taken or heads.isdisjoint(morpheme.features):
            continue
        for rule in _candidates(morphemes[index - 1].features, morpheme.features):
            if span := rule.pattern.span(morphemes, index):
                if rule.kind:
                    first, taken = max(span[0], taken + 1), span[1]
                    yield morphemes[first].start, morphemes[taken].end, rule.kind
                break


@cache
def _hints() -> re.Pattern[str]:
    return re.compile("|".join(_LISTS["hints"].split()))


@cache
def _rules() -> tuple[Rule, ...]:
    classes = {name: words.split() for name, words in _LISTS["classes"].items()}
    return tuple(
        Rule(Pattern.parse(pattern, classes), rule.get("kind"))
        for rule in _LISTS["rules"]
        for pattern in rule["patterns"]
    )


@cache
def _head_features() -> frozenset[str]:
    return frozenset().union(*(rule.pattern.head.required[0] for rule in _rules()))


@lru_cache(maxsize=10_000)
def _candidates(previous: frozenset[str], head: frozenset[str]) -> tuple[Rule, ...]:
    return tuple(rule for rule in _headed_by(head) if rule.pattern.may_follow(previous))


@lru_cache(maxsize=1_000)
def _headed_by(head: frozenset[str]) -> tuple[Rule, ...]:
    return tuple(rule for rule in _rules() if rule.pattern.head.accepts(head))
