"""The record of an audit: its lines, and how they were judged. Every rate comes from it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from negprobe.audits.filtering import Filtered
from negprobe.audits.lines import COLUMNS, LineStore, Row
from negprobe.audits.rates import Counted, difference_table, gate_results, rate_table
from negprobe.checks.gates import GateResult
from negprobe.languages import Pair


@dataclass(frozen=True, eq=False, repr=False)
class AuditRecord:
    store: LineStore
    systems: tuple[str, ...]
    is_named: bool
    """Whether the caller named the systems or gave several. Only then do lines have `system`."""
    source_name: str
    quality: pd.DataFrame | None
    """chrF and BLEU of the lines with a negated source and of the others, given a reference."""
    settings: Mapping[str, Any]
    """The signature says all of these."""
    flag_precision: str
    """A sentence on the measured share of this judge's flags that are real errors."""
    fail_over: float | None
    warnings: tuple[str, ...]
    cues: pd.DataFrame
    """For each cue of each side, how often the other side has no negation."""
    filtered: Filtered | None
    """The corpus without its doubtful pairs, if that was written."""

    @property
    def pair(self) -> Pair:
        return Pair.parse(self.settings["pair"])

    @property
    def signature(self) -> str:
        signed = (f"{key}:{value}" for key, value in self.settings.items() if value is not None)
        return " ".join("|".join(signed).split())

    def records(self) -> Iterator[Row]:
        """Yield each row of `lines` as a dict, without holding them all in memory."""
        columns = self._columns
        return ({name: row[name] for name in columns} for row in self.store)

    @cached_property
    def lines(self) -> pd.DataFrame:
        """One row for each line and system, with its verdict, score, counts, cues and texts."""
        return self._frame(self.store, range(len(self.store.measures)))

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The dropped, added and reversed lines, the highest score first."""
        places = self.store.worst_first()
        return self._frame(self.store.take(places), places)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """Each system's error rate with its interval, and its verdicts. The best is first."""
        return rate_table(self._counted(), self.differences)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Every system against each one before it. `is_real` allows for the number of tests."""
        return difference_table(self._counted())

    @property
    def gates(self) -> list[GateResult]:
        """What became of each system under `fail_over`."""
        return [] if self.fail_over is None else list(gate_results(self.rates, self.fail_over))

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.passed for gate in self.gates)

    @property
    def _columns(self) -> list[str]:
        return [*(["system"] if self.is_named else []), *COLUMNS]

    def _frame(self, rows: Iterable[Row], places: Iterable[int]) -> pd.DataFrame:
        columns = self._columns
        values = [[row[name] for name in columns] for row in rows]
        frame = pd.DataFrame(values, pd.Index(places), columns)
        # A frame with no rows would have no types.
        return frame.astype({"line": int, "score": float, "source": str, "translation": str})

    def _counted(self) -> Counted:
        measures, step = self.store.measures, len(self.systems)
        has_words = measures.has_words.to_numpy()[::step]
        wanted = measures[["verdict", "is_negated"]]
        return {
            system: wanted.iloc[place::step].reset_index(drop=True)[has_words]
            for place, system in enumerate(self.systems)
        }
