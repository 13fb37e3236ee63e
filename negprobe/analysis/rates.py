"""Rates with intervals, overall and at each distance."""

import math
from collections.abc import Container, Iterator

import numpy as np
import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.intervals import clustered_interval
from negprobe.analysis.measures import trials_of
from negprobe.protocols import Metric

RATE_COLUMNS = {
    "perturbation": "str",
    "metric": "str",
    "distance": "Int64",
    "n": "int64",
    "rate": "float64",
    "low": "float64",
    "high": "float64",
}

ENOUGH_ROWS = 30
"""A point of a curve that rests on fewer rows says little."""


def make_rates(
    measures: pd.DataFrame,
    definitions: Definitions,
    only: Container[str] | None = None,
    by_distance: bool = True,
) -> pd.DataFrame:
    """`distance` is absolute, and null for the overall rate. A rate of no rows is null."""
    records = []
    for perturbation, rows in measures.groupby("perturbation"):
        experiment = definitions.experiments[str(perturbation)]
        points = list(points_of(rows)) if by_distance else [(None, rows)]
        for metric in definitions.metrics_of(experiment.name):
            if only is not None and metric.name not in only:
                continue
            # A perturbation that doesn't declare its originals may have none of one polarity.
            is_expected = bool(experiment.originals) or not metric.per_sentence
            for distance, point in points[:1] if metric.per_sentence else points:
                n, *rest = estimate(point, metric)
                if n or (distance is None and is_expected):
                    records.append((perturbation, metric.name, distance, n, *rest))
    return pd.DataFrame(records, columns=list(RATE_COLUMNS)).astype(RATE_COLUMNS)


def points_of(rows: pd.DataFrame) -> Iterator[tuple[int | None, pd.DataFrame]]:
    """All of the rows under None, then those of each absolute distance."""
    yield None, rows
    for distance, point in rows.groupby(rows.distance.abs()):
        yield int(str(distance)), point


def estimate(measures: pd.DataFrame, metric: Metric) -> tuple[int, float, float, float]:
    """The number of rows or sentences that count, the rate, and its interval."""
    counted = trials_of(measures, metric)
    if not len(counted.units):
        return 0, math.nan, math.nan, math.nan
    units, _ = pd.factorize(counted.units)
    # Scaled to add up to Kish's effective size: unequal weights are worth fewer rows.
    weights = counted.weights * (counted.weights.sum() / (counted.weights**2).sum())
    hits, trials = np.bincount(units, weights * counted.hits), np.bincount(units, weights)
    return len(units), hits.sum() / trials.sum(), *clustered_interval(hits, trials)
