"""A 95% interval for a rate whose trials come in correlated groups."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

_Z = float(special.ndtri(0.975))


def clustered_interval(hits: ArrayLike, trials: ArrayLike) -> tuple[float, float]:
    """Wilson's interval on the effective number of trials, given the totals of each sentence.

    With one trial a sentence this is Wilson's interval itself. Unlike a bootstrap it needs no
    seed, and keeps a width at rates of 0 and 1.
    """
    y, m = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    rate, n = float(y.sum() / m.sum()), _effective_trials(y, m)
    centre = (rate + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return (centre - half if rate > 0 else 0.0), (centre + half if rate < 1 else 1.0)


def _effective_trials(hits: np.ndarray, trials: np.ndarray) -> float:
    sentences, n = len(trials), trials.sum()
    rate = hits.sum() / n
    # What the trials are worth if those of a sentence always agree. It is also the cautious
    # answer when the data can't show how far they agree.
    fewest = n**2 / (trials**2).sum()
    variance = ((hits - rate * trials) ** 2).sum() / n**2
    # With very unequal weights, the trials add up to fewer than the sentences.
    if sentences == 1 or n < sentences or math.isclose(variance, 0, abs_tol=1e-24):
        return float(fewest)
    variance *= sentences / (sentences - 1)
    design_effect = max(1.0, variance / (rate * (1 - rate) / (n - 1)))
    # A variance estimated from few sentences is itself uncertain.
    shrink = (special.stdtrit(n - 1, 0.975) / special.stdtrit(sentences - 1, 0.975)) ** 2
    return float(max(fewest, shrink * n / design_effect))
