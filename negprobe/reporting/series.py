"""Choosing and naming what a figure shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.metrics import METRICS
from negprobe.errors import NegprobeError, unknown
from negprobe.reporting.labels import run_labels
from negprobe.reporting.lettering import drawable
from negprobe.results import Run, measures


@dataclass(frozen=True)
class View:
    metric: str
    perturbation: str | None = None
    """Its control comes with it."""
    max_distance: int | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise unknown("metric", self.metric, METRICS)
        if self.max_distance is not None and self.max_distance < 1:
            raise NegprobeError(f"--max-distance is {self.max_distance}; give a number from 1")

    def shows(self, perturbation: str) -> bool:
        return self.perturbation in (None, perturbation, perturbation.removesuffix("-control"))

    def points(self, table: pd.DataFrame) -> pd.DataFrame:
        points = table[table.distance.notna()]
        return points[points.distance <= self.max_distance] if self.max_distance else points


@dataclass(frozen=True)
class Series:
    """One metric of one perturbation, or of a group of its rows, or a difference."""

    run: int
    label: str
    name: str
    has_distances: bool
    overall: "pd.Series[float]"
    points: pd.DataFrame
    is_control: bool = False


def select_series(runs: Sequence[Run], view: View) -> list[Series]:
    if not runs:
        raise NegprobeError("there is nothing to draw; give at least one run")
    names = {str(name) for run in runs for name in measures(run).perturbation.unique()}
    if view.perturbation and view.perturbation not in names:
        raise unknown("perturbation", view.perturbation, names)
    series = []
    for index, (run, label) in enumerate(zip(runs, run_labels(runs), strict=True)):
        rows = measures(run)
        moved = set(rows.perturbation[rows.distance.notna()].unique())
        rates = run.rates_by(view.by) if view.by else run.rates.assign(group="")
        rates = rates[rates.metric == view.metric]
        # Left and right are the two halves of one curve.
        parts = rates.group.str[:0] if view.by == "direction" else rates.group
        for (name, group), table in rates.groupby(["perturbation", parts], sort=False):
            points = view.points(table)
            if view.by == "direction":
                signed = points.distance.where(points.group == "right", -points.distance)
                points = points.assign(distance=signed).sort_values("distance")
            title = drawable(f"{name}, {group}" if group else str(name))
            overall, is_control = table.iloc[0], str(name).endswith("-control")
            if view.shows(str(name)):
                series.append(
                    Series(
                        index, drawable(label), title, name in moved, overall, points, is_control
                    )
                )
    if not series:
        what = f"{view.metric} by {view.by}" if view.by else view.metric
        raise NegprobeError(f"no row has {what}; choose another --metric, --by or --perturbation")
    return series


def select_gaps(differences: Sequence[pd.DataFrame], view: View) -> list[Series]:
    """`differences` has a table for each run: against its controls, or against the first run."""
    series = []
    for index, table in enumerate(differences):
        chosen = table[table.metric == view.metric]
        for (name, against), part in chosen.groupby(["perturbation", "against"], sort=False):
            title = drawable(str(name) if "run" in table else f"{name} − {against}")
            label = "each run − the first" if "run" in table else title
            points, is_control = view.points(part), title.endswith("-control") and "run" in table
            if view.shows(str(name)):
                series.append(
                    Series(index, label, title, bool(len(points)), part.iloc[0], points, is_control)
                )
    return series
