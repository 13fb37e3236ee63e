"""Choosing and naming what a figure shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.rates import ENOUGH_ROWS
from negprobe.checks.record import CheckRecord, Rate
from negprobe.drawing import drawable
from negprobe.errors import NegprobeError, unknown
from negprobe.reporting.overview import check_quantities
from negprobe.runs.labels import run_labels
from negprobe.runs.record import RunRecord


@dataclass(frozen=True)
class View:
    metric: str
    perturbation: str | None = None
    """Its control comes with it."""
    max_distance: int | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        if self.max_distance is not None and self.max_distance < 1:
            raise NegprobeError(f"--max-distance is {self.max_distance}; give a number from 1")

    def shows(self, perturbation: str, definitions: Definitions) -> bool:
        chosen = self.perturbation
        return chosen is None or chosen in (perturbation, definitions.controlled_by(perturbation))

    def points(self, table: pd.DataFrame) -> pd.DataFrame:
        """A curve's points: by default up to the last that has enough rows, if any has."""
        points = table[table.distance.notna()]
        solid = points.distance[points.n >= ENOUGH_ROWS]
        last = self.max_distance or (solid.max() if len(solid) else None)
        return points[points.distance <= last] if last else points


@dataclass(frozen=True)
class Series:
    """One metric of one perturbation, or of a group of its rows, or a difference."""

    run: int
    label: str
    name: str
    family: str
    """The name of the series that this is the control for, or else its own."""
    has_distances: bool
    overall: "pd.Series[float]"
    points: pd.DataFrame
    is_control: bool = False
    rows_beyond: int = 0
    """The rows at distances past the end of the curve."""

    @property
    def has_floor(self) -> bool:
        """Whether the translator is noisy, and the metric has a noise floor."""
        if "floor" not in self.overall:
            return False
        return bool(pd.notna([self.overall["floor"], *self.points.floor]).any())


def metric_label(runs: Sequence[RunRecord], name: str) -> str:
    metrics = {name: metric for run in runs for name, metric in run.definitions.metrics.items()}
    if name not in metrics:
        raise unknown("metric", name, metrics)
    return drawable(metrics[name].label)


def select_series(runs: Sequence[RunRecord], view: View) -> list[Series]:
    metric_label(runs, view.metric)
    names = {str(name) for run in runs for name in run.measures.perturbation.unique()}
    if view.perturbation and view.perturbation not in names:
        raise unknown("perturbation", view.perturbation, names)
    series = [
        drawn
        for index, (run, label) in enumerate(zip(runs, run_labels(runs), strict=True))
        for drawn in _series_of(run, index, drawable(label), view)
    ]
    if not series:
        what = f"{view.metric} by {view.by}" if view.by else view.metric
        raise NegprobeError(f"no row has {what}; choose another --metric, --by or --perturbation")
    return series


def _series_of(run: RunRecord, index: int, label: str, view: View) -> Iterator[Series]:
    rows = run.measures
    moved = set(rows.perturbation[rows.distance.notna()].unique())
    rates = run.rates_by(view.by) if view.by else run.rates.assign(group="")
    rates = rates[rates.metric == view.metric]
    # Left and right are the two halves of one curve.
    parts = rates.group.str[:0] if view.by == "direction" else rates.group
    for (name, group), table in rates.groupby(["perturbation", parts], sort=False):
        if not view.shows(str(name), run.definitions):
            continue
        points = pd.concat(view.points(half) for _, half in table.groupby("group"))
        if view.by == "direction":
            signed = points.distance.where(points.group == "right", -points.distance)
            points = points.assign(distance=signed).sort_values("distance")
        controlled = run.definitions.controlled_by(str(name))
        suffix = f", {group}" if group else ""
        yield Series(
            index,
            label,
            name=drawable(f"{name}{suffix}"),
            family=drawable(f"{controlled or name}{suffix}"),
            has_distances=name in moved and not run.definitions.metrics[view.metric].per_sentence,
            overall=table.iloc[0],
            points=points,
            is_control=controlled is not None,
            rows_beyond=int(table.n[table.distance.notna()].sum() - points.n.sum()),
        )


def select_gaps(
    runs: Sequence[RunRecord], differences: Sequence[pd.DataFrame], view: View
) -> list[Series]:
    """`differences` has a table for each run: against its controls, or against the first run."""
    series = []
    for index, (run, table) in enumerate(zip(runs, differences, strict=True)):
        chosen, is_between_runs = table[table.metric == view.metric], "run" in table
        for (name, against), part in chosen.groupby(["perturbation", "against"], sort=False):
            if not view.shows(str(name), run.definitions):
                continue
            title = drawable(str(name) if is_between_runs else f"{name} − {against}")
            points = view.points(part)
            series.append(
                Series(
                    index,
                    label="each run − the first" if is_between_runs else title,
                    name=title,
                    family=drawable(str(name)),
                    has_distances=bool(len(points)),
                    overall=part.iloc[0],
                    points=points,
                    is_control=is_between_runs and bool(run.definitions.controlled_by(str(name))),
                )
            )
    return series


def check_bars(checks: Sequence[CheckRecord], metric: str) -> list[Series]:
    """`weakest` stands for the scores of the phenomena that are weakest in any of the checks."""
    choices = [metric]
    if metric == "weakest":
        choices = list(dict.fromkeys(f"{name}:score" for check in checks for name in check.weakest))
        if not choices:
            raise NegprobeError("no item fails, so no phenomenon is weakest; drop --metric weakest")
    labels = run_labels(checks)
    return [
        Series(
            index,
            drawable(labels[index]),
            name=drawable(quantity.heading.replace(": ", ", ", 1)),
            family=quantity.heading,
            has_distances=False,
            overall=pd.Series(value._asdict(), dtype=float),
            points=pd.DataFrame(),
        )
        for quantity in check_quantities(checks, choices)
        for index, value in enumerate(quantity.values)
        if isinstance(value, Rate)
    ]
