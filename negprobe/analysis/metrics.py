"""The metrics: when each is true, and which rows it is a share of."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Metric:
    label: str
    holds: Callable[[pd.DataFrame], "pd.Series[bool]"] | None
    """None for the metric that only --scope measures, where both translations are negated."""
    original_negated: bool | None = None
    """The polarity that the original's translation must have for a row to count."""
    only: str | None = None
    """The one perturbation that it means something for."""

    def counts(self, measures: pd.DataFrame) -> np.ndarray:
        """Which of the rows are in the denominator."""
        judged = measures["ok"].to_numpy()
        if self.holds is None:
            judged = judged & ~measures["no_cue"].to_numpy()
        if self.original_negated is None:
            return judged
        return np.asarray(
            judged & (measures["original_negated"].to_numpy() == self.original_negated)
        )


METRICS = {
    "affected": Metric(
        "Translations affected", lambda rows: rows.translation != rows.original_translation
    ),
    "polarity_changed": Metric(
        "Polarity changed", lambda rows: rows.negated != rows.original_negated
    ),
    "no_cue": Metric("Translations not negated", lambda rows: ~rows.negated),
    "negation_lost": Metric(
        "Negation lost", lambda rows: rows.original_negated & ~rows.negated, original_negated=True
    ),
    "fewer_cues": Metric(
        "Fewer negation cues",
        lambda rows: rows.cue_count < rows.original_cue_count,
        original_negated=True,
    ),
    "stayed_affirmative": Metric(
        "Stayed affirmative",
        lambda rows: ~rows.original_negated & ~rows.negated,
        original_negated=False,
        only="insert",
    ),
    "negation_invented": Metric(
        "Negation invented", lambda rows: rows.negated, only="npi-licensed"
    ),
    "scope_changed": Metric("Negated span changed", None, original_negated=True),
}


def metrics_for(perturbations: Iterable[str], columns: Container[object] = ()) -> list[str]:
    """`columns` are those of the rows, where there are rows already."""
    allowed = {None, *perturbations}
    return [
        name
        for name, metric in METRICS.items()
        if metric.only in allowed and (metric.holds or name in columns)
    ]
