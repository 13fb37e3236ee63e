"""The record of a run: its rows and how they were made. Every rate is computed from it."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from negprobe.analysis.breakdowns import make_breakdown
from negprobe.analysis.definitions import Definitions
from negprobe.analysis.differences import make_differences
from negprobe.analysis.measures import SOURCE_COLUMNS, measures_of
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.analysis.rates import estimate, make_rates
from negprobe.languages import Pair
from negprobe.runs.labels import relabelled
from negprobe.runs.settings import RunCounts, RunSettings
from negprobe.runs.spool import RowStore


@dataclass(frozen=True, eq=False, repr=False)
class RunRecord:
    store: RowStore
    settings: RunSettings
    counts: RunCounts
    signature: str
    warnings: tuple[str, ...]
    definitions: Definitions

    @property
    def rows(self) -> pd.DataFrame:
        """One row a variant. They are read into memory when they are first asked for."""
        return self.store.whole()

    def with_rows(self, rows: pd.DataFrame) -> Self:
        """The same run with other rows, such as some of its own, whose rates it then gives."""
        return replace(self, store=RowStore(rows))

    def with_label(self, label: str | None) -> Self:
        """The same run under another name in figures and tables. None gives the default name."""
        return relabelled(self, label)

    @property
    def pair(self) -> Pair:
        return Pair.parse(self.settings["pair"])

    @property
    def is_unusable(self) -> bool:
        """Whether over half of the rows can't be judged. Such a run has no rates."""
        return "unusable" in self.counts

    @property
    def measures(self) -> pd.DataFrame:
        """What the statistics need of the rows. No row of an unusable run counts as judged."""

        def compute() -> pd.DataFrame:
            metrics = list(self.definitions.metrics)
            parts = self.store.parts([*SOURCE_COLUMNS, *metrics])
            table = measures_of(parts, self.pair.source, self.definitions)
            if self.is_unusable:
                table["ok"] = False
                table.loc[:, metrics] = pd.NA
            return table

        return self.store.derived("measures", compute)

    @property
    def rates(self) -> pd.DataFrame:
        rates = self.store.derived("rates", lambda: make_rates(self.measures, self.definitions))
        return rates.copy()

    @property
    def untouched(self) -> pd.DataFrame:
        """`original_dropped` and `original_invented` over the sentences of all perturbations."""
        metrics = [
            metric for metric in UNTOUCHED.values() if metric.name in self.definitions.metrics
        ]
        records = [(metric.name, *estimate(self.measures, metric)) for metric in metrics]
        table = pd.DataFrame(records, columns=["metric", "n", "rate", "low", "high"])
        return table[table.n > 0].reset_index(drop=True)

    @property
    def differences(self) -> pd.DataFrame:
        """Each perturbation against its control and its baseline, where the run has them."""
        differences = self.store.derived(
            "differences", lambda: make_differences(self.measures, self.definitions)
        )
        return differences.copy()

    def rates_by(self, by: str) -> pd.DataFrame:
        """The rates for each `group` of direction, length, npi, other_cues or scope."""
        return make_breakdown(self.measures, self.definitions, by, self.pair.source)
