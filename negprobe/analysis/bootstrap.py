"""The difference between two rates, with an interval and a p-value from resampling sentences."""

import numpy as np

RESAMPLES = 2_000
_CELLS = 5_000_000


def bootstrap_difference(totals: np.ndarray) -> tuple[float, float, float, float]:
    """The first rate minus the second, its 95% interval, and the two-sided p-value.

    `totals` has a row for each sentence: its hits and trials on the first side, then on the
    second. A sentence is drawn with both, which is what pairs the bootstrap.
    """
    observed = float(_differences(totals.sum(axis=0)))
    # One made-up sentence in favour of each side, as Bonett and Price add to paired counts.
    # Without them, a few sentences that all agree would give an interval of no width.
    first, second = (totals[totals[:, side] > 0, side].mean() for side in [1, 3])
    totals = np.vstack([totals, [first, first, 0, second], [0, first, second, second]])
    # Sentences with the same totals are interchangeable, so only their number is drawn.
    kinds, counts = np.unique(totals, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    rounds = np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * len(kinds) // _CELLS)
    sums = [rng.multinomial(len(totals), counts / len(totals), len(one)) @ kinds for one in rounds]
    draws = _differences(np.vstack(sums).T)
    draws = draws[~np.isnan(draws)].round(12)
    low, high = np.quantile(draws, [0.025, 0.975])
    rarer = min((draws <= 0).sum(), (draws >= 0).sum())
    p = min(1.0, 2 * (rarer + 1) / (len(draws) + 1))
    return observed, min(float(low), observed), max(float(high), observed), float(p)


def _differences(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.asarray(sums[0] / sums[1] - sums[2] / sums[3])
