"""The result of a run."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from negprobe.analysis.breakdowns import make_breakdown
from negprobe.analysis.definitions import Definitions
from negprobe.analysis.differences import make_differences
from negprobe.analysis.measures import SOURCE_COLUMNS, measures_of
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.analysis.rates import estimate, make_rates
from negprobe.errors import unknown
from negprobe.languages import Pair
from negprobe.reporting import exports, tables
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
    warnings: tuple[str, ...]
    definitions: Definitions

    @property
    def is_unusable(self) -> bool:
        """Whether over half of the rows can't be judged. Such a run has no rates."""
        return "unusable" in self.counts

    @property
    def rates(self) -> pd.DataFrame:
        return (
            rows_of(self)
            .derived("rates", lambda: make_rates(measures(self), self.definitions))
            .copy()
        )

    @property
    def untouched(self) -> pd.DataFrame:
        """`original_dropped` and `original_invented` over the sentences of all perturbations."""
        metrics = [one for one in UNTOUCHED.values() if one.name in self.definitions.metrics]
        records = [(metric.name, *estimate(measures(self), metric)) for metric in metrics]
        table = pd.DataFrame(records, columns=["metric", "n", "rate", "low", "high"])
        return table[table.n > 0].reset_index(drop=True)

    @property
    def differences(self) -> pd.DataFrame:
        """Each perturbation against its control and its baseline, where the run has them."""
        return (
            rows_of(self)
            .derived("differences", lambda: make_differences(measures(self), self.definitions))
            .copy()
        )

    def rates_by(self, by: str) -> pd.DataFrame:
        """The rates for each `group` of direction, length, npi, other_cues or scope."""
        language = Pair.parse(self.settings["pair"]).source
        return make_breakdown(measures(self), self.definitions, by, language)

    def export(self, table: str = "rates", format: str = "markdown") -> str:
        """One of the tables of `negprobe report --table`, as markdown, latex or csv."""
        writers: dict[str, Callable[[tables.Table], str]] = {
            "markdown": exports.markdown,
            "latex": exports.latex,
            "csv": lambda one: exports.spreadsheet_csv(one.frame),
        }
        if format not in writers:
            raise unknown("format", format, writers)
        return writers[format](tables.named(self, table))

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
        from negprobe.reporting.figures import plot

        return plot(
            [self], metric, ax=ax, perturbation=perturbation, max_distance=max_distance, by=by
        )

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
    """What the statistics need of the rows. No row of an unusable run counts as judged."""

    def compute() -> pd.DataFrame:
        language, metrics = Pair.parse(run.settings["pair"]).source, run.definitions.metrics
        parts = rows_of(run).parts([*SOURCE_COLUMNS, *metrics])
        table = measures_of(parts, language, run.definitions)
        if run.is_unusable:
            table["ok"] = False
            table.loc[:, list(metrics)] = pd.NA
        return table

    return rows_of(run).derived("measures", compute)
