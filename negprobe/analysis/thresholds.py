"""--fail-over: the highest rates that a model's CI accepts."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.metrics import METRICS, metrics_for
from negprobe.errors import NegprobeError, unknown

_FORM = re.compile(r"(?:(.+):)?(\w+)=(\+?)(\d*\.?\d+)(%?)")


@dataclass(frozen=True)
class Threshold:
    perturbation: str | None
    metric: str
    most: float
    is_rise: bool
    """Whether it bounds the rise over the first of the compared runs, and not the rate."""

    @classmethod
    def parse(
        cls, text: str, perturbations: Collection[str], compared: bool, scoped: bool = False
    ) -> "Threshold":
        match = _FORM.fullmatch(text.replace(" ", ""))
        most = float(match[4]) / (100 if match[5] else 1) if match else 2
        if not match or most > 1:
            raise NegprobeError(
                f"--fail-over is {text!r}; give METRIC=RATE, as in negation_lost=0.1 or "
                "shuffle:negation_lost=10%"
            )
        perturbation, metric = match[1], match[2]
        if perturbation and perturbation not in perturbations:
            raise unknown("perturbation in --fail-over", perturbation, perturbations)
        names = [perturbation] if perturbation else perturbations
        if metric not in (fitting := metrics_for(names, METRICS if scoped else ())):
            raise unknown("metric in --fail-over", metric, fitting)
        if match[3] and not compared:
            raise NegprobeError("--fail-over with + bounds a rise, which needs negprobe compare")
        return cls(perturbation, metric, most, bool(match[3]))

    def breaches(self, table: pd.DataFrame, perturbations: Iterable[str]) -> list[str]:
        """`table` has rates or, for a rise, differences. What wasn't measured doesn't pass."""
        overall = table[table.distance.isna() & (table.metric == self.metric)]
        values = overall.set_index("perturbation")["difference" if self.is_rise else "rate"]
        only = self.perturbation or METRICS[self.metric].only
        found = []
        for name in [only] if only else perturbations:
            if math.isnan(value := float(values.get(name, math.nan))):
                found.append(f"{self.metric} on {name} has no rows, so it can't be checked")
            elif round(value, 12) > self.most:
                verb = "rose by" if self.is_rise else "is"
                found.append(f"{self.metric} on {name} {verb} {value:.2%}, over {self.most:.2%}")
        return found
