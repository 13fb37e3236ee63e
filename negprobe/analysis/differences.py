"""Differences between sets of rows: a perturbation and its control, or two runs."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from negprobe.analysis.bootstrap import bootstrap_difference
from negprobe.analysis.measures import weights_of
from negprobe.analysis.metrics import METRICS, metrics_for
from negprobe.analysis.rates import points_of

COLUMNS = {
    "perturbation": "str",
    "against": "str",
    "metric": "str",
    "distance": "Int64",
    "n": "int64",
    "n_against": "int64",
    "rate": "float64",
    "rate_against": "float64",
    "difference": "float64",
    "low": "float64",
    "high": "float64",
    "p": "float64",
}

Record = dict[str, Any]


def make_differences(measures: pd.DataFrame) -> pd.DataFrame:
    """Each perturbation against its control, `npi` against `npi-ablate` and against `remove`."""
    present = [str(name) for name in measures.perturbation.unique()]
    twins = [(name, f"{name}-control") for name in present] + [("npi", "npi-ablate")]
    records: list[Record] = []
    for name, against in [*twins, ("npi", "remove")]:
        if name in present and against in present:
            first, second = (measures[measures.perturbation == one] for one in [name, against])
            if (name, against) in twins:
                first, second = paired(first, second, ["sentence_id", "cue_index", "distance"])
            found = differences(first, second, metrics_for([], measures))
            records += ({"perturbation": name, "against": against, **one} for one in found)
    return pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)


def paired(
    first: pd.DataFrame, second: pd.DataFrame, keys: Sequence[str], same_draw: bool = True
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that both sides have and could judge, in the same order, units and weights."""

    def places(rows: pd.DataFrame) -> pd.DataFrame:
        table = rows[list(keys)].assign(place=np.arange(len(rows)))
        # So that repeats of a row pair off one by one.
        return table.assign(repeat=table.groupby(list(keys), dropna=False).cumcount())

    both = places(first).merge(places(second), on=[*keys, "repeat"])
    first, second = first.iloc[both.place_x.to_numpy()], second.iloc[both.place_y.to_numpy()]
    # Of two samples by one seed, the smaller lies within the larger. Others are independent.
    weight = (np.maximum if same_draw else np.multiply)(weights_of(first), weights_of(second))
    judged = first.ok.to_numpy() & second.ok.to_numpy()
    shared = {"weight": weight, "unit": first.unit.to_numpy()}
    return first.assign(**shared)[judged], second.assign(**shared)[judged]


def differences(
    first: pd.DataFrame, second: pd.DataFrame, metrics: Collection[str]
) -> Iterator[Record]:
    """Overall and at each distance, wherever both sides have rows."""
    points, others = dict(points_of(first)), dict(points_of(second))
    for metric in metrics:
        for distance in (one for one in points if one in others):
            sides = [_counted(rows[distance], metric) for rows in [points, others]]
            if all(len(side) for side in sides):
                yield {"metric": metric, "distance": distance, **_difference(*sides)}


def _counted(rows: pd.DataFrame, metric: str) -> np.ndarray:
    """For each row of the denominator: its unit, and its weight as a hit and as a trial."""
    weights = weights_of(rows)
    table = np.column_stack([rows.unit, weights * rows[metric].to_numpy(), weights])
    return np.asarray(table[METRICS[metric].counts(rows)])


def _difference(first: np.ndarray, second: np.ndarray) -> Record:
    units, names = pd.factorize(np.concatenate([first[:, 0], second[:, 0]]))
    sides = [(units[: len(first)], first), (units[len(first) :], second)]
    totals = np.column_stack(
        [np.bincount(own, side[:, part], len(names)) for own, side in sides for part in [1, 2]]
    )
    sums = totals.sum(axis=0)
    values = [len(first), len(second), sums[0] / sums[1], sums[2] / sums[3]]
    return dict(zip(list(COLUMNS)[4:], [*values, *bootstrap_difference(totals)], strict=True))
