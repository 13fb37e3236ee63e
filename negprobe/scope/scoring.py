"""The cue and scope scores of the *SEM 2012 shared task (Morante and Blanco 2012)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

from negprobe.errors import NegprobeError
from negprobe.scope.annotations import Marks, Negation, Sentence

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
    """What the gold has no counterpart of. A partly right answer is missed, and not false."""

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
        """The B variant, in which a partly right answer counts against precision too."""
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
        return {one.name: getattr(self, one.name).to_dict() for one in fields(self)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Mapping[str, int]]) -> Self:
        names = [one.name for one in fields(Counts)]
        return cls(*(Counts(*(record[one.name][name] for name in names)) for one in fields(cls)))


def score(gold: Sequence[Sentence], system: Sequence[Sentence]) -> Scores:
    """Compare two annotations of the same sentences. A negation with no cue is left out."""
    require_same_words(gold, system)
    return sum(
        (
            _compare(wanted, given, sentence)
            for sentence, other in zip(gold, system, strict=True)
            for wanted, given in pair_negations(sentence, other)
        ),
        Scores(),
    )


def require_same_words(gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
    remedy = "give two annotations of the same words in the same order"
    for number, (one, other) in enumerate(zip(gold, system, strict=False), 1):
        if one.words != other.words:
            pairs = zip([*one.words, None], [*other.words, None], strict=False)
            at, words = next((i, pair) for i, pair in enumerate(pairs) if pair[0] != pair[1])
            first, second = ("the sentence's end" if w is None else repr(w) for w in words)
            raise NegprobeError(
                f"sentence {number} has {first} in the first file (line {one.line + at}) but "
                f"{second} in the second (line {other.line + at}); {remedy}"
            )
    if len(gold) != len(system):
        raise NegprobeError(
            f"the first file has {len(gold):,} sentences and the second {len(system):,}; {remedy}"
        )


def pair_negations(gold: Sentence, system: Sentence) -> Iterator[tuple[Negation, Negation]]:
    """Each gold negation takes the first free one whose cue shares a word with its own.

    A negation that is left over on either side is paired with an empty one.
    """
    free = [negation for negation in system.negations if negation.cue]
    for wanted in gold.negations:
        if wanted.cue:
            at = next((i for i, one in enumerate(free) if one.cue.keys() & wanted.cue.keys()), None)
            yield wanted, _ABSENT if at is None else free.pop(at)
    yield from ((_ABSENT, given) for given in free)


def _compare(wanted: Negation, given: Negation, sentence: Sentence) -> Scores:
    gold, system = _counted(wanted.scope, sentence), _counted(given.scope, sentence)
    same_cue, invented = wanted.cue == given.cue, not wanted.cue
    has_gold, has_system = int(bool(gold)), int(bool(system))
    right, false = int(bool(gold) and gold == system), int(bool(system) and not gold)
    return Scores(
        cues=Counts(int(not invented), int(bool(given.cue)), int(same_cue), int(invented)),
        scopes=Counts(has_gold, has_system, right * same_cue, false * (same_cue or invented)),
        scopes_no_cue_match=Counts(has_gold, has_system, right, false),
        scope_tokens=Counts(len(gold), len(system), len(gold & system), len(system - gold)),
    )


def _counted(scope: Marks, sentence: Sentence) -> set[tuple[int, str]]:
    return {
        (position, match[1] if (match := _ABBREVIATION.match(text)) else text)
        for position, text in scope.items()
        if position not in sentence.punctuation
    }


def _percent(part: int, whole: int) -> float:
    return round(part / whole * 100, 2) if whole else 0.0


def _f1(precision: float, recall: float) -> float:
    """From the rounded rates, as in the official script, so that the last digit agrees too."""
    return round(2 * precision * recall / (precision + recall), 2) if precision + recall else 0.0
