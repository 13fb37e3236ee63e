"""The exact test of paired outcomes, and the correction for making many tests."""

import numpy as np
import pandas as pd
from scipy import special


def sign_test(rises: int, falls: int) -> float:
    """Give the two-sided p-value of the pairs that differ. This is McNemar's exact test."""
    return min(1.0, 2 * float(special.bdtr(min(rises, falls), rises + falls, 0.5)))


def holm(p_values: "pd.Series[float]") -> "pd.Series[float]":
    """Adjust p-values, so that many tests don't make chance differences look real."""
    rising = p_values.sort_values(kind="stable")
    adjusted = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(p_values.index)
