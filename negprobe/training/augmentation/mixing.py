"""Drawing lessons from a corpus of any size, and mixing them into one training set."""

import heapq
import itertools
import math
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from negprobe.training.augmentation import RULES
from negprobe.training.augmentation.lessons import Lesson
from negprobe.training.augmentation.restyling import is_statement, joined, typed

_T = TypeVar("_T")

_FAVOUR = 3
"""A weakest phenomenon's pairs are so many times as likely, and its kind's share is as many times
as large."""
_NEGATIVE = ("removed", "inserted", "negated")
_RESTYLED = ("typed", "joined")


class Lowest(Generic[_T]):
    """Keeps the values with the lowest keys, and so draws from a stream in bounded memory."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[float, _T] = {}

    def add(self, key: float, value: _T) -> None:
        self._values.setdefault(key, value)
        if len(self._values) > 2 * self._size:
            self._values = dict(self.items())

    def items(self) -> list[tuple[float, _T]]:
        return [(key, self._values[key]) for key in heapq.nsmallest(self._size, self._values)]


class Mixer:
    def __init__(
        self, language: str, kinds: Collection[str], weakest: Sequence[str], limit: int, seed: int
    ) -> None:
        self._language, self._weakest, self._limit, self._seed = language, weakest, limit, seed
        favoured = {RULES["kind_for"].get(name) for name in weakest}
        shares = {
            kind: share * (_FAVOUR if kind in favoured else 1)
            for kind, share in RULES["shares"].items()
            if kind in kinds
        }
        self._ordinary_share: float = RULES["shares"]["ordinary"]
        scale = (1 - self._ordinary_share) / sum(shares.values())
        self._shares = {kind: share * scale for kind, share in shares.items()}
        self._pools = {kind: Lowest[Lesson](limit // 2 + 1) for kind in RULES["shares"]}

    def add(self, lesson: Lesson) -> None:
        """The draw goes by the lesson's text, so neither the corpus's order nor a repeat counts."""
        key = random.Random(f"{self._seed} {lesson.rows}").expovariate(self._weight(lesson))
        self._pools[lesson.kind].add(key, lesson)

    def _weight(self, lesson: Lesson) -> int:
        weights = (
            RULES["weights"].get(name, 1) * (_FAVOUR if name in self._weakest else 1)
            for name in lesson.phenomena
        )
        return max(weights, default=1)

    def mix(self, corpus_size: int) -> list[Lesson]:
        """Fill each kind's share with pairs that no earlier kind has, and add ordinary ones."""
        chance = random.Random(self._seed)
        pools = {kind: [one for _, one in pool.items()] for kind, pool in self._pools.items()}
        sources = {
            **pools,
            "typed": self._typed(pools, chance),
            "joined": self._joined(pools, chance),
        }
        seen: set[tuple[str, str]] = set()
        lessons: list[Lesson] = []
        for kind, share in self._shares.items():
            # A small corpus could be restyled many times over, which would only repeat it.
            size = min(self._limit, corpus_size) if kind in _RESTYLED else self._limit
            lessons += _take(sources[kind], math.floor(share * size), seen)
        ordinary = len(seen) * self._ordinary_share / (1 - self._ordinary_share)
        lessons += _take(pools["ordinary"], math.floor(ordinary), seen)
        chance.shuffle(lessons)
        return lessons

    def _typed(self, pools: dict[str, list[Lesson]], chance: random.Random) -> Iterator[Lesson]:
        """Affirmative pairs are typed too, or capitals would come to mean a negation."""
        contracted = [one for one in pools["negated"] if "contraction" in one.phenomena]
        queues = [contracted, *(pools[kind] for kind in [*_NEGATIVE, "ordinary"])]
        lessons = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*queues)))
        return filter(None, (typed(lesson, chance) for lesson in lessons))

    def _joined(self, pools: dict[str, list[Lesson]], chance: random.Random) -> Iterator[Lesson]:
        statements = {
            kind: [one for one in pools[kind] if is_statement(one.rows[0], self._language)]
            for kind in ["negated", "ordinary"]
        }
        # A lesson may be drawn again, so that a rare cue is seen in several surroundings.
        lessons = [lesson for kind in [*_NEGATIVE, "affix"] for lesson in pools[kind]]
        weights = list(map(self._weight, lessons))
        for lesson in chance.choices(lessons, weights, k=len(lessons)) if lessons else []:
            kinds = chance.choice(RULES["contexts"])
            if all(statements[kind] for kind in kinds):
                context = [chance.choice(statements[kind]) for kind in kinds]
                if made := joined(lesson, context, self._language, chance):
                    yield made


def _take(lessons: Iterable[Lesson], most: int, seen: set[tuple[str, str]]) -> list[Lesson]:
    """Take lessons of up to `most` rows in all, without the rows in `seen`, and add those to it."""
    taken = []
    for lesson in lessons:
        rows = tuple(row for row in lesson.rows if (row.english, row.other) not in seen)
        most -= len(rows)
        if most < 0:
            break
        if rows:
            seen.update((row.english, row.other) for row in rows)
            taken.append(Lesson(lesson.kind, rows, lesson.origins))
    return taken
