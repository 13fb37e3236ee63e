"""`Run`, the result that shows and saves itself, and the functions that open and draw runs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from negprobe.api.check import Check, load_check
from negprobe.checks.record import CheckRecord
from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.reporting import summary, tables
from negprobe.reporting.files import write_run_views
from negprobe.runs import storage
from negprobe.runs.folders import Destination, kind_in
from negprobe.runs.labels import with_labels
from negprobe.runs.record import RunRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Result = RunRecord | CheckRecord | str | os.PathLike[str]
Results = Result | Iterable[Result]


@dataclass(frozen=True, eq=False, repr=False)
class Run(RunRecord):
    """The rows of a run, and how they were made. Every rate and figure comes from the rows."""

    def export(self, table: str = "rates", format: str = "markdown") -> str:
        """One of the tables of `negprobe report --table`, as markdown, latex or csv."""
        return tables.export(tables.named(self, table), format)

    def plot(
        self,
        metric: str = "affected",
        *,
        ax: "Axes | None" = None,
        perturbation: str | None = None,
        max_distance: int | None = None,
        by: str | None = None,
    ) -> "Axes":
        """Draw a metric against distance or, where there are no distances, as bars."""
        return plot(
            self, metric, ax=ax, perturbation=perturbation, max_distance=max_distance, by=by
        )

    def save(
        self, folder: str | os.PathLike[str] | None = None, *, overwrite: bool = False
    ) -> Path:
        """Write the run's files, by default in a new folder under runs/, and return the folder."""
        return save_run(self, storage.check_destination(folder, overwrite))

    def __repr__(self) -> str:
        return summary.plain_summary(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.html import summary_html

        return summary_html(self)


def save_run(run: RunRecord, destination: Destination) -> Path:
    return storage.save(run, destination, partial(write_run_views, run))


def load(folder: str | os.PathLike[str]) -> Run | Check:
    """Open a saved run or check. No model is needed."""
    kind = kind_in(user_path(folder))
    if kind == "audit":
        raise NegprobeError(
            f"{folder} holds an audit; read its report.html, audit.json or lines.jsonl, or give "
            "several systems to one audit to compare them"
        )
    if kind == "check":
        return load_check(folder)
    return Run(**vars(storage.load(folder)))


def open_results(
    results: Results, labels: str | Iterable[str] | None
) -> tuple[list[RunRecord], list[CheckRecord]]:
    """Give the runs and the checks under their labels. Exactly one of the two lists is empty."""
    is_one = isinstance(results, RunRecord | CheckRecord | str | os.PathLike)
    given = cast(Iterable[Result], [results] if is_one else results)
    records = [item if isinstance(item, RunRecord | CheckRecord) else load(item) for item in given]
    runs = [record for record in records if isinstance(record, RunRecord)]
    checks = [record for record in records if isinstance(record, CheckRecord)]
    if not records:
        raise NegprobeError("there is nothing to show; give at least one run or check")
    if runs and checks:
        run, check = (records.index(kind[0]) + 1 for kind in (runs, checks))
        raise NegprobeError(
            f"number {run} is a run and number {check} is a check, which measure different "
            "things; give only runs or only checks"
        )
    return (with_labels(runs, labels), []) if runs else ([], with_labels(checks, labels))


def plot(
    runs: Results,
    metric: str | None = None,
    *,
    ax: "Axes | None" = None,
    labels: str | Iterable[str] | None = None,
    perturbation: str | None = None,
    max_distance: int | None = None,
    by: str | None = None,
) -> "Axes":
    """Draw a metric of runs, or of checks, or of their folders.

    Runs give curves if there are distances, and otherwise bars. The default metric is "affected"
    for runs and "phenomena" for checks.
    """
    from negprobe.reporting.figures import plot_checks_on_axes, plot_on_axes
    from negprobe.reporting.series import View

    loaded, checks = open_results(runs, labels)
    view = View(metric or ("phenomena" if checks else "affected"), perturbation, max_distance, by)
    return plot_checks_on_axes(checks, view, ax) if checks else plot_on_axes(loaded, view, ax)
