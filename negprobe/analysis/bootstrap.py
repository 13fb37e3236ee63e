"""The difference between two rates, with an interval and a p-value from resampling sentences."""

from typing import NamedTuple

import numpy as np
from scipy import special

RESAMPLES = 2_000
_MOST_CELLS = 5_000_000
"""Resamples are drawn in rounds, so that no table of them is larger than this."""


class Totals(NamedTuple):
    """The rows of each sentence, and the hits among them, on the two sides that are compared."""

    first_hits: np.ndarray
    first_trials: np.ndarray
    second_hits: np.ndarray
    second_trials: np.ndarray

    @property
    def gaps(self) -> np.ndarray:
        """The first rate minus the second, which is NaN where a side has no rows."""
        with np.errstate(invalid="ignore"):
            first, second = (
                self.first_hits / self.first_trials,
                self.second_hits / self.second_trials,
            )
        return np.asarray(first - second)


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    p: float


def bootstrap_difference(totals: Totals) -> Difference:
    """The first rate minus the second, its 95% interval, and the two-sided p-value.

    A sentence is drawn with its rows on both sides, which is what pairs the bootstrap.
    """
    observed = float(Totals(*np.sum(totals, axis=1)).gaps)
    padded = Totals(*np.hstack([totals, _sentences_for_each_side(totals)]))
    sentences = min(np.count_nonzero(padded.first_trials), np.count_nonzero(padded.second_trials))
    draws = _widened(_resampled_gaps(padded), int(sentences))
    low, high = np.quantile(draws, [0.025, 0.975])
    beyond_zero = min((draws <= 0).sum(), (draws >= 0).sum())
    p = min(1.0, 2 * (beyond_zero + 1) / (len(draws) + 1))
    return Difference(observed, min(float(low), observed), max(float(high), observed), float(p))


def _resampled_gaps(totals: Totals) -> np.ndarray:
    sentences = np.column_stack(totals)
    # Sentences with the same totals are interchangeable, so only their number is drawn.
    kinds, counts = np.unique(sentences, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    rounds = np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * len(kinds) // _MOST_CELLS)
    sums = [
        rng.multinomial(len(sentences), counts / len(sentences), len(resamples)) @ kinds
        for resamples in rounds
    ]
    gaps = Totals(*np.vstack(sums).T).gaps
    return np.asarray(gaps[~np.isnan(gaps)])


def _widened(draws: np.ndarray, sentences: int) -> np.ndarray:
    """Resamples of few sentences vary too little, so they are stretched by Student's t."""
    t_over_normal = special.stdtrit(sentences - 1, 0.975) / special.ndtri(0.975)
    stretch = np.sqrt(sentences / (sentences - 1)) * t_over_normal
    centre = np.median(draws)
    return np.asarray(np.clip(centre + stretch * (draws - centre), -1, 1).round(12))


def _sentences_for_each_side(totals: Totals) -> Totals:
    """Two made-up sentences, one in favour of each side, as Bonett and Price add to paired counts.

    Without them, a few sentences that all agree would give an interval of no width. Each differs
    by as many rows as the sentences that do differ or, if none does, in all of its rows.
    """
    first_size = totals.first_trials[totals.first_trials > 0].mean()
    second_size = totals.second_trials[totals.second_trials > 0].mean()
    differing_rows = np.abs(totals.gaps) * np.minimum(totals.first_trials, totals.second_trials)
    differing_rows = differing_rows[differing_rows > 1e-9]
    share = 1.0
    if len(differing_rows):
        share = min(share, differing_rows.mean() / min(first_size, second_size))
    return Totals(
        first_hits=np.array([share * first_size, 0]),
        first_trials=np.full(2, first_size),
        second_hits=np.array([0, share * second_size]),
        second_trials=np.full(2, second_size),
    )
