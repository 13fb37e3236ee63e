"""A construction: a pattern over the folded text, and a check that may consult the segmenter."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from negprobe.protocols import CueKind
from negprobe_detectors.chinese.sentence import PAUSES, Mark, Sentence

Check = Callable[[Sentence, re.Match[str]], bool]

START = f"(?<![^{PAUSES}])"
END = f"(?![^{PAUSES}])"
IN_CLAUSE = f"[^{PAUSES}]"
IN_SENTENCE = "[^。！？；]"
HAN = "[一-鿿]"


@dataclass(frozen=True)
class Rule:
    kind: CueKind
    pattern: re.Pattern[str]
    """Its groups named `cue…` are the cues; without any, the whole match is."""
    check: Check | None

    def apply(self, sentence: Sentence) -> Iterator[Mark]:
        position = 0
        while match := self.pattern.search(sentence.text, position):
            if self.check and not self.check(sentence, match):
                position = match.start() + 1
                continue
            groups = [name for name in self.pattern.groupindex if name.startswith("cue")]
            for start, end in map(match.span, groups) if groups else [match.span()]:
                yield Mark(start, end, self.kind)
            position = match.end()


def idiom(pattern: str, check: Check | None = None) -> Rule:
    return Rule("idiom", re.compile(pattern), check)


def clausal(pattern: str, check: Check | None = None) -> Rule:
    return Rule("clausal", re.compile(pattern), check)


def affixal(pattern: str, check: Check | None = None) -> Rule:
    return Rule("affixal", re.compile(pattern), check)
