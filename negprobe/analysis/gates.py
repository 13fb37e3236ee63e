"""--fail-over: the highest rates that a model's CI accepts, and what every such gate demands."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.metrics import MOST_UNSURE, POLARITY_UNSURE
from negprobe.errors import NegprobeError, unknown

_FORM = re.compile(r"(?:(.+):)?(\w+)=(\+?)(\d*\.?\d+)(%?)")
_MOST_UNJUDGED = 0.1


@dataclass(frozen=True)
class Threshold:
    perturbations: tuple[str, ...]
    """Those that it bounds: the one that was named, or else all that have the metric."""
    metric: str
    most: float
    is_rise: bool
    """Whether it bounds the rise over the first of the compared runs, and not the rate."""

    @classmethod
    def parse(cls, text: str, runs: Sequence[Definitions]) -> "Threshold":
        """`runs` has the definitions of the one run, or of each of the compared runs."""
        match = _FORM.fullmatch(text.replace(" ", ""))
        most = float(match[4]) / (100 if match[5] else 1) if match else 2
        if not match or most > 1:
            raise NegprobeError(
                f"--fail-over is {text!r}; give METRIC=RATE, as in negation_lost=0.1 or "
                "shuffle:negation_lost=10%"
            )
        named, metric, is_rise = match[1], match[2], bool(match[3])
        metrics: dict[str, set[str]] = {}
        for run in runs:
            for name in run.experiments:
                metrics.setdefault(name, set()).update(found.name for found in run.metrics_of(name))
        if named and named not in metrics:
            raise unknown("perturbation in --fail-over", named, metrics)
        candidates = [named] if named else list(metrics)
        bounded = tuple(name for name in candidates if metric in metrics[name])
        if not bounded:
            fitting = {found for name in candidates for found in metrics[name]}
            raise unknown("metric in --fail-over", metric, fitting)
        if is_rise and len(runs) == 1:
            raise NegprobeError("--fail-over with + bounds a rise, which needs negprobe compare")
        return cls(bounded, metric, most, is_rise)

    def breaches(self, table: pd.DataFrame, definitions: Definitions) -> list[str]:
        """`table` has a run's rates or, for a rise, differences. What wasn't measured fails."""
        overall = table[table.distance.isna() & (table.metric == self.metric)]
        values = overall.set_index("perturbation")["difference" if self.is_rise else "rate"]
        present = [name for name in self.perturbations if name in definitions.experiments]
        found = []
        for name in present or self.perturbations:
            if math.isnan(value := float(values.get(name, math.nan))):
                found.append(f"{self.metric} on {name} has no rows, so it can't be checked")
            elif round(value, 12) > self.most:
                verb = "rose by" if self.is_rise else "is"
                found.append(f"{self.metric} on {name} {verb} {value:.2%}, over {self.most:.2%}")
        return found


def unjudged_breaches(statuses: pd.DataFrame, thresholds: Iterable[Threshold]) -> list[str]:
    """A rate says nothing of the rows outside it, so a gate fails when they are many.

    `statuses` has each row's `perturbation` and `status`. The whole run is checked, and then each
    perturbation that a threshold bounds.
    """
    bounded = dict.fromkeys(name for threshold in thresholds for name in threshold.perturbations)
    parts = {"the rows": statuses}
    parts |= {f"the rows of {name}": statuses[statuses.perturbation == name] for name in bounded}
    for what, rows in parts.items():
        faults = rows.status[rows.status != "ok"].value_counts()
        if faults.sum() > _MOST_UNJUDGED * len(rows):
            causes = ", ".join(f"{count:,} {status}" for status, count in faults.items() if count)
            return [
                f"{faults.sum() / len(rows):.1%} of {what} can't be judged ({causes}), "
                "which is over a tenth"
            ]
    return []


def unsure_breaches(rates: pd.DataFrame, thresholds: Iterable[Threshold]) -> list[str]:
    """A system must not pass a bound on polarity by output that the judge can't read."""
    bounded = {
        name
        for threshold in thresholds
        if threshold.metric not in ("affected", POLARITY_UNSURE.name)
        for name in threshold.perturbations
    }
    return [
        f"the judge can't tell the polarity in {share:.1%} of the rows of {name}, "
        "which is over a quarter"
        for name, share in too_unsure(rates).items()
        if name in bounded
    ]


def too_unsure(rates: pd.DataFrame) -> dict[str, float]:
    """Find the perturbations whose polarity is too often unknown, and say how often."""
    overall = rates[rates.distance.isna() & (rates.metric == POLARITY_UNSURE.name)]
    found = overall[overall.rate > MOST_UNSURE]
    return dict(zip(found.perturbation, found.rate, strict=True))


def untouched_breaches(differences: pd.DataFrame) -> list[str]:
    """A system that mistranslates more of the originals is worse, whatever its other rates."""
    return [
        f"{gap['metric']} rose significantly, from {gap['rate_against']:.1%} to {gap['rate']:.1%} "
        f"of {gap['n']:,} sentences"
        for gap in differences[differences.low > 0].to_dict("records")
    ]
