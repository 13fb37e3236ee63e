"""The difference between two rates, with an interval and a p-value from resampling sentences."""

import numpy as np
from scipy import special

RESAMPLES = 2_000
_CELLS = 5_000_000


def bootstrap_difference(totals: np.ndarray) -> tuple[float, float, float, float]:
    """The first rate minus the second, its 95% interval, and the two-sided p-value.

    `totals` has a row for each sentence: its hits and trials on the first side, then on the
    second. A sentence is drawn with both, which is what pairs the bootstrap.
    """
    observed = float(_differences(totals.sum(axis=0)))
    totals = np.vstack([totals, _made_up(totals)])
    # Sentences with the same totals are interchangeable, so only their number is drawn.
    kinds, counts = np.unique(totals, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    rounds = np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * len(kinds) // _CELLS)
    sums = [rng.multinomial(len(totals), counts / len(totals), len(one)) @ kinds for one in rounds]
    draws = _differences(np.vstack(sums).T)
    draws = draws[~np.isnan(draws)]
    # Resamples of few sentences vary too little, as the normal does beside Student's t.
    n = min((totals[:, side] > 0).sum() for side in [1, 3])
    stretch = np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, 0.975) / special.ndtri(0.975)
    centre = np.median(draws)
    draws = np.clip(centre + stretch * (draws - centre), -1, 1).round(12)
    low, high = np.quantile(draws, [0.025, 0.975])
    rarer = min((draws <= 0).sum(), (draws >= 0).sum())
    p = min(1.0, 2 * (rarer + 1) / (len(draws) + 1))
    return observed, min(float(low), observed), max(float(high), observed), float(p)


def _made_up(totals: np.ndarray) -> list[list[float]]:
    """A sentence in favour of each side, as Bonett and Price add to paired counts.

    Without them, a few sentences that all agree would give an interval of no width. Each differs
    by as many rows as the sentences that do differ or, if none does, in all of its rows.
    """
    first, second = (totals[totals[:, side] > 0, side].mean() for side in [1, 3])
    both = totals[(totals[:, 1] > 0) & (totals[:, 3] > 0)]
    rows = np.abs(_differences(both.T)) * np.minimum(both[:, 1], both[:, 3])
    differing = rows[rows > 1e-9]
    share = min(1, differing.mean() / min(first, second)) if len(differing) else 1
    return [[share * first, first, 0, second], [0, first, share * second, second]]


def _differences(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.asarray(sums[0] / sums[1] - sums[2] / sums[3])
