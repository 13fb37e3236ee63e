"""The figure of one or more checks: each phenomenon's score, with its interval."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from negprobe.checks.record import CheckRecord
from negprobe.drawing import drawable, literal_style
from negprobe.reporting.panels import Style
from negprobe.runs.labels import run_labels

_ALL = "all items"
_MOST_PHENOMENA = 40


def draw_phenomena(ax: Axes, checks: Sequence[CheckRecord]) -> None:
    """The whole score is on top, and under it the phenomena from the weakest on."""
    names = _names(checks)
    shifts = np.linspace(-0.4, 0.4, len(checks) + 2)[1:-1]
    for number, (check, label) in enumerate(zip(checks, run_labels(checks), strict=True)):
        scores = dict(enumerate([check.score, *map(check.phenomena.get, names)]))
        places = [place for place, score in scores.items() if score]
        rate, low, high, _ = np.array([scores[place] for place in places]).T
        ax.errorbar(
            rate,
            np.array(places) + shifts[number],
            xerr=np.clip([rate - low, high - rate], 0, None),
            fmt=Style.numbered(number).marker,
            color=Style.numbered(number).colour,
            markersize=4,
            linewidth=1,
            clip_on=False,
            label=drawable(label),
        )
    ticks = [drawable(name[:40]) for name in [_ALL, *names]]
    ax.set_yticks(range(len(ticks)), ticks, **literal_style())
    ax.set(xlim=(0, 1), ylim=(len(ticks) - 0.5, -0.5))
    ax.set_xlabel("Items that pass, with 95% intervals (higher is better)")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.axhline(0.5, color="0.6", linewidth=0.6)
    for place in range(1, len(ticks), 2):
        ax.axhspan(place - 0.5, place + 0.5, color="0.96", linewidth=0, zorder=0)
    ax.grid(axis="x", color="0.88")
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right", "left"]].set_visible(False)


def _names(checks: Sequence[CheckRecord]) -> list[str]:
    rates: dict[str, list[float]] = {}
    for check in checks:
        for name, score in check.phenomena.items():
            rates.setdefault(name, []).append(score.rate)
    return sorted(rates, key=lambda name: float(np.mean(rates[name])))[:_MOST_PHENOMENA]


def figure_size(checks: Sequence[CheckRecord]) -> tuple[float, float]:
    row_height = max(0.22, 0.1 * len(checks))
    return 5.5, 0.8 + 0.2 * len(checks) + row_height * (1 + len(_names(checks)))
