"""Two systems on the same items or lines: how far their rates differ, and whether that is real."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from negprobe.analysis.bootstrap import Totals, bootstrap_difference
from negprobe.analysis.significance import holm, sign_test

_LEVEL = 0.05


class PairedDifference(NamedTuple):
    n: int
    rate: float
    rate_against: float
    only_against: int
    only_system: int
    """These two count the rows that are a hit on one side alone."""
    difference: float
    low: float
    high: float
    p: float


def paired_difference(
    hits: np.ndarray, hits_against: np.ndarray, sentences: np.ndarray, pooled: int = 1
) -> PairedDifference:
    """Compare two arrays of booleans. `sentences` numbers each row's sentence, from 0 up.

    The p-value is the exact sign test's on sentences, which with one row a sentence is McNemar's.
    The interval takes `pooled` neighbouring sentences as one unit, which bounds the memory.
    """
    units = sentences // pooled
    trials = np.bincount(units)
    totals = Totals(np.bincount(units, hits), trials, np.bincount(units, hits_against), trials)
    difference, low, high, _ = bootstrap_difference(totals)
    gaps = np.bincount(sentences, hits) - np.bincount(sentences, hits_against)
    higher, lower = int((gaps > 0).sum()), int((gaps < 0).sum())
    return PairedDifference(
        n=len(hits),
        rate=float(hits.mean()),
        rate_against=float(hits_against.mean()),
        only_against=int((hits_against & ~hits).sum()),
        only_system=int((hits & ~hits_against).sum()),
        difference=difference,
        low=low,
        high=high,
        p=sign_test(higher, lower),
    )


def with_verdicts(records: Sequence[dict[str, object]]) -> pd.DataFrame:
    """Add Holm's adjusted p-values, so that many tests don't make chance differences look real."""
    table = pd.DataFrame(records)
    adjusted = holm(table.p)
    return table.assign(p_adjusted=adjusted, is_real=adjusted < _LEVEL)
