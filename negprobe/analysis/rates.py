"""Rates with intervals, overall and at each distance."""

import math
from collections.abc import Collection

import pandas as pd

from negprobe.analysis.intervals import clustered_interval
from negprobe.analysis.metrics import METRICS

RATE_COLUMNS = {
    "perturbation": "str",
    "metric": "str",
    "distance": "Int64",
    "n": "int64",
    "rate": "float64",
    "low": "float64",
    "high": "float64",
}


def make_rates(rows: pd.DataFrame, metrics: Collection[str] = METRICS) -> pd.DataFrame:
    """`distance` is absolute, and null for the overall rate. A rate of no rows is null."""
    # A sentence that the input repeats is no new evidence, so its copies form one unit.
    units, _ = pd.factorize(rows.groupby("sentence_id").original.transform("first"))
    records = []
    for perturbation, part in rows.assign(unit=units).groupby("perturbation", sort=False):
        for name in metrics:
            counted = METRICS[name].denominator(part)[["unit", "distance", name]]
            records.append((perturbation, name, None, *_estimate(counted, name)))
            for distance, point in counted.groupby(counted.distance.abs()):
                records.append((perturbation, name, distance, *_estimate(point, name)))
    return pd.DataFrame(records, columns=list(RATE_COLUMNS)).astype(RATE_COLUMNS)


def _estimate(rows: pd.DataFrame, metric: str) -> tuple[int, float, float, float]:
    if rows.empty:
        return 0, math.nan, math.nan, math.nan
    by_unit = rows.groupby("unit")[metric]
    hits, trials = by_unit.sum(), by_unit.size()
    return len(rows), hits.sum() / len(rows), *clustered_interval(hits, trials)
