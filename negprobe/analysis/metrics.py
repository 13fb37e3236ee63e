"""The metrics: when each is true, and which rows it is a share of."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Metric:
    label: str
    holds: Callable[[pd.DataFrame], "pd.Series[bool]"]
    needs_negated_original: bool = False

    def denominator(self, rows: pd.DataFrame) -> pd.DataFrame:
        judged = rows[rows.status == "ok"]
        return judged[judged.original_negated] if self.needs_negated_original else judged


METRICS = {
    "affected": Metric(
        "Translations affected", lambda rows: rows.translation != rows.original_translation
    ),
    "polarity_changed": Metric(
        "Polarity changed", lambda rows: rows.negated != rows.original_negated
    ),
    "no_cue": Metric("Translations not negated", lambda rows: ~rows.negated),
    "negation_lost": Metric(
        "Negation lost",
        lambda rows: rows.original_negated & ~rows.negated,
        needs_negated_original=True,
    ),
    "fewer_cues": Metric(
        "Fewer negation cues",
        lambda rows: rows.cue_count < rows.original_cue_count,
        needs_negated_original=True,
    ),
}
