"""Figures: curves against distance, bars beside them, and differences beneath."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from negprobe.checks.record import CheckRecord
from negprobe.drawing import DPI, choose_fonts, lay_out, literal_style, wrapped
from negprobe.errors import NegprobeError
from negprobe.reporting.check_figure import draw_phenomena, figure_size
from negprobe.reporting.panels import (
    FLOOR_LABEL,
    FONT_SIZE,
    MARGIN,
    POINTS_PER_INCH,
    Panel,
    draw_counts,
    draw_gaps,
    draw_rates,
    height_of,
    width_of,
)
from negprobe.reporting.series import View, check_bars, metric_label, select_gaps, select_series
from negprobe.runs.record import RunRecord

_LEAST_WIDTH = 4
"""In inches, like the other sizes here."""
_GAP_HEIGHT = 1.6
_ITEMS = "Share of items"
_LEGEND_MARGINS = 0.7
_LEGEND: dict[str, Any] = {"frameon": False, "fontsize": FONT_SIZE, "labelspacing": 0.3}


def plot_on_axes(runs: Sequence[RunRecord], view: View, ax: Axes | None) -> Axes:
    """Draw the curves or, if there are no distances, the bars, with no differences beneath."""
    shown = _panels(select_series(runs, view))[0]
    return _on_axes(shown, metric_label(runs, view.metric), ax)


def make_figure(
    runs: Sequence[RunRecord], view: View, differences: Sequence[pd.DataFrame] | None = None
) -> Figure:
    """All of the runs' perturbations. `differences` are by default those against the controls."""
    panels = _panels(select_series(runs, view))
    tables = [run.differences for run in runs] if differences is None else differences
    gaps = [] if view.by else select_gaps(runs, tables, view)
    return _figure(panels, gaps, metric_label(runs, view.metric))


def plot_checks_on_axes(checks: Sequence[CheckRecord], view: View, ax: Axes | None) -> Axes:
    if _check_metric(view) != "phenomena":
        return _on_axes(check_bars(checks, view.metric), _ITEMS, ax)
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=figure_size(checks), layout="constrained")
    draw_phenomena(ax, checks)
    _add_legend(ax, {str(bars.get_label()): bars for bars in ax.containers[-len(checks) :]})
    return ax


def make_checks_figure(checks: Sequence[CheckRecord], view: View) -> Figure:
    if _check_metric(view) != "phenomena":
        return _figure([check_bars(checks, view.metric)], [], _ITEMS)
    figure = Figure(figsize=figure_size(checks), dpi=DPI, layout="constrained")
    plot_checks_on_axes(checks, view, figure.add_subplot())
    return figure


def _check_metric(view: View) -> str:
    if view != View(view.metric):
        raise NegprobeError(
            "--perturbation, --max-distance, --by and --signed are for runs; drop them for a check"
        )
    return view.metric


def _on_axes(panel: Panel, rate_label: str, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        entries = len(panel) if panel[0].has_distances else len({bar.run for bar in panel})
        size = max(5, width_of(panel)), height_of(panel) + 0.25 * entries
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    _add_legend(ax, draw_rates(ax, panel, rate_label))
    figure = ax.get_figure(root=True)
    if figure and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    draw_counts([ax], [panel])
    return ax


def _figure(panels: Sequence[Panel], gaps: Panel, rate_label: str) -> Figure:
    widths = [width_of(panel) for panel in panels]
    heights = [height_of(panels[0]), *([_GAP_HEIGHT] if gaps else [])]
    size = max(_LEAST_WIDTH, sum(widths)), sum(heights)
    figure = Figure(figsize=size, dpi=DPI, layout="constrained")
    grid = figure.add_gridspec(
        len(heights),
        len(panels),
        # The ratios are those of the axes, without the labels around them.
        width_ratios=[width - MARGIN for width in widths],
        height_ratios=[height - 0.6 for height in heights],
    )
    axes = [figure.add_subplot(grid[0, column]) for column in range(len(panels))]
    entries: dict[str, Artist] = {}
    for column, (ax, panel) in enumerate(zip(axes, panels, strict=True)):
        for label, handle in draw_rates(ax, panel, rate_label).items():
            entries.setdefault(label, handle)
        if beneath := [gap for gap in gaps if gap.has_distances == panel[0].has_distances]:
            draw_gaps(figure.add_subplot(grid[1, column]), beneath, panel)
    if FLOOR_LABEL in entries:  # It goes last, since it belongs to all the panels.
        entries[FLOOR_LABEL] = entries.pop(FLOOR_LABEL)
    _add_figure_legend(figure, entries)
    lay_out(figure)
    draw_counts(axes, panels)
    return figure


def _add_legend(ax: Axes, entries: Mapping[str, Any]) -> None:
    """Put a legend above the axes, which also lists what the caller has drawn on them."""
    handles, labels = ax.get_legend_handles_labels()
    # Matplotlib's own list leaves out a label that starts with an underscore.
    earlier = zip(labels, handles, strict=True)
    entries = {label: handle for label, handle in earlier if label not in entries} | dict(entries)
    legend = ax.legend(
        list(entries.values()), list(entries), loc="lower left", bbox_to_anchor=(0, 1), **_LEGEND
    )
    # The layout may still narrow the axes, to make room for their labels.
    widths = ax.bbox.width / ax.figure.dpi, ax.figure.bbox.width / ax.figure.dpi - MARGIN
    _letter(legend, min(widths))
    choose_fonts(ax.findobj(Text))


def _add_figure_legend(figure: Figure, entries: Mapping[str, Artist]) -> None:
    """Put a legend above the panels, and make the figure taller by as much."""
    columns = max(1, int(figure.get_figwidth() // _LEAST_WIDTH)) if len(entries) > 3 else 1
    legend = figure.legend(
        list(entries.values()), list(entries), loc="outside upper center", ncols=columns, **_LEGEND
    )
    _letter(legend, figure.get_figwidth() / columns)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _panels(series: Panel) -> list[Panel]:
    curves = [curve for curve in series if curve.has_distances]
    bars = [bar for bar in series if not bar.has_distances]
    return [panel for panel in (curves, bars) if panel]


def _letter(legend: Legend, width: float) -> None:
    room = max(1, width - _LEGEND_MARGINS) * POINTS_PER_INCH
    for text in legend.get_texts():
        text.set(text=wrapped(text.get_text(), FONT_SIZE, room), **literal_style())
    choose_fonts(legend.get_texts())
