"""Comparing two annotations of one text: a system against the gold, or two annotators.

The scores are those of the *SEM 2012 shared task (Morante and Blanco 2012).
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import zip_longest
from typing import Self

from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.reading.text import describe
from negprobe.scope.annotations import Marks, Negation, Sentence
from negprobe.scope.columns import FilePath, read_annotations

# The official script takes Mr. and Mr for the same word, because the corpus marks both.
_ABBREVIATION = re.compile(r"(\w+)\.", re.ASCII)
_ABSENT = Negation({})


@dataclass(frozen=True)
class Counts:
    """The rates are in percent, to two decimals, and 0 where there is nothing to divide by."""

    gold: int = 0
    system: int = 0
    right: int = 0
    false: int = 0
    """These answers have no counterpart in the gold. A partly right answer is only missed."""

    def __add__(self, other: Self) -> "Counts":
        return Counts(
            self.gold + other.gold,
            self.system + other.system,
            self.right + other.right,
            self.false + other.false,
        )

    @property
    def missed(self) -> int:
        return self.gold - self.right

    @property
    def precision(self) -> float:
        return _percent(self.right, self.right + self.false)

    @property
    def recall(self) -> float:
        return _percent(self.right, self.gold)

    @property
    def f1(self) -> float:
        return _f1(self.precision, self.recall)

    @property
    def precision_b(self) -> float:
        """In the B variant, a partly right answer counts against precision too."""
        return _percent(self.right, self.system)

    @property
    def f1_b(self) -> float:
        return _f1(self.precision_b, self.recall)

    def to_dict(self) -> dict[str, float]:
        rates = ["precision", "recall", "f1", "precision_b", "f1_b"]
        counts = ["gold", "system", "right", "false", "missed"]
        return {name: getattr(self, name) for name in [*rates, *counts]}


@dataclass(frozen=True)
class Scores:
    cues: Counts = Counts()
    scopes: Counts = Counts()
    """Whole scopes whose cue is right too. Their recall is Zhang et al.'s scope recall."""
    scopes_no_cue_match: Counts = Counts()
    """Whole scopes whose cue shares a word with the gold cue."""
    scope_tokens: Counts = Counts()

    def __add__(self, other: Self) -> "Scores":
        return Scores(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def to_dict(self) -> dict[str, dict[str, float]]:
        return {field.name: getattr(self, field.name).to_dict() for field in fields(self)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Mapping[str, int]]) -> Self:
        def counts(measure: str) -> Counts:
            return Counts(*(record[measure][field.name] for field in fields(Counts)))

        return cls(*(counts(field.name) for field in fields(cls)))


@dataclass(frozen=True)
class CorpusCounts:
    sentences: int
    negated_sentences: int
    negations: int
    """Only negations with a cue count, as in Table 1 of Zhang et al. (2021)."""
    words: int


@dataclass(frozen=True)
class Agreement:
    """Table 2 of Zhang et al. (2021), in percent. A kappa is None where chance explains all."""

    cue_f1: float
    scope_f1: float
    scope_f1_b: float
    token_f1: float
    cue_kappa: float | None
    """Each word is one decision: it is part of a cue, or it isn't."""
    scope_kappa: float | None
    """The decisions are the words of each negation that both marked, less cue and punctuation."""
    counts: tuple[CorpusCounts, CorpusCounts]


def score(gold: Sequence[Sentence], system: Sequence[Sentence]) -> Scores:
    """Compare two annotations of the same sentences. A negation with no cue is left out."""
    _require_same_words(gold, system)
    scores = (
        _compare(wanted, given, gold_sentence)
        for gold_sentence, system_sentence in zip(gold, system, strict=True)
        for wanted, given in _pair_negations(gold_sentence, system_sentence)
    )
    return sum(scores, Scores())


def evaluate(gold: FilePath, system: FilePath, *, encoding: str | None = None) -> Scores:
    """Score one annotation file against another."""
    return score(_read(gold, encoding), _read(system, encoding))


def agreement(first: FilePath, second: FilePath, *, encoding: str | None = None) -> Agreement:
    """Measure how far two annotators agree. For the F1 scores, `first` stands as the gold."""
    gold, system = _read(first, encoding), _read(second, encoding)
    scores = score(gold, system)
    cues, scopes = Counter[tuple[bool, bool]](), Counter[tuple[bool, bool]]()
    for sentence, counterpart in zip(gold, system, strict=True):
        positions = range(len(sentence.words))
        first_cues, second_cues = _cue_positions(sentence), _cue_positions(counterpart)
        cues.update((at in first_cues, at in second_cues) for at in positions)
        for wanted, given in _pair_negations(sentence, counterpart):
            if wanted.cue and given.cue:
                scopes.update(
                    (at in wanted.scope, at in given.scope)
                    for at in positions
                    if sentence.is_open(at, wanted.cue) or sentence.is_open(at, given.cue)
                )
    return Agreement(
        cue_f1=scores.cues.f1,
        scope_f1=scores.scopes.f1,
        scope_f1_b=scores.scopes.f1_b,
        token_f1=scores.scope_tokens.f1,
        cue_kappa=_kappa(cues),
        scope_kappa=_kappa(scopes),
        counts=(_count_corpus(gold), _count_corpus(system)),
    )


def corpus_counts(path: FilePath, *, encoding: str | None = None) -> CorpusCounts:
    """Count the sentences, negations and words of an annotation file."""
    return _count_corpus(_read(path, encoding))


def _require_same_words(gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
    remedy = "give two annotations of the same words in the same order"
    for number, (first, second) in enumerate(zip(gold, system, strict=False), 1):
        if first.words == second.words:
            continue
        quoted = map(repr, first.words), map(repr, second.words)
        for at, (wanted, given) in enumerate(zip_longest(*quoted, fillvalue="the sentence's end")):
            if wanted != given:
                raise NegprobeError(
                    f"sentence {number} has {wanted} in the first file (line {first.line + at}) "
                    f"but {given} in the second (line {second.line + at}); {remedy}"
                )
    if len(gold) != len(system):
        raise NegprobeError(
            f"the first file has {len(gold):,} sentences and the second {len(system):,}; {remedy}"
        )


def _pair_negations(gold: Sentence, system: Sentence) -> Iterator[tuple[Negation, Negation]]:
    """Each gold negation takes the first free one whose cue shares a word with its own.

    A negation that is left over on either side is paired with an empty one.
    """
    free = system.cued_negations
    for wanted in gold.cued_negations:
        overlapping = (i for i, given in enumerate(free) if given.cue.keys() & wanted.cue.keys())
        at = next(overlapping, None)
        yield wanted, _ABSENT if at is None else free.pop(at)
    yield from ((_ABSENT, given) for given in free)


def _compare(wanted: Negation, given: Negation, sentence: Sentence) -> Scores:
    gold, system = _counted(wanted.scope, sentence), _counted(given.scope, sentence)
    same_cue, invented = wanted.cue == given.cue, not wanted.cue
    right, false = gold and gold == system, system and not gold
    return Scores(
        cues=_count_if(wanted.cue, given.cue, right=same_cue, false=invented),
        scopes=_count_if(gold, system, right and same_cue, false and (same_cue or invented)),
        scopes_no_cue_match=_count_if(gold, system, right, false),
        scope_tokens=Counts(len(gold), len(system), len(gold & system), len(system - gold)),
    )


def _count_if(gold: object, system: object, right: object, false: object) -> Counts:
    """Each count is 1 if its argument is true, and otherwise 0."""
    return Counts(*(1 if holds else 0 for holds in (gold, system, right, false)))


def _counted(scope: Marks, sentence: Sentence) -> set[tuple[int, str]]:
    return {
        (position, match[1] if (match := _ABBREVIATION.match(text)) else text)
        for position, text in scope.items()
        if position not in sentence.punctuation
    }


def _percent(part: int, whole: int) -> float:
    return round(part / whole * 100, 2) if whole else 0.0


def _f1(precision: float, recall: float) -> float:
    """The official script takes the rounded rates, so this does too and the last digit agrees."""
    return round(2 * precision * recall / (precision + recall), 2) if precision + recall else 0.0


def _read(path: FilePath, encoding: str | None) -> list[Sentence]:
    sentences = read_annotations(path, encoding)
    lines = [
        sentence.line
        for sentence in sentences
        for negation in sentence.negations
        if not negation.cue
    ]
    if lines:
        warn(
            f"{describe(user_path(path))}: left out {len(lines):,} of its negations for having "
            f"no cue, the first in the sentence at line {lines[0]}"
        )
    return sentences


def _count_corpus(sentences: Sequence[Sentence]) -> CorpusCounts:
    negations = [len(sentence.cued_negations) for sentence in sentences if sentence.cued_negations]
    words = sum(len(sentence.words) for sentence in sentences)
    return CorpusCounts(len(sentences), len(negations), sum(negations), words)


def _cue_positions(sentence: Sentence) -> set[int]:
    return {position for negation in sentence.negations for position in negation.cue}


def _kappa(table: Counter[tuple[bool, bool]]) -> float | None:
    """Compute Cohen's kappa from how often each pair of yes-or-no answers was given."""
    both, neither = table[True, True], table[False, False]
    first, second = table[True, False], table[False, True]
    room = (both + first) * (first + neither) + (both + second) * (second + neither)
    return round(200 * (both * neither - first * second) / room, 2) if room else None
