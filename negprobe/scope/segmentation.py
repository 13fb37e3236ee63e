"""Cutting raw text into words as the scope corpora do, with a detector's cues marked on them."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from negprobe.errors import NegprobeError
from negprobe.languages import UNSPACED
from negprobe.protocols import Cue, Span
from negprobe.scope.annotations import Marks, Negation, Sentence
from negprobe.scope.rule import LanguageLists, language_lists

# Words as the Penn Treebank cuts them: do|n't, I|'m, Mr., well-known, 3.5.
_LETTER = r"(?:(?!n't\b)[\w\u0300-\u036f\u00ad])"
_CLITIC = r"'(?:s|d|m|ll|re|ve)\b"
_WORD = re.compile(
    rf"""n't\b | {_CLITIC} | \b(?:mr|mrs|ms|dr|st|prof)\. | \b(?:[a-z]\.){{2,}}
    | {_LETTER}+ (?: (?: - | (?!{_CLITIC})' | (?<=\d)[.,:](?=\d) ) {_LETTER}+ )*
    | -{{2,}} | \.{{3}} | `` | '' | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = str.maketrans("’‘ʼ´′＇‐‑", "''''''--")
_TREEBANK = {"“": "``", "”": "''", "—": "--", "–": "--", "-": "--"}
_SENTENCE_BREAK = re.compile(r"[;?!]|\.\s+$")


@dataclass(frozen=True)
class Segmented:
    sentence: Sentence
    spans: Sequence[Span]
    """Where each word is in the text."""
    cues: Sequence[tuple[Span, ...]]
    """Where the parts of each negation's cue are."""

    def locate(self, scope: Marks, cue: Marks) -> tuple[Span, ...]:
        """Turn a scope into stretches of the text, which run over punctuation but not words."""
        words, stretches = self.sentence.words, list[Span]()
        for previous, position in itertools.pairwise([None, *sorted(scope)]):
            assert position is not None
            start, end = self.spans[position]
            if position in cue:
                # A stem is the word's beginning, or after a prefix its end.
                size, has_prefix = len(scope[position]), words[position].startswith(cue[position])
                start, end = (end - size, end) if has_prefix else (start, start + size)
            if (
                previous is not None
                and (stretches[-1][1], start) == (self.spans[previous][1], self.spans[position][0])
                and self.sentence.punctuation.issuperset(range(previous + 1, position))
            ):
                start = stretches.pop()[0]
            stretches.append((start, end))
        return tuple(stretches)


def segment(text: str, cues: Sequence[Cue], language: str) -> Segmented:
    lists = language_lists(language)
    for cue in cues:
        if not (0 <= cue.start < cue.end <= len(text) and text[cue.start : cue.end].strip()):
            raise NegprobeError(f"{cue} marks nothing in {text!r}; give its start and end there")
        if text[cue.start : cue.end] != cue.text:
            raise NegprobeError(f"{cue} is not at that place in {text!r}; check its start and end")
    groups = _negations(text, sorted(cues, key=lambda cue: cue.start), lists)
    parts = [tuple(_marked_part(cue, lists) for cue in group) for group in groups]
    # A cue is a word of its own (do|n't, 从|不), unless it is an affix in a language with spaces.
    cuts = {
        edge
        for group, spans in zip(groups, parts, strict=True)
        for cue, span in zip(group, spans, strict=True)
        for edge in span
        if language in UNSPACED or cue.kind != "affixal"
    }
    plain = text if language in UNSPACED else text.translate(_PLAIN)
    whole = {span for spans in parts for span in spans}
    spans = list(_word_spans(plain, sorted({0, len(text), *cuts}), whole, language))
    words = tuple(_spelling(plain, span, language) for span in spans)
    negations = tuple(Negation(_marks(cue, plain, spans, words)) for cue in parts)
    return Segmented(Sentence(words, negations), spans, parts)


def _negations(text: str, cues: Sequence[Cue], lists: LanguageLists) -> list[list[Cue]]:
    """Group the cues by negation. A neither and each nor after it are one negation."""
    groups: list[list[Cue]] = []
    waiting: list[Cue] = []
    for cue in cues:
        if waiting and _SENTENCE_BREAK.search(text, waiting[-1].end, cue.start):
            waiting = []
        if waiting and cue.text.lower() in lists.split_cue[1:]:
            waiting.append(cue)
            continue
        groups.append([cue])
        if cue.text.lower() in lists.split_cue[:1]:
            waiting = groups[-1]
    return groups


def _marked_part(cue: Cue, lists: LanguageLists) -> Span:
    for kind, pattern in lists.cue_parts:
        if kind == cue.kind and (match := pattern.search(cue.text)):
            return cue.start + match.start(1), cue.start + match.end(1)
    return cue.start, cue.end


def _word_spans(text: str, cuts: Sequence[int], cues: set[Span], language: str) -> Iterator[Span]:
    for start, end in itertools.pairwise(cuts):
        if language not in UNSPACED:
            yield from (match.span() for match in _WORD.finditer(text, start, end))
        elif (start, end) in cues:
            yield start, end
        else:
            import rjieba  # loading its dictionary takes a moment that English shouldn't wait for

            # It takes valid Unicode only, and a question mark is as long as half of an emoji.
            for word in rjieba.cut(text[start:end].encode(errors="replace").decode()):
                if word.strip():
                    yield start, start + len(word)
                start += len(word)


def _spelling(text: str, span: Span, language: str) -> str:
    word = text[slice(*span)]
    if language in UNSPACED:
        return word
    if word == '"':
        return "``" if text[span[1] : span[1] + 1].isalnum() else "''"
    return _TREEBANK.get(word, word)


def _marks(cue: Sequence[Span], text: str, spans: Sequence[Span], words: Sequence[str]) -> Marks:
    marks = {}
    for start, end in cue:
        at = bisect_right(spans, start, key=lambda span: span[1])
        while at < len(spans) and spans[at][0] < end:
            part = max(start, spans[at][0]), min(end, spans[at][1])
            marks[at] = words[at] if part == spans[at] else text[slice(*part)]
            at += 1
    return marks
