"""Arranges a training set so that what `train` holds out of it is a test of full size.

`train` holds out the sentences with the lowest hashes, and can't score on those that have a
counterfactual or typed twin in training. So real pairs with no twins are put there.
"""

import math
from collections.abc import Sequence

from negprobe.training.augmentation.lessons import Lesson, Row
from negprobe.training.augmentation.mixing import Lowest
from negprobe.training.splitting import HELD_OUT_SHARE, sentence_place

HELD_OUT = "held-out"
_SHARE = 2 * HELD_OUT_SHARE


class Holdout:
    def __init__(self, limit: int, seed: int) -> None:
        self._seed = seed
        self.most = _size_beside(limit)
        self._lowest = Lowest[Row](self.most)

    def add(self, english: str, other: str) -> None:
        self._lowest.add(sentence_place(english, self._seed), Row(english, other, HELD_OUT))

    def arranged(self, lessons: Sequence[Lesson]) -> list[Row]:
        """Give the rows that hash above the held-out pairs and owe them nothing, and then those."""
        candidates = self._lowest.items()[: _size_beside(sum(len(one.rows) for one in lessons))]
        # A model that `train` made from the same corpus has its own test pairs under `_SHARE`.
        highest = max([_SHARE, *(place for place, _ in candidates)])
        placed = [
            (place, row)
            for lesson in lessons
            if all(sentence_place(origin, self._seed) > highest for origin in lesson.origins)
            for row in lesson.rows
            if (place := sentence_place(row.english, self._seed)) > highest
        ]
        held_out = candidates[: _size_beside(len({place for place, _ in placed}))]
        return [row for _, row in placed + held_out]


def _size_beside(sentences: int) -> int:
    """Count the sentences that `train` holds out, at the most, if it trains on so many."""
    return 2 * math.ceil(HELD_OUT_SHARE * (sentences + 2) / (1 - _SHARE))
