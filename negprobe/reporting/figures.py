"""Curves of a rate against distance, and bars for the experiments that have no distance."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import MaxNLocator, PercentFormatter

from negprobe.analysis.metrics import METRICS
from negprobe.files import whole_file
from negprobe.reporting.lettering import drawable, literal_style
from negprobe.reporting.series import Series, select_series
from negprobe.results import Run

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers are for print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
_HATCHES = ("", "//", "..", "xx", "\\\\", "++")
_BLANK = {"facecolor": "white", "linewidth": 0, "pad": 0}
_COUNT_POINTS = 7  # the font size of the row counts


def plot(
    runs: Run | Sequence[Run],
    metric: str = "affected",
    *,
    ax: Axes | None = None,
    perturbation: str | None = None,
    max_distance: int | None = None,
) -> Axes:
    """Draw a metric of one or more runs: curves if there are distances, and otherwise bars."""
    series = select_series(
        [runs] if isinstance(runs, Run) else runs, metric, perturbation, max_distance
    )
    shown = _panels(series)[0]
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(
            figsize=(max(5, _width(shown)), _height(shown)), layout="constrained"
        )
    _draw(ax, shown, metric)
    _letter(ax.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9))
    return ax


def make_figure(
    runs: Sequence[Run],
    metric: str,
    perturbation: str | None = None,
    max_distance: int | None = None,
) -> Figure:
    """All of the runs' perturbations: the curves, and beside them the bars."""
    panels = _panels(select_series(runs, metric, perturbation, max_distance))
    widths = [_width(panel) for panel in panels]
    figure = Figure(figsize=(max(5, sum(widths)), _height(panels[0])), layout="constrained")
    entries: dict[str, Artist] = {}
    for ax, panel in zip(
        figure.subplots(1, len(panels), width_ratios=widths, squeeze=False)[0], panels, strict=True
    ):
        _draw(ax, panel, metric)
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    _letter(
        figure.legend(
            entries.values(), list(entries), loc="outside upper center", frameon=False, fontsize=9
        )
    )
    floor = min(ax.get_ylim()[0] for ax in figure.axes)
    for ax in figure.axes:
        ax.set_ylim(bottom=floor)
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    # Type 42 embeds real fonts, which publishers require.
    with whole_file(path) as scratch, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(scratch, dpi=200, bbox_inches="tight")


def _panels(series: Sequence[Series]) -> list[list[Series]]:
    curves = [one for one in series if one.has_distances]
    bars = [one for one in series if not one.has_distances]
    return [panel for panel in (curves, bars) if panel]


def _farthest(curves: Sequence[Series]) -> int:
    return max((int(one.points.distance.max()) for one in curves if len(one.points)), default=1)


def _width(panel: Sequence[Series]) -> float:
    if panel[0].has_distances:
        return min(11, max(5.5, 1 + 0.14 * _farthest(panel)))
    return 1.2 + 0.65 * len({one.run for one in panel}) * len({one.perturbation for one in panel})


def _height(panel: Sequence[Series]) -> float:
    return 3.4 + 0.45 * len(panel if panel[0].has_distances else {one.run for one in panel})


def _letter(legend: Legend) -> None:
    for text in legend.get_texts():
        text.set(**literal_style())


def _draw(ax: Axes, panel: Sequence[Series], metric: str) -> None:
    floor = (_draw_curves if panel[0].has_distances else _draw_bars)(ax, panel)
    ax.set_ylabel(f"{METRICS[metric].label} (95% interval)")
    ax.set_yticks([0, 0.2, 0.4, 0.6, 0.8, 1])
    ax.set_ylim(floor, 1.07)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color="0.9")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines["left"].set_bounds(0, 1)


def _draw_curves(ax: Axes, curves: Sequence[Series]) -> float:
    """Draw the curves over one line of row counts each, and return where those lines end."""
    farthest = _farthest(curves)
    # In points: the room for each distance, and the length of the longest count.
    room = ax.bbox.width / ax.figure.dpi * 72 / (farthest + 1)
    length = 0.66 * _COUNT_POINTS * max(len(str(max(one.points.n, default=0))) for one in curves)
    upright = length + 2 <= room
    stride = 1 if upright else math.ceil(_COUNT_POINTS / room)
    line = 0.06 if upright else (length + 5) / 170
    several = len({one.perturbation for one in curves}) > 1
    for index, one in enumerate(curves):
        style = index if several else one.run
        colour = _COLOURS[style % len(_COLOURS)]
        x = one.points.distance.to_numpy(dtype=int)
        label = f"{one.label}, {drawable(one.perturbation)}" if several else one.label
        marker = _MARKERS[style % len(_MARKERS)]
        ax.plot(x, one.points.rate, color=colour, marker=marker, markersize=4, label=label)
        ax.fill_between(x, one.points.low, one.points.high, color=colour, alpha=0.18, linewidth=0)
        if len(x) == 1:
            ax.vlines(x, one.points.low, one.points.high, color=colour, alpha=0.4)
        y = -0.02 - line * (index + 0.5)
        small: dict[str, Any] = {"color": colour, "fontsize": _COUNT_POINTS, "va": "center"}
        ax.text(-0.01, y, "rows", transform=ax.get_yaxis_transform(), ha="right", **small)
        for distance, n in list(zip(x, one.points.n, strict=True))[::stride]:
            ax.text(distance, y, str(n), ha="center", rotation=0 if upright else 90, **small)
    ax.set_xlim(0.3, farthest + 0.7)
    ax.xaxis.set_major_locator(
        MaxNLocator(nbins=17, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    ax.set_xlabel("Distance moved (words)")
    return -0.04 - line * len(curves)


def _draw_bars(ax: Axes, bars: Sequence[Series]) -> float:
    """Draw a group of bars for each perturbation, and return where their row counts end."""
    names = list(dict.fromkeys(one.perturbation for one in bars))
    runs = sorted({one.run for one in bars})
    width = 0.8 / len(runs)
    labelled = set()
    for one in bars:
        x = names.index(one.perturbation) + width * (runs.index(one.run) - (len(runs) - 1) / 2)
        rate, colour = one.overall, _COLOURS[one.run % len(_COLOURS)]
        label = None if one.run in labelled else one.label
        labelled.add(one.run)
        hatch = _HATCHES[one.run % len(_HATCHES)]
        height = rate["rate"] if rate.n else 0
        ax.bar(x, height, 0.9 * width, color=colour, hatch=hatch, edgecolor="white", label=label)
        if rate.n:
            errors = [[height - rate.low], [rate.high - height]]
            ax.errorbar(x, height, errors, color="black", capsize=3, linewidth=1)
        text = f"{height:.1%}" if rate.n else "no rows"
        ax.text(x, (rate.high if rate.n else 0) + 0.015, text, ha="center", fontsize=8, bbox=_BLANK)
        ax.text(
            x,
            -0.05,
            f"{rate.n} rows",
            ha="center",
            va="center",
            color=colour,
            fontsize=_COUNT_POINTS,
        )
    ax.set_xticks(range(len(names)), [drawable(name) for name in names], **literal_style())
    ax.set_xlim(-0.6, len(names) - 0.4)
    ax.set_xlabel("Perturbation")
    return -0.1
