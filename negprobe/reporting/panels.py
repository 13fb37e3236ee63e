"""One panel of a figure: curves against distance, bars, or differences."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from negprobe.drawing import literal_style
from negprobe.reporting.series import Series

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers are for print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
_HATCHES = ("", "//", "..", "xx", "\\\\", "++")
_BLANK = {"facecolor": "white", "linewidth": 0, "pad": 0}
_COUNT_POINTS = 7  # the font size of the row counts

Panel = Sequence[Series]


def width_of(panel: Panel) -> float:
    if panel[0].has_distances:
        first, last = _extent(panel)
        return min(11, max(5.5, 1 + 0.14 * (last - first + 1)))
    names, runs = {one.name for one in panel}, {one.run for one in panel}
    return 1.2 + max(0.65 * len(runs), 0.85 * (max(map(len, names)) > 7)) * len(names)


def height_of(panel: Panel) -> float:
    return 3.4 + 0.45 * len(panel if panel[0].has_distances else {one.run for one in panel})


def draw_rates(ax: Axes, panel: Panel, metric_label: str) -> None:
    floor = (_draw_curves if panel[0].has_distances else _draw_bars)(ax, panel)
    ax.set_ylabel(f"{metric_label} (95% interval)", **literal_style())
    ax.set_yticks([0, 0.2, 0.4, 0.6, 0.8, 1])
    ax.set_ylim(floor, 1.07)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(ax)
    ax.spines["left"].set_bounds(0, 1)


def draw_gaps(ax: Axes, gaps: Panel, above: Panel) -> None:
    """Each difference has the colour of the series above that it starts from."""
    ax.axhline(0, color="0.3", linewidth=0.8)
    if gaps[0].has_distances:
        for one in gaps:
            own = (i for i, it in enumerate(above) if (it.run, it.name) == (one.run, one.family))
            _curve(ax, one, "difference", _style(above, next(own, 0)), None)
        _distance_axis(ax, above)
        titles = dict.fromkeys(one.label for one in gaps)
        ax.set_title(", ".join(titles), size=9, **literal_style())
    else:
        for x, one in zip(_places(ax, gaps)[0], gaps, strict=True):
            gap, colour = one.overall, _COLOURS[one.run % len(_COLOURS)]
            errors = [[gap["difference"] - gap.low], [gap.high - gap["difference"]]]
            marker = _MARKERS[one.run % len(_MARKERS)]
            ax.errorbar(x, gap["difference"], errors, color=colour, marker=marker, capsize=3)
    ax.set_ylabel("Difference (points)")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{round(100 * y, 6) + 0:g}"))
    _finish(ax)


def _finish(ax: Axes) -> None:
    ax.grid(axis="y", color="0.9")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)


def _extent(curves: Panel) -> tuple[int, int]:
    distances = [int(distance) for one in curves for distance in one.points.distance]
    return min([1, *distances]), max([1, *distances])


def _style(curves: Panel, index: int) -> int:
    """Among several curves, a control has the colour of the curve that it is a control for."""
    keys = [(one.run, one.family) for one in curves]
    if len({name for _, name in keys}) > 1:
        return list(dict.fromkeys(keys)).index(keys[index])
    return index if len(curves) > len(set(keys)) == 1 else curves[index].run


def _curve(ax: Axes, one: Series, column: str, style: int, label: str | None) -> str:
    colour = _COLOURS[style % len(_COLOURS)]
    x, y, low, high = one.points[["distance", column, "low", "high"]].to_numpy(dtype=float).T
    if len(x) == 1:
        ax.vlines(x, low, high, color=colour, alpha=0.4)
    if left := int((x < 0).sum()):
        # Nothing is measured at 0, so the two sides are not joined.
        x, y, low, high = (np.insert(values, left, np.nan) for values in [x, y, low, high])
    look: dict[str, Any] = {"marker": _MARKERS[style % len(_MARKERS)], "markersize": 4}
    ax.plot(x, y, color=colour, linestyle="--" if one.is_control else "-", label=label, **look)
    ax.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    return colour


def _distance_axis(ax: Axes, curves: Panel) -> None:
    first, last = _extent(curves)
    ax.set_xlim(first - 0.7, last + 0.7)
    ax.xaxis.set_major_locator(
        MaxNLocator(nbins=17, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    ax.set_xlabel(f"Distance moved (words{'; negative to the left' if first < 0 else ''})")


def _draw_curves(ax: Axes, curves: Panel) -> float:
    """Draw the curves over one line of row counts each, and return where those lines end."""
    first, last = _extent(curves)
    # In points: the room for each distance, and the length of the longest count.
    room = ax.bbox.width / ax.figure.dpi * 72 / (last - first + 2)
    length = 0.66 * _COUNT_POINTS * max(len(str(max(one.points.n, default=0))) for one in curves)
    upright = length + 2 <= room
    stride = 1 if upright else math.ceil(_COUNT_POINTS / room)
    line = 0.06 if upright else (length + 5) / 170
    several = len({one.name for one in curves}) > 1
    for index, one in enumerate(curves):
        label = f"{one.label}, {one.name}" if several else one.label
        colour = _curve(ax, one, "rate", _style(curves, index), label)
        y = -0.02 - line * (index + 0.5)
        small: dict[str, Any] = {"color": colour, "fontsize": _COUNT_POINTS, "va": "center"}
        ax.text(-0.01, y, "rows", transform=ax.get_yaxis_transform(), ha="right", **small)
        if one.rows_beyond:
            beyond = f"+{one.rows_beyond:,} {'row' if one.rows_beyond == 1 else 'rows'} beyond"
            ax.text(1, y, beyond, transform=ax.get_yaxis_transform(), ha="left", **small)
        small |= {"ha": "center", "rotation": 0 if upright else 90, "in_layout": False}
        for distance, n in list(zip(one.points.distance, one.points.n, strict=True))[::stride]:
            ax.text(distance, y, str(n), **small)
    if not any(len(one.points) for one in curves):
        ax.text(0.5, 0.5, "no rows", transform=ax.transAxes, ha="center")
    _distance_axis(ax, curves)
    return -0.04 - line * len(curves)


def _places(ax: Axes, bars: Panel) -> tuple[list[float], float]:
    """Set out a group for each name, and return where each series stands and how wide it is."""
    names = list(dict.fromkeys(one.name for one in bars))
    runs = sorted({one.run for one in bars})
    width = 0.8 / len(runs)
    ticks = [name.replace(", ", "\n", 1).replace(" − ", "\n− ") for name in names]
    ax.set_xticks(range(len(names)), ticks, size=8.5, **literal_style())
    ax.set_xlim(-0.6, len(names) - 0.4)
    offsets = {run: width * (place - (len(runs) - 1) / 2) for place, run in enumerate(runs)}
    return [names.index(one.name) + offsets[one.run] for one in bars], width


def _draw_bars(ax: Axes, bars: Panel) -> float:
    """Draw a group of bars for each perturbation, and return where their row counts end."""
    places, width = _places(ax, bars)
    labelled = set()
    for x, one in zip(places, bars, strict=True):
        rate, colour = one.overall, _COLOURS[one.run % len(_COLOURS)]
        label = None if one.run in labelled else one.label
        labelled.add(one.run)
        look: dict[str, Any] = {"hatch": _HATCHES[one.run % len(_HATCHES)], "edgecolor": "white"}
        height = rate["rate"] if rate.n else 0
        alpha = 0.5 if one.is_control else 1
        ax.bar(x, height, 0.9 * width, color=colour, alpha=alpha, label=label, **look)
        if rate.n:
            errors = [[height - rate.low], [rate.high - height]]
            ax.errorbar(x, height, errors, color="black", capsize=3, linewidth=1)
        text = f"{height:.1%}" if rate.n else "no rows"
        ax.text(x, (rate.high if rate.n else 0) + 0.015, text, ha="center", fontsize=8, bbox=_BLANK)
        small: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": _COUNT_POINTS}
        ax.text(x, -0.05, f"{rate.n} rows", color=colour, **small)
    ax.set_xlabel("Perturbation")
    return -0.1
