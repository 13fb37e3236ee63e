"""The record of a run: its rows and how they were made. Every rate is computed from it."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from negprobe.analysis.breakdowns import make_breakdown
from negprobe.analysis.definitions import Definitions
from negprobe.analysis.differences import make_differences
from negprobe.analysis.measures import SOURCE_COLUMNS, measures_of
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.analysis.npi_effects import make_npi_effects
from negprobe.analysis.rates import RATE_COLUMNS, estimate, make_rates
from negprobe.languages import Pair
from negprobe.runs.floor import Repeats, floor_definitions, floor_measures, with_floor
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
    repeats: Repeats | None = None
    """The originals that were translated twice. A deterministic translator is asked only once."""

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
        """If the translator `is_noisy`, these also have `floor`, `floor_low` and `floor_high`."""
        rates = self.store.derived("rates", lambda: make_rates(self.measures, self.definitions))
        return with_floor(rates, self.noise_floor) if self.is_noisy else rates.copy()

    @property
    def repeated(self) -> pd.DataFrame | None:
        """The `measures` of a sample, with each original's second translation as its variant's."""
        if not (repeats := self.repeats):
            return None
        return self.store.derived(
            "repeated",
            lambda: floor_measures(self.store, repeats, self.pair.source, self.definitions),
        )

    @property
    def is_noisy(self) -> bool:
        """Whether an original got another translation when the translator was asked again."""
        return (repeated := self.repeated) is not None and bool(repeated.affected.any())

    @property
    def noise_floor(self) -> pd.DataFrame:
        """The rates that chance alone gives, like `rates`. It is empty if they weren't measured."""
        if (repeated := self.repeated) is None:
            return pd.DataFrame(columns=list(RATE_COLUMNS)).astype(RATE_COLUMNS)
        definitions = floor_definitions(self.definitions)
        return self.store.derived("floor", lambda: make_rates(repeated, definitions)).copy()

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

    @property
    def npi_effects(self) -> pd.DataFrame:
        """How often translations are negated with a polarity item and with its neutral form."""
        effects = self.store.derived(
            "npi_effects", lambda: make_npi_effects(self.measures, self.definitions)
        )
        return effects.copy()

    def rates_by(self, by: str) -> pd.DataFrame:
        """The rates for each `group` of direction, length, npi, other_cues or scope."""
        rates = make_breakdown(self.measures, self.definitions, by, self.pair.source)
        if not self.is_noisy or (repeated := self.repeated) is None:
            return rates
        definitions = floor_definitions(self.definitions)
        return with_floor(rates, make_breakdown(repeated, definitions, by, self.pair.source))
