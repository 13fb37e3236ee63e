"""One panel of a figure: curves against distance, bars, or the differences beneath either."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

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
_COUNT_FONT_SIZE = 7
_DIGIT_WIDTH = 0.66 * _COUNT_FONT_SIZE
_POINTS_PER_INCH = 72
_RATE_AXIS_POINTS = 170
"""About how tall the axis from 0% to 100% is."""

Panel = Sequence[Series]


class _Style(NamedTuple):
    colour: str
    marker: str
    hatch: str

    @classmethod
    def numbered(cls, number: int) -> "_Style":
        return cls(*(cycle[number % len(cycle)] for cycle in [_COLOURS, _MARKERS, _HATCHES]))


def width_of(panel: Panel) -> float:
    """In inches."""
    if panel[0].has_distances:
        first, last = _extent(panel)
        return min(11, max(5.5, 1 + 0.14 * (last - first + 1)))
    names, runs = {series.name for series in panel}, {series.run for series in panel}
    label_width = 0.85 if max(map(len, names)) > 7 else 0
    return 1.2 + max(0.65 * len(runs), label_width) * len(names)


def height_of(panel: Panel) -> float:
    """In inches, with room for each entry of the legend."""
    entries = len(panel) if panel[0].has_distances else len({series.run for series in panel})
    return 3.4 + 0.45 * entries


def draw_rates(ax: Axes, panel: Panel, metric_label: str) -> None:
    bottom = _draw_curves(ax, panel) if panel[0].has_distances else _draw_bars(ax, panel)
    ax.set_ylabel(f"{metric_label} (95% interval)", **literal_style())
    ax.set_yticks([0, 0.2, 0.4, 0.6, 0.8, 1])
    ax.set_ylim(bottom, 1.07)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(ax)
    ax.spines["left"].set_bounds(0, 1)


def draw_gaps(ax: Axes, gaps: Panel, above: Panel) -> None:
    """Each difference has the colour of the series above that it starts from."""
    ax.axhline(0, color="0.3", linewidth=0.8)
    if gaps[0].has_distances:
        styles = {(curve.run, curve.name): _curve_style(above, curve) for curve in above}
        for gap in gaps:
            _curve(ax, gap, "difference", styles.get((gap.run, gap.family), _Style.numbered(0)))
        _distance_axis(ax, above)
        ax.set_title(", ".join(dict.fromkeys(gap.label for gap in gaps)), size=9, **literal_style())
    else:
        places, _ = _bar_places(ax, gaps)
        for x, gap in zip(places, gaps, strict=True):
            value, style = gap.overall["difference"], _Style.numbered(gap.run)
            errors = [[value - gap.overall.low], [gap.overall.high - value]]
            ax.errorbar(x, value, errors, color=style.colour, marker=style.marker, capsize=3)
    ax.set_ylabel("Difference (points)")
    # Adding 0 turns -0.0 into 0.0.
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{round(100 * y, 6) + 0:g}"))
    _finish(ax)


def _finish(ax: Axes) -> None:
    ax.grid(axis="y", color="0.9")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)


def _extent(curves: Panel) -> tuple[int, int]:
    distances = [int(distance) for curve in curves for distance in curve.points.distance]
    return min([1, *distances]), max([1, *distances])


def _curve_style(curves: Panel, curve: Series) -> _Style:
    """A control shares the colour of the curve that it is for, unless they are the only two."""
    families = list(dict.fromkeys((other.run, other.family) for other in curves))
    if len({family for _, family in families}) > 1:
        return _Style.numbered(families.index((curve.run, curve.family)))
    if len(families) == 1 and len(curves) > 1:
        return _Style.numbered([other.name for other in curves].index(curve.name))
    return _Style.numbered(curve.run)


def _curve(ax: Axes, series: Series, column: str, style: _Style, label: str | None = None) -> None:
    x, y, low, high = series.points[["distance", column, "low", "high"]].to_numpy(dtype=float).T
    if len(x) == 1:
        ax.vlines(x, low, high, color=style.colour, alpha=0.4)
    if left := int((x < 0).sum()):
        # Nothing is measured at 0, so the two sides are not joined.
        x, y, low, high = (np.insert(values, left, np.nan) for values in [x, y, low, high])
    line = "--" if series.is_control else "-"
    ax.plot(x, y, color=style.colour, linestyle=line, label=label, marker=style.marker, ms=4)
    ax.fill_between(x, low, high, color=style.colour, alpha=0.18, linewidth=0)


def _distance_axis(ax: Axes, curves: Panel) -> None:
    first, last = _extent(curves)
    ax.set_xlim(first - 0.7, last + 0.7)
    ax.xaxis.set_major_locator(
        MaxNLocator(nbins=17, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    ax.set_xlabel(f"Distance moved (words{'; negative to the left' if first < 0 else ''})")


def _draw_curves(ax: Axes, curves: Panel) -> float:
    """Draw the curves over one line of row counts each, and return where those lines end."""
    has_several_names = len({curve.name for curve in curves}) > 1
    for curve in curves:
        label = f"{curve.label}, {curve.name}" if has_several_names else curve.label
        _curve(ax, curve, "rate", _curve_style(curves, curve), label)
    bottom = _draw_row_counts(ax, curves)
    if not any(len(curve.points) for curve in curves):
        ax.text(0.5, 0.5, "no rows", transform=ax.transAxes, ha="center")
    _distance_axis(ax, curves)
    return bottom


def _draw_row_counts(ax: Axes, curves: Panel) -> float:
    """Counts that don't fit side by side are turned, and then thinned out if need be."""
    first, last = _extent(curves)
    points_per_distance = ax.bbox.width / ax.figure.dpi * _POINTS_PER_INCH / (last - first + 2)
    count_width = _DIGIT_WIDTH * max(len(str(max(curve.points.n, default=0))) for curve in curves)
    if count_width + 2 <= points_per_distance:
        rotation, stride, line_height = 0, 1, 0.06
    else:
        rotation, stride = 90, math.ceil(_COUNT_FONT_SIZE / points_per_distance)
        line_height = (count_width + 5) / _RATE_AXIS_POINTS
    margins = ax.get_yaxis_transform()
    for line, curve in enumerate(curves):
        y, colour = -0.02 - line_height * (line + 0.5), _curve_style(curves, curve).colour
        small: dict[str, Any] = {"color": colour, "fontsize": _COUNT_FONT_SIZE, "va": "center"}
        ax.text(-0.01, y, "rows", transform=margins, ha="right", **small)
        if curve.rows_beyond:
            beyond = f"+{curve.rows_beyond:,} {'row' if curve.rows_beyond == 1 else 'rows'} beyond"
            ax.text(1, y, beyond, transform=margins, ha="left", **small)
        for distance, n in list(zip(curve.points.distance, curve.points.n, strict=True))[::stride]:
            ax.text(distance, y, str(n), ha="center", rotation=rotation, in_layout=False, **small)
    return -0.04 - line_height * len(curves)


def _bar_places(ax: Axes, bars: Panel) -> tuple[list[float], float]:
    """Set out a group for each name, and return where each series stands and how wide it is."""
    names = list(dict.fromkeys(bar.name for bar in bars))
    runs = sorted({bar.run for bar in bars})
    width = 0.8 / len(runs)
    ticks = [name.replace(", ", "\n", 1).replace(" − ", "\n− ") for name in names]
    ax.set_xticks(range(len(names)), ticks, size=8.5, **literal_style())
    ax.set_xlim(-0.6, len(names) - 0.4)
    offsets = {run: width * (place - (len(runs) - 1) / 2) for place, run in enumerate(runs)}
    return [names.index(bar.name) + offsets[bar.run] for bar in bars], width


def _draw_bars(ax: Axes, bars: Panel) -> float:
    """Draw a group of bars for each perturbation, and return where their row counts end."""
    places, width = _bar_places(ax, bars)
    labelled_runs = set()
    for x, bar in zip(places, bars, strict=True):
        rate, style = bar.overall, _Style.numbered(bar.run)
        height, top = (rate["rate"], rate.high) if rate.n else (0, 0)
        label = None if bar.run in labelled_runs else bar.label
        labelled_runs.add(bar.run)
        look: dict[str, Any] = {"color": style.colour, "hatch": style.hatch, "edgecolor": "white"}
        ax.bar(x, height, 0.9 * width, alpha=0.5 if bar.is_control else 1, label=label, **look)
        if rate.n:
            errors = [[height - rate.low], [rate.high - height]]
            ax.errorbar(x, height, errors, color="black", capsize=3, linewidth=1)
        text = f"{height:.1%}" if rate.n else "no rows"
        ax.text(x, top + 0.015, text, ha="center", fontsize=8, bbox=_BLANK)
        small: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": _COUNT_FONT_SIZE}
        ax.text(x, -0.05, f"{rate.n} rows", color=style.colour, **small)
    ax.set_xlabel("Perturbation")
    return -0.1
