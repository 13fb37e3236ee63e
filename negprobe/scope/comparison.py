"""Two annotations of one text: a system against the gold, or one annotator against another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from negprobe.errors import warn
from negprobe.files import user_path
from negprobe.reading.text import describe
from negprobe.scope.annotations import Sentence
from negprobe.scope.columns import FilePath, read_annotations
from negprobe.scope.scoring import Scores, pair_negations, score


@dataclass(frozen=True)
class CorpusCounts:
    sentences: int
    negated_sentences: int
    negations: int
    """Those with a cue, as in Table 1 of Zhang et al. (2021)."""
    words: int


@dataclass(frozen=True)
class Agreement:
    """Table 2 of Zhang et al. (2021), in percent. A kappa is None where chance explains all."""

    cue_f1: float
    scope_f1: float
    scope_f1_b: float
    token_f1: float
    cue_kappa: float | None
    """Over all words: part of a cue, or not."""
    scope_kappa: float | None
    """Over the words of each negation that both marked, but for cue and punctuation."""
    counts: tuple[CorpusCounts, CorpusCounts]


def evaluate(gold: FilePath, system: FilePath, *, encoding: str | None = None) -> Scores:
    """The *SEM 2012 scores of one annotation file against another."""
    return score(_read(gold, encoding), _read(system, encoding))


def agreement(first: FilePath, second: FilePath, *, encoding: str | None = None) -> Agreement:
    """How far two annotators agree. For the F1 scores, `first` stands as the gold."""
    ones, others = _read(first, encoding), _read(second, encoding)
    scores = score(ones, others)
    cues, scopes = Counter[tuple[bool, bool]](), Counter[tuple[bool, bool]]()
    for one, other in zip(ones, others, strict=True):
        positions = range(len(one.words))
        mine, theirs = ({i for n in side.negations for i in n.cue} for side in (one, other))
        cues.update((i in mine, i in theirs) for i in positions)
        for a, b in pair_negations(one, other):
            if a.cue and b.cue:
                decided = (i for i in positions if one.is_open(i, a.cue) or one.is_open(i, b.cue))
                scopes.update((i in a.scope, i in b.scope) for i in decided)
    return Agreement(
        cue_f1=scores.cues.f1,
        scope_f1=scores.scopes.f1,
        scope_f1_b=scores.scopes.f1_b,
        token_f1=scores.scope_tokens.f1,
        cue_kappa=_kappa(cues),
        scope_kappa=_kappa(scopes),
        counts=(_count(ones), _count(others)),
    )


def corpus_counts(path: FilePath, *, encoding: str | None = None) -> CorpusCounts:
    return _count(_read(path, encoding))


def _read(path: FilePath, encoding: str | None) -> list[Sentence]:
    sentences = read_annotations(path, encoding)
    if lines := [one.line for one in sentences for negation in one.negations if not negation.cue]:
        warn(
            f"{describe(user_path(path))}: left out {len(lines):,} of its negations for having "
            f"no cue, the first in the sentence at line {lines[0]}"
        )
    return sentences


def _count(sentences: Sequence[Sentence]) -> CorpusCounts:
    each = [sum(bool(negation.cue) for negation in one.negations) for one in sentences]
    words = sum(len(one.words) for one in sentences)
    return CorpusCounts(len(sentences), sum(map(bool, each)), sum(each), words)


def _kappa(table: Counter[tuple[bool, bool]]) -> float | None:
    """Cohen's, from how often each pair of yes-or-no answers was given."""
    both, neither = table[True, True], table[False, False]
    first, second = table[True, False], table[False, True]
    room = (both + first) * (first + neither) + (both + second) * (second + neither)
    return round(200 * (both * neither - first * second) / room, 2) if room else None
