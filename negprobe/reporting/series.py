"""Choosing and naming what a figure shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.metrics import METRICS
from negprobe.errors import NegprobeError, unknown
from negprobe.reporting.lettering import drawable
from negprobe.results import Run, measures

_MAX_NAME = 44
# Settings that a label names where the runs differ in them, and where it must to be unique.
_ALWAYS_TOLD = ("detector", "cues", "beam", "precision")
_TIE_BREAKERS = ("weights", "prefix", "preprocess", "input", "npi", "limit", "seed", "backend")


@dataclass(frozen=True)
class Series:
    """One metric of one perturbation of one run."""

    run: int
    label: str
    perturbation: str
    has_distances: bool
    overall: "pd.Series[float]"
    points: pd.DataFrame


def select_series(
    runs: Sequence[Run], metric: str, perturbation: str | None, max_distance: int | None
) -> list[Series]:
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    if not runs:
        raise NegprobeError("there is nothing to draw; give at least one run")
    if max_distance is not None and max_distance < 1:
        raise NegprobeError(f"--max-distance is {max_distance}; give a number from 1")
    series = []
    for index, (run, label) in enumerate(zip(runs, _labels(runs), strict=True)):
        rows = measures(run)
        for name, rates in run.rates.query("metric == @metric").groupby("perturbation", sort=False):
            points = rates[rates.distance.notna()]
            points = points[points.distance <= max_distance] if max_distance else points
            moved = bool(rows.distance[rows.perturbation == name].notna().any())
            overall = rates[rates.distance.isna()].iloc[0]
            series.append(Series(index, label, str(name), moved, overall, points))
    names = {one.perturbation for one in series}
    if perturbation and perturbation not in names:
        raise unknown("perturbation", perturbation, names)
    return [one for one in series if perturbation in (None, one.perturbation)]


def _labels(runs: Sequence[Run]) -> list[str]:
    labels = [f"{run.settings['pair']}: {_shorten(run.settings['model'])}" for run in runs]
    for key in (*_ALWAYS_TOLD, *_TIE_BREAKERS):
        values = [run.settings.get(key) for run in runs]
        told = [
            label if value is None else f"{label}, {key} {_shorten(str(value))}"
            for label, value in zip(labels, values, strict=True)
        ]
        differs = any(value != values[0] for value in values)
        if (key in _ALWAYS_TOLD and differs) or len(set(told)) > len(set(labels)):
            labels = told
    return [drawable(label) for label in labels]


def _shorten(name: str) -> str:
    return name if len(name) <= _MAX_NAME else "…" + name[1 - _MAX_NAME :]
