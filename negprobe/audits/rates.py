"""Each system's error rate, the differences between systems, and --fail-over.

Every system has the same denominator, which is the lines whose source has a letter or digit. An
unusable or empty translation counts as an error, so that no system gains by giving one.
"""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from negprobe.analysis.intervals import clustered_interval
from negprobe.analysis.paired import paired_difference, with_verdicts
from negprobe.audits.lines import FAILURES, VERDICTS
from negprobe.checks.gates import GateResult
from negprobe.checks.record import Rate
from negprobe.errors import NegprobeError

_MOST_UNITS = 100_000
"""In a longer text the statistics take neighbouring lines as one unit, which bounds the memory."""
_MOST_UNSURE = 0.1
_BOUND = re.compile(r"(\d*\.?\d+(?:e-\d+)?)\s*(%?)")
_DIFFERENCE_COLUMNS = (
    *("system", "against", "n", "rate", "rate_against", "only_system", "only_against"),
    *("difference", "low", "high", "p", "p_adjusted", "is_real"),
)

Counted = Mapping[str, pd.DataFrame]
"""This has each system's `verdict` and `is_negated` on the lines that are in the rates."""


def rate_table(counted: Counted, differences: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each system, the best first."""
    real = differences[differences.is_real]
    beaten = real.system.where(real.difference > 0, real.against).value_counts()
    records = []
    for system, lines in counted.items():
        failed, counts = _failed(lines), lines.verdict.value_counts()
        negated = _rate(failed[lines.is_negated.to_numpy()])
        records.append(
            {"rank": 1 + beaten.get(system, 0), "system": system, **_rate(failed)._asdict()}
            | {"errors": failed.sum(), **{verdict: counts[verdict] for verdict in VERDICTS}}
            | {f"negated_{key}": value for key, value in negated._asdict().items()}
        )
    table = pd.DataFrame(records).sort_values("rate", kind="stable", ignore_index=True)
    # A system can't rank above one that has a lower rate.
    return table.assign(rank=table["rank"].cummax())


def difference_table(counted: Counted) -> pd.DataFrame:
    """Test every system against each one before it, as checks are tested when they are ranked."""
    failed = {system: _failed(lines) for system, lines in counted.items() if len(lines)}
    records: list[dict[str, object]] = []
    for against, system in combinations(failed, 2):
        lines = np.arange(len(failed[system]))
        gap = paired_difference(failed[system], failed[against], lines, _unit_size(len(lines)))
        records.append({"system": system, "against": against, **gap._asdict()})
    if not records:
        return pd.DataFrame(columns=list(_DIFFERENCE_COLUMNS)).astype({"is_real": bool})
    return with_verdicts(records)[list(_DIFFERENCE_COLUMNS)]


def parse_bound(bound: str | float) -> float:
    match = _BOUND.fullmatch(str(bound).strip())
    if not match or (most := float(match[1]) / (100 if match[2] else 1)) > 1:
        raise NegprobeError(f"--fail-over is {bound!r}; give a rate, as in 0.02 or 2%")
    return most


def gate_results(rates: pd.DataFrame, most: float) -> Iterator[GateResult]:
    """Give a result for each system. One that could not be measured fails."""
    for rate in rates.to_dict("records"):
        system = rate["system"]
        subject = f"the error rate of {system}" if len(rates) > 1 else "the error rate"
        if not rate["n"]:
            yield GateResult(system, False, f"no source has a word, so {subject} can't be checked")
        elif round(rate["rate"], 12) > round(most, 12):
            yield GateResult(system, False, f"{subject} is {rate['rate']:.2%}, over {most:.2%}")
        elif rate["unsure"] > _MOST_UNSURE * rate["n"]:
            unsure = f"the judge is unsure of {rate['unsure'] / rate['n']:.1%} of the lines"
            yield GateResult(system, False, f"{unsure}, so {subject} can't be checked")
        else:
            yield GateResult(system, True, f"{subject} is {rate['rate']:.2%}, not over {most:.2%}")


def _failed(lines: pd.DataFrame) -> np.ndarray:
    return lines.verdict.isin(FAILURES).to_numpy()


def _unit_size(lines: int) -> int:
    return math.ceil(lines / _MOST_UNITS)


def _units(failed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the number of errors and the number of lines in each unit."""
    starts = np.arange(0, len(failed), _unit_size(len(failed)))
    return np.add.reduceat(failed, starts, dtype=float), np.diff(starts, append=float(len(failed)))


def _rate(failed: np.ndarray) -> Rate:
    if not len(failed):
        return Rate(math.nan, math.nan, math.nan, 0)
    return Rate(float(failed.mean()), *clustered_interval(*_units(failed)), len(failed))
