"""`Run`, the result that shows and saves itself, and the functions that open and draw runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.api.check import Check, load_check
from negprobe.files import user_path
from negprobe.reporting import summary, tables
from negprobe.reporting.files import write_run_views
from negprobe.runs import storage
from negprobe.runs.folders import Destination, kind_in
from negprobe.runs.record import RunRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    if kind_in(user_path(folder)) == "check":
        return load_check(folder)
    return Run(**vars(storage.load(folder)))


def plot(
    runs: RunRecord | Sequence[RunRecord],
    metric: str = "affected",
    *,
    ax: "Axes | None" = None,
    perturbation: str | None = None,
    max_distance: int | None = None,
    by: str | None = None,
) -> "Axes":
    """Draw a metric of one or more runs: curves if there are distances, and otherwise bars."""
    from negprobe.reporting.figures import plot_on_axes
    from negprobe.reporting.series import View

    view = View(metric, perturbation, max_distance, by)
    return plot_on_axes([runs] if isinstance(runs, RunRecord) else runs, view, ax)
