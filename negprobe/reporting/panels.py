"""One panel of a figure: curves against distance, bars, or the differences beneath either."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from negprobe.drawing import choose_fonts, literal_style, wrapped
from negprobe.reporting.series import Series

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers are for print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
_HATCHES = ("", "//", "..", "xx", "\\\\", "++")
FLOOR_LABEL = "Noise floor"
_FLOOR_LINE: dict[str, Any] = {"linestyle": ":", "linewidth": 1.5}
_BLANK = {"facecolor": "white", "linewidth": 0, "pad": 0}
FONT_SIZE = 9
_SMALL_FONT_SIZE = 8
POINTS_PER_INCH = 72
MARGIN = 0.9
"""About how many inches of a panel's width go to the labels of its axis."""
# In font sizes.
_DIGIT_WIDTH = 0.64
_LINE_HEIGHT = 1.3
_TOP = 1.07
_BAR_FLOOR = -0.11
_MOST_FOR_COUNTS = 0.6
"""The share of a panel's height that the row counts may take before their font shrinks."""

Panel = Sequence[Series]


class Style(NamedTuple):
    colour: str
    marker: str
    hatch: str

    @classmethod
    def numbered(cls, number: int) -> "Style":
        return cls(*(cycle[number % len(cycle)] for cycle in [_COLOURS, _MARKERS, _HATCHES]))


def width_of(panel: Panel) -> float:
    """In inches. A short curve's panel stays legible in one column of a paper."""
    if panel[0].has_distances:
        first, last = _extent(panel)
        # Up to the width of a page the counts stand side by side, and after that they are turned.
        upright, turned = (1 + step * (last - first + 1) for step in (0.28, 0.14))
        return max(4, min(7, upright), min(11, turned))
    names, runs = {series.name for series in panel}, {series.run for series in panel}
    label_width = 0.8 if max(map(len, names)) > 7 else 0
    return 1 + max(0.6 * len(runs), label_width) * len(names)


def height_of(panel: Panel) -> float:
    """In inches, with room for the row counts but none for the legend."""
    if not panel[0].has_distances:
        return 2.9
    width = (width_of(panel) - MARGIN) * POINTS_PER_INCH
    headings = (wrapped(heading, _SMALL_FONT_SIZE, width) for heading in _count_headings(panel))
    lines = sum(2.5 + heading.count("\n") for heading in headings)
    return 2.9 + lines * _LINE_HEIGHT * _SMALL_FONT_SIZE / POINTS_PER_INCH


def draw_rates(ax: Axes, panel: Panel, metric_label: str) -> dict[str, Artist]:
    """Return the entries of the legend. The curves' row counts are left to `draw_counts`."""
    entries = _draw_curves(ax, panel) if panel[0].has_distances else _draw_bars(ax, panel)
    if any(series.has_floor for series in panel):
        entries[FLOOR_LABEL] = Line2D([], [], color="black", **_FLOOR_LINE)
    # Without a layout engine, a second line would fall off the figure.
    figure = ax.get_figure(root=True)
    separator = "\n" if figure and figure.get_layout_engine() else " "
    ax.set_ylabel(f"{metric_label}{separator}(95% interval)", size=FONT_SIZE, **literal_style())
    ax.set_yticks([0, 0.2, 0.4, 0.6, 0.8, 1])
    ax.set_ylim(_BAR_FLOOR, _TOP)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(ax)
    ax.spines["left"].set_bounds(0, 1)
    return entries


def draw_counts(axes: Sequence[Axes], panels: Sequence[Panel]) -> None:
    """Write the row counts under the curves. The axes must have their final size by now."""
    floor = _draw_row_counts(axes[0], panels[0]) if panels[0][0].has_distances else _BAR_FLOOR
    for ax, panel in zip(axes, panels, strict=True):
        # Curves and bars side by side share their scale.
        ax.set_ylim(bottom=floor)
        ax.yaxis.label.set_y((0.5 - floor) / (_TOP - floor))
        if not panel[0].has_distances:
            ax.spines["bottom"].set_position(("data", _BAR_FLOOR))
        choose_fonts(ax.texts)


def draw_gaps(ax: Axes, gaps: Panel, above: Panel) -> None:
    """Each difference has the colour of the series above that it starts from."""
    ax.axhline(0, color="0.3", linewidth=0.8)
    if gaps[0].has_distances:
        styles = {(curve.run, curve.name): _curve_style(above, curve) for curve in above}
        for gap in gaps:
            _curve(ax, gap, "difference", styles.get((gap.run, gap.family), Style.numbered(0)))
        _distance_axis(ax, above)
        title = ", ".join(dict.fromkeys(gap.label for gap in gaps))
        ax.set_title(title, size=FONT_SIZE, **literal_style())
    else:
        places, _ = _bar_places(ax, gaps)
        for x, gap in zip(places, gaps, strict=True):
            value, style = gap.overall["difference"], Style.numbered(gap.run)
            errors = [[value - gap.overall.low], [gap.overall.high - value]]
            ax.errorbar(x, value, errors, color=style.colour, marker=style.marker, capsize=3)
    ax.set_ylabel("Difference\n(points)", size=FONT_SIZE)
    # Adding 0 turns -0.0 into 0.0.
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{round(100 * y, 6) + 0:g}"))
    _finish(ax)


def _finish(ax: Axes) -> None:
    ax.grid(axis="y", color="0.9")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=FONT_SIZE)
    ax.xaxis.label.set_fontsize(FONT_SIZE)


def _extent(curves: Panel) -> tuple[int, int]:
    distances = [int(distance) for curve in curves for distance in curve.points.distance]
    return min([1, *distances]), max([1, *distances])


def _curve_style(curves: Panel, curve: Series) -> Style:
    """A control shares the colour of the curve that it is for, unless they are the only two."""
    families = list(dict.fromkeys((other.run, other.family) for other in curves))
    if len({family for _, family in families}) > 1:
        return Style.numbered(families.index((curve.run, curve.family)))
    if len(families) == 1 and len(curves) > 1:
        return Style.numbered([other.name for other in curves].index(curve.name))
    return Style.numbered(curve.run)


def _coordinates(series: Series, columns: list[str]) -> np.ndarray:
    """Give the distances, and then each of the columns."""
    points = series.points[["distance", *columns]].to_numpy(dtype=float)
    # Nothing is measured at 0, so the two sides are not joined.
    left = int((points[:, 0] < 0).sum())
    return (np.insert(points, left, np.nan, axis=0) if left else points).T


def _floor_curve(ax: Axes, series: Series, colour: str) -> None:
    x, y, low, high = _coordinates(series, ["floor", "floor_low", "floor_high"])
    if len(x) == 1:
        x, (y, low, high) = np.add(x, [-0.4, 0.4]), np.repeat([y, low, high], 2, axis=1)
    ax.fill_between(x, low, high, color="0.5", alpha=0.15, linewidth=0)
    ax.plot(x, y, color=colour, **_FLOOR_LINE)


def _curve(ax: Axes, series: Series, column: str, style: Style, label: str = "") -> Artist:
    x, y, low, high = _coordinates(series, [column, "low", "high"])
    if len(x) == 1:
        ax.vlines(x, low, high, color=style.colour, alpha=0.4)
    line = "--" if series.is_control else "-"
    ax.fill_between(x, low, high, color=style.colour, alpha=0.18, linewidth=0)
    look: dict[str, Any] = {"color": style.colour, "marker": style.marker, "markersize": 4}
    return ax.plot(x, y, linestyle=line, label=label, **look)[0]


def _distance_axis(ax: Axes, curves: Panel) -> None:
    first, last = _extent(curves)
    ax.set_xlim(first - 0.7, last + 0.7)
    ax.xaxis.set_major_locator(
        MaxNLocator(
            nbins=min(17, 4 * int(width_of(curves)) - 3),
            integer=True,
            min_n_ticks=1,
            steps=[1, 2, 5, 10],
        )
    )
    ax.set_xlabel(f"Distance moved (words{'; negative to the left' if first < 0 else ''})")


def _curve_labels(curves: Panel) -> list[str]:
    has_several_names = len({curve.name for curve in curves}) > 1
    return [
        f"{curve.label}, {curve.name}" if has_several_names else curve.label for curve in curves
    ]


def _draw_curves(ax: Axes, curves: Panel) -> dict[str, Artist]:
    entries = {
        label: _curve(ax, curve, "rate", _curve_style(curves, curve), label)
        for curve, label in zip(curves, _curve_labels(curves), strict=True)
    }
    # A control has the originals of the curve that it is for, and so the same floor.
    names = {(curve.run, curve.name) for curve in curves}
    floored = [
        curve
        for curve in curves
        if curve.has_floor and not (curve.is_control and (curve.run, curve.family) in names)
    ]
    has_one_family = len({(curve.run, curve.family) for curve in curves}) == 1
    for curve in floored:
        _floor_curve(ax, curve, "black" if has_one_family else _curve_style(curves, curve).colour)
    if not any(len(curve.points) for curve in curves):
        ax.text(0.5, 0.5, "no rows", transform=ax.transAxes, ha="center")
    _distance_axis(ax, curves)
    return entries


def _draw_row_counts(ax: Axes, curves: Panel) -> float:
    """Write each curve's counts under a heading that names it, and return where they end.

    Counts that don't fit side by side are turned, and then thinned out if need be.
    """
    scale = POINTS_PER_INCH / ax.figure.dpi
    width, height = scale * ax.bbox.width, scale * ax.bbox.height
    first, last = _extent(curves)
    spacing = width / (last - first + 1.4)
    count_width = _DIGIT_WIDTH * max(len(str(max(curve.points.n, default=0))) for curve in curves)
    # Heights are in font sizes. The first font size at which everything fits is used.
    for size in np.arange(_SMALL_FONT_SIZE, 2, -0.5):
        is_turned = (count_width + 0.4) * (size - 1) > spacing
        count_height = 0.4 + (count_width + 0.2 if is_turned else _LINE_HEIGHT)
        headings = [wrapped(heading, size, width) for heading in _count_headings(curves)]
        heading_heights = [_LINE_HEIGHT * (heading.count("\n") + 1) for heading in headings]
        total = 0.8 + sum(heading_heights) + count_height * len(curves)
        if total * size <= _MOST_FOR_COUNTS * height:
            break
    unit = _TOP * size / max(height - total * size, 1)
    stride = math.ceil((size - 1) / spacing) if is_turned else 1
    y = -0.8 * unit
    for curve, heading, heading_height in zip(curves, headings, heading_heights, strict=True):
        colour = _curve_style(curves, curve).colour
        look: dict[str, Any] = {"color": colour, "va": "top", "in_layout": False}
        margins = ax.get_yaxis_transform()
        ax.text(
            0, y, heading, size=size, linespacing=1.15, transform=margins, **look, **literal_style()
        )
        y -= heading_height * unit
        for distance, n in list(zip(curve.points.distance, curve.points.n, strict=True))[::stride]:
            rotation = 90 if is_turned else 0
            ax.text(distance, y, str(n), size=size - 1, ha="center", rotation=rotation, **look)
        y -= count_height * unit
    return float(y)


def _count_headings(curves: Panel) -> list[str]:
    return [
        f"Rows of {label}" + (f" (+{curve.rows_beyond:,} beyond)" if curve.rows_beyond else "")
        for curve, label in zip(curves, _curve_labels(curves), strict=True)
    ]


def _bar_places(ax: Axes, bars: Panel) -> tuple[list[float], float]:
    """Set out a group for each name, and return where each series stands and how wide it is."""
    names = list(dict.fromkeys(bar.name for bar in bars))
    runs = sorted({bar.run for bar in bars})
    width = 0.8 / len(runs)
    ticks = [name.replace(", ", "\n", 1).replace(" − ", "\n− ") for name in names]
    ax.set_xticks(range(len(names)), ticks, **literal_style())
    ax.set_xlim(-0.6, len(names) - 0.4)
    offsets = {run: width * (place - (len(runs) - 1) / 2) for place, run in enumerate(runs)}
    return [names.index(bar.name) + offsets[bar.run] for bar in bars], width


def _draw_bars(ax: Axes, bars: Panel) -> dict[str, Artist]:
    """Draw a group of bars for each perturbation, each bar over its count."""
    places, width = _bar_places(ax, bars)
    entries: dict[str, Artist] = {}
    for x, bar in zip(places, bars, strict=True):
        rate, style = bar.overall, Style.numbered(bar.run)
        height, top = (rate["rate"], rate.high) if rate.n else (0, 0)
        look: dict[str, Any] = {"color": style.colour, "hatch": style.hatch, "edgecolor": "white"}
        label = None if bar.label in entries else bar.label
        drawn = ax.bar(
            x, height, 0.9 * width, alpha=0.5 if bar.is_control else 1, label=label, **look
        )
        entries.setdefault(bar.label, drawn[0])
        if rate.n:
            errors = [[height - rate.low], [rate.high - height]]
            ax.errorbar(x, height, errors, color="black", capsize=3, linewidth=1)
        if bar.has_floor:
            sides = [x - width / 2, x + width / 2]
            ax.fill_between(
                sides, rate.floor_low, rate.floor_high, color="0.75", alpha=0.6, linewidth=0
            )
            ax.plot(sides, [rate.floor] * 2, color="black", **_FLOOR_LINE)
            top = max(top, rate.floor_high)
        text = f"{height:.1%}" if rate.n else "no rows"
        ax.text(x, top + 0.015, text, ha="center", size=_SMALL_FONT_SIZE, bbox=_BLANK)
        small: dict[str, Any] = {"ha": "center", "va": "center", "size": _SMALL_FONT_SIZE - 1}
        ax.text(x, _BAR_FLOOR / 2, f"n={rate.n:,.0f}", color=style.colour, **small)
    return entries
