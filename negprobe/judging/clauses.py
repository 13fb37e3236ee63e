"""Finding a negation's clause, its opposite, and the part of the other side that renders it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from negprobe.languages import HAN_AND_KANA, has_words
from negprobe.protocols import Cue, Detection, Span, overlap
from negprobe.wordlists import WordLists

OPPOSITES = Path(__file__).with_name("opposites.toml")
_LANGUAGES = WordLists(OPPOSITES)
_PUNCTUATION = r"[,;:](?=\s)|[，；：、]|\s[-–]+\s|—+|\.{3}|…+|[.!?](?=\s+[a-z])"
_WORD = re.compile(rf"[{HAN_AND_KANA}]{{1,2}}|[^\W{HAN_AND_KANA}]+")
_FEWEST_WORDS = 3
"""A shorter clause says too little, and is joined to its neighbour."""
_SLACK = 0.08
"""A sentence's translation may be this share of the line away from where the lengths put it."""


@dataclass(frozen=True)
class Claim:
    """A clause that has a negation, and the same clause without that negation."""

    span: Span
    clause: str
    opposite: str
    is_affix: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    language: str

    def at(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    @cached_property
    def sentences(self) -> list[Span]:
        from sentencex import segment

        # The splitter can't take half a character, and this keeps every position.
        text = self.text.encode(errors="replace").decode()
        starts, place = [], 0
        for sentence in filter(has_words, map(str.strip, segment(self.language, text))):
            if (start := text.find(sentence, place)) >= 0:
                starts.append(start)
                place = start + len(sentence)
        return [self._trimmed(span) for span in pairwise([0, *starts[1:], len(text)])]

    def clauses(self, span: Span) -> list[Span]:
        """Cut the sentences within `span` at punctuation and before some conjunctions."""
        pattern = _PUNCTUATION
        if conjunctions := _LANGUAGES.entries.get(self.language, {}).get("conjunctions"):
            pattern += rf"|\s(?=(?:{conjunctions})\b)"
        clauses = []
        for start, end in (found for found in self.sentences if overlap(found, span)):
            cuts = [start]
            for match in re.compile(pattern).finditer(self.text, start, end):
                parts = [(cuts[-1], match.end()), (match.end(), end)]
                if all(self._words(part) >= _FEWEST_WORDS for part in parts):
                    cuts.append(match.end())
            clauses += [self._trimmed(clause) for clause in pairwise([*cuts, end])]
        return clauses

    def claims(self, detection: Detection, cues: Sequence[Cue]) -> list[Claim]:
        """Give a claim for each negation among `cues`."""
        claims = []
        for span in self.clauses((0, len(self.text))):
            inside = [cue for cue in cues if span[0] <= cue.start < span[1]]
            groups = [[cue] for cue in inside]
            # The parts of a split cue, such as ne … pas, go together.
            if detection.count < len(cues):
                parts = [cue for cue in inside if cue.kind == "clausal"]
                groups = [parts, *([cue] for cue in inside if cue not in parts)]
            for group in filter(None, groups):
                clause, opposite = _bare(self.at(span)), self.without(group, span)
                claims.append(Claim(span, clause, opposite, group[0].kind == "affixal"))
        return claims

    def without(self, cues: Sequence[Cue], span: Span) -> str:
        """Give the text at `span` with these cues taken out."""
        clause = self.at(span)
        for cue in reversed(cues):
            clause = _removed(clause, (cue.start - span[0], cue.end - span[0]), self.language)
        return _bare(clause)

    def counterpart(self, span: Span, other: "Text") -> Span:
        """Give the sentences of `other` that translate those at `span`, going by their lengths."""
        places = [n for n, sentence in enumerate(self.sentences) if overlap(sentence, span)] or [0]
        start = self.sentences[places[0]][0] / max(1, len(self.text))
        end = self.sentences[places[-1]][1] / max(1, len(self.text))
        size = len(other.text)
        if self._runs_parallel(other):
            return other.sentences[places[0]][0], other.sentences[places[-1]][1]
        reach = (round((start - _SLACK / 2) * size), round((end + _SLACK / 2) * size))
        near = [sentence for sentence in other.sentences if overlap(sentence, reach)]
        return (near[0][0], near[-1][1]) if near else (0, size)

    def _runs_parallel(self, other: "Text") -> bool:
        """Whether the two have as many sentences, which end at about the same places."""
        return len(self.sentences) == len(other.sentences) and all(
            abs(here[1] * len(other.text) - there[1] * len(self.text))
            <= _SLACK * len(self.text) * len(other.text)
            for here, there in zip(self.sentences, other.sentences, strict=True)
        )

    def _words(self, span: Span) -> int:
        return len(_WORD.findall(self.at(span)))

    def _trimmed(self, span: Span) -> Span:
        text = self.at(span)
        start = span[1] - len(text.lstrip())
        return start, start + len(text.strip())


def _removed(clause: str, cue: Span, language: str) -> str:
    for pattern, replacement in _LANGUAGES.entries.get(language, {}).get("rules", []):
        for match in re.finditer(pattern, clause, re.IGNORECASE):
            if overlap(match.span(), cue):
                return clause[: match.start()] + match.expand(replacement) + clause[match.end() :]
    return clause[: cue[0]] + clause[cue[1] :]


def _bare(clause: str) -> str:
    return " ".join(clause.split()).strip(" ,;:，；：、—–-")
