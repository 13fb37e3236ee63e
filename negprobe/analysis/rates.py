"""Rates with intervals, overall and at each distance."""

import math
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from negprobe.analysis.intervals import clustered_interval
from negprobe.analysis.measures import weights_of
from negprobe.analysis.metrics import METRICS, metrics_for

RATE_COLUMNS = {
    "perturbation": "str",
    "metric": "str",
    "distance": "Int64",
    "n": "int64",
    "rate": "float64",
    "low": "float64",
    "high": "float64",
}


def make_rates(
    measures: pd.DataFrame, metrics: Collection[str] = METRICS, by_distance: bool = True
) -> pd.DataFrame:
    """`distance` is absolute, and null for the overall rate. A rate of no rows is null."""
    records = []
    for perturbation, part in measures.groupby("perturbation"):
        names = [name for name in metrics_for([str(perturbation)], part) if name in metrics]
        found: dict[str, list[tuple[object, ...]]] = {name: [] for name in names}
        for distance, point in points_of(part) if by_distance else [(None, part)]:
            for name in names:
                n, *rest = estimate(point, name)
                if n or distance is None:
                    found[name].append((perturbation, name, distance, n, *rest))
        records += [record for name in names for record in found[name]]
    return pd.DataFrame(records, columns=list(RATE_COLUMNS)).astype(RATE_COLUMNS)


def points_of(rows: pd.DataFrame) -> Iterator[tuple[int | None, pd.DataFrame]]:
    """All of the rows under None, then those of each absolute distance."""
    yield None, rows
    for distance, point in rows.groupby(rows.distance.abs()):
        yield int(str(distance)), point


def estimate(measures: pd.DataFrame, metric: str) -> tuple[int, float, float, float]:
    """The number of rows, the rate and its interval."""
    counted = METRICS[metric].counts(measures)
    if not counted.any():
        return 0, math.nan, math.nan, math.nan
    units, _ = pd.factorize(measures.unit.to_numpy()[counted])
    weights = weights_of(measures)[counted]
    # Scaled to add up to Kish's effective size: unequal weights are worth fewer rows.
    weights = weights * (weights.sum() / (weights**2).sum())
    hits = np.bincount(units, weights * measures[metric].to_numpy()[counted])
    trials = np.bincount(units, weights)
    return len(units), hits.sum() / trials.sum(), *clustered_interval(hits, trials)
