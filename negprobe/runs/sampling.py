"""Samples: N items for --limit, and for --margin as many variants as each interval needs."""

import math
import random
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.measures import text_hashes
from negprobe.analysis.rates import estimate
from negprobe.errors import NegprobeError

COLUMNS = ("perturbation", "distance", "original")

# The most that a sample grows by in one round, since a small one foretells its need badly.
_GROWTH = 4
_SPARE = 1.05


def draw_up_to(
    limit: int | None, size: int, seed: int, counts: Callable[[int], bool] = lambda _: True
) -> Sequence[int]:
    """Draw places from `range(size)` at random until `limit` of them count, and sort them.

    Those that were drawn and didn't count are returned too. With no limit, all places are.
    """
    if limit is None:
        return range(size)
    order = array("q", range(size))
    random.Random(seed).shuffle(order)
    drawn, counted = [], 0
    for place in order:
        if counted == limit:
            break
        drawn.append(place)
        counted += counts(place)
    return sorted(drawn)


@dataclass(frozen=True)
class Frame:
    """What the variants are drawn from: for each, its point of a curve and its sentence."""

    points: np.ndarray
    sentences: np.ndarray

    @classmethod
    def of(cls, parts: Iterable[pd.DataFrame]) -> "Frame":
        numbers: dict[object, int] = {}
        points, sentences = [], []
        for part in parts:
            keys = [part.perturbation, part.distance.abs().fillna(-1)]
            codes, found = pd.MultiIndex.from_arrays(keys).factorize()
            known = [numbers.setdefault(key, len(numbers)) for key in found]
            points.append(np.array(known, dtype="int32")[codes])
            sentences.append(text_hashes(part.original))
        return cls(np.concatenate(points), np.concatenate(sentences))


def require_margin(margin: float | None) -> None:
    if margin is not None and not 0 < margin < 0.5:
        raise NegprobeError(
            f"--margin is {margin:g}; give a share above 0 and below 0.5, as in 0.03 for 3 points"
        )


def draw(
    frame: Frame,
    measure: Callable[[np.ndarray], pd.DataFrame],
    definitions: Definitions,
    margin: float,
    seed: int,
) -> np.ndarray:
    """The weight of each variant: how many it stands for, or 0 if it wasn't drawn.

    `measure` gives the measures of the variants in a mask. Sentences are taken in one random
    order at every point, so that the points share their originals, and so that a control or
    another model's run with the same seed draws the same sentences.
    """
    salt = np.random.default_rng(abs(seed)).integers(2**63, dtype="uint64")
    turns = pd.util.hash_array(frame.sentences ^ salt)
    order = np.lexsort([turns, frame.points])
    queues = np.split(order, np.flatnonzero(np.diff(frame.points[order])) + 1)
    # So many that, were none a hit, the interval would just be narrow enough.
    wanted = dict.fromkeys(range(len(queues)), math.ceil(3 / margin))
    taken = np.zeros(len(queues), dtype=int)
    judged = pd.DataFrame()
    while wanted:
        mask = np.zeros(len(order), dtype=bool)
        for point, size in wanted.items():
            end = _end_of_sentence(turns[queues[point]], size)
            mask[queues[point][taken[point] : end]] = True
            taken[point] = end
        new = measure(mask).assign(point=frame.points[mask], unit=frame.sentences[mask])
        judged = pd.concat([judged, new])
        open_points = [point for point in wanted if taken[point] < len(queues[point])]
        excess = {
            point: _widest(judged[judged.point == point], definitions) / margin
            for point in open_points
        }
        wanted = {
            point: math.ceil(taken[point] * min(_GROWTH, _SPARE * ratio**2))
            for point, ratio in excess.items()
            if ratio > 1
        }
    weights = np.zeros(len(order))
    for queue, size in zip(queues, taken, strict=True):
        weights[queue[:size]] = len(queue) / size
    return weights


def _end_of_sentence(turns: np.ndarray, size: int) -> int:
    """`size`, or a little more so that no sentence is taken in part."""
    return int(np.searchsorted(turns, turns[min(size, len(turns)) - 1], side="right"))


def _widest(measures: pd.DataFrame, definitions: Definitions) -> float:
    """Half the width of the widest interval of the metrics that most of a point's rows count in."""
    name = measures.perturbation.iloc[0]
    is_negated = definitions.experiments[name].originals != "affirmative"
    widths = []
    for metric in definitions.metrics_of(name):
        if metric.value and metric.original_negated in (None, is_negated):
            n, _, low, high = estimate(measures, metric)
            # Where the originals are all of one polarity, the other's metric never gets a row.
            if n or not metric.per_sentence:
                widths.append((high - low) / 2 if n else math.inf)
    return max(widths)
