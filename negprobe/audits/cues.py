"""For each cue, how often the other side of its lines has no negation."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from scipy import stats

from negprobe.audits.lines import SIDES, Row
from negprobe.checks.causes import ANY_CUE
from negprobe.judging.evidence import LOST, OTHER, SideName
from negprobe.judging.lines import ERRORS
from negprobe.languages import Pair

_COLUMNS = (
    *("system", "side", "language", "cue", "n", "unmatched", "rate", "low", "high"),
    *("flagged", "basis", "example_line", "example_source", "example_translation"),
)

_Key = tuple[str, str, str]
"""A key is a system, a side and a cue."""


class CueTally:
    """A tally counts a line once for each cue that it has. Unusable lines are left out."""

    def __init__(self, systems: Sequence[str], pair: Pair) -> None:
        self._systems = systems
        self._languages = {"source": pair.source, "translation": pair.target}
        self._lines: Counter[_Key] = Counter()
        self._unmatched: Counter[_Key] = Counter()
        self._flagged: Counter[_Key] = Counter()
        self._examples: dict[_Key, Row] = {}
        self._bases: dict[str, str] = {}

    def add(self, rows: Sequence[Row]) -> None:
        for row in rows:
            for side in OTHER:
                if row["status"] == "ok" and row[f"{side}_count"]:
                    self._count(row, side)

    def table(self) -> pd.DataFrame:
        """Give a row for each system, side and cue. A side's commonest cue is first."""

        def place(key: _Key) -> tuple[int, int, bool, int, str]:
            system, side, cue = key
            group = self._systems.index(system), SIDES.index(side)
            return *group, cue != ANY_CUE, -self._lines[key], cue

        records = [self._record(key) for key in sorted(self._lines, key=place)]
        return pd.DataFrame(records, columns=list(_COLUMNS)).astype({"example_line": "Int64"})

    def _count(self, row: Row, side: SideName) -> None:
        answering = row[f"{OTHER[side]}_count"]
        # Where the other side has no detector, only the judge can say that it lacks the negation.
        self._bases[side] = "judge" if answering is None else "detector"
        is_unmatched = row["verdict"] == LOST[side] if answering is None else answering == 0

        def as_example(line: Row) -> tuple[bool, float]:
            """A line with no other negation shows best what became of a cue."""
            return line[f"{side}_count"] == 1, line["score"]

        for cue in {ANY_CUE, *row[f"{side}_cue_names"]}:
            key = row["system"], side, cue
            self._lines[key] += 1
            if is_unmatched:
                self._unmatched[key] += 1
                if row["verdict"] in ERRORS:
                    self._flagged[key] += 1
                self._examples[key] = max(self._examples.get(key, row), row, key=as_example)

    def _record(self, key: _Key) -> Row:
        system, side, cue = key
        lines, unmatched = self._lines[key], self._unmatched[key]
        low, high = stats.binomtest(unmatched, lines).proportion_ci(method="wilson")
        example = self._examples.get(key, {})
        return (
            {"system": system, "side": side, "language": self._languages[side], "cue": cue}
            | {"n": lines, "unmatched": unmatched, "rate": unmatched / lines}
            | {"low": low, "high": high, "flagged": self._flagged[key], "basis": self._bases[side]}
            | {f"example_{name}": example.get(name) for name in ["line", *SIDES]}
        )
