"""The result of a run."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from negprobe.analysis.measures import SOURCE_COLUMNS, measures_of
from negprobe.analysis.rates import make_rates
from negprobe.languages import Pair
from negprobe.reporting.summary import plain_summary
from negprobe.rowstore import Rows
from negprobe.spool import Spool

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The rows of a run, and how they were made. Every rate and figure comes from the rows."""

    rows: pd.DataFrame
    settings: dict[str, Any]
    counts: dict[str, Any]
    signature: str
    warnings: tuple[str, ...] = ()

    @property
    def rates(self) -> pd.DataFrame:
        return rows_of(self).derived("rates", lambda: make_rates(measures(self))).copy()

    def plot(
        self,
        metric: str = "affected",
        *,
        ax: "Axes | None" = None,
        perturbation: str | None = None,
        max_distance: int | None = None,
    ) -> "Axes":
        """Draw a metric against distance or, where there are no distances, as bars."""
        from negprobe.reporting.figures import plot

        return plot([self], metric, ax=ax, perturbation=perturbation, max_distance=max_distance)

    def save(
        self, folder: str | os.PathLike[str] | None = None, *, overwrite: bool = False
    ) -> Path:
        """Write the run's files, by default in a new folder under runs/, and return the folder."""
        from negprobe.storage import save

        return save(self, folder, overwrite)

    def __repr__(self) -> str:
        return plain_summary(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.html import summary_html

        return summary_html(self)


def rows_of(run: Run) -> Rows:
    rows: Rows = vars(run)["_rows"]
    return rows


def spooled_run(rows: Spool, *fields: Any) -> Run:
    return Run(cast(pd.DataFrame, rows), *fields)


# `rows` is a field to those who make or replace a Run, and is read only when it is first used.
Run.rows = property(  # type: ignore[assignment]
    lambda run: rows_of(run).whole(), lambda run, rows: vars(run).update(_rows=Rows(rows))
)


def measures(run: Run) -> pd.DataFrame:
    rows, language = rows_of(run), Pair.parse(run.settings["pair"]).source
    return rows.derived("measures", lambda: measures_of(rows.parts(SOURCE_COLUMNS), language))
