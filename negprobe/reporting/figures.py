"""Figures: curves against distance, bars beside them, and differences beneath."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from negprobe.drawing import DPI, literal_style
from negprobe.reporting.panels import Panel, draw_gaps, draw_rates, height_of, width_of
from negprobe.reporting.series import View, metric_label, select_gaps, select_series
from negprobe.runs.record import RunRecord

_GAP_HEIGHT = 1.9


def plot_on_axes(runs: Sequence[RunRecord], view: View, ax: Axes | None) -> Axes:
    """Draw the curves or, if there are no distances, the bars, with no differences beneath."""
    shown = _panels(select_series(runs, view))[0]
    if ax is None:
        from matplotlib import pyplot

        size = max(5, width_of(shown)), height_of(shown)
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    draw_rates(ax, shown, metric_label(runs, view.metric))
    _letter(ax.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9))
    return ax


def make_figure(
    runs: Sequence[RunRecord], view: View, differences: Sequence[pd.DataFrame] | None = None
) -> Figure:
    """All of the runs' perturbations. `differences` are by default those against the controls."""
    panels = _panels(select_series(runs, view))
    tables = [run.differences for run in runs] if differences is None else differences
    gaps = [] if view.by else select_gaps(runs, tables, view)
    widths = [width_of(panel) for panel in panels]
    heights = [height_of(panels[0]), *([_GAP_HEIGHT] if gaps else [])]
    figure = Figure(figsize=(max(5, sum(widths)), sum(heights)), dpi=DPI, layout="constrained")
    grid = figure.add_gridspec(
        len(heights), len(panels), width_ratios=widths, height_ratios=heights
    )
    axes = [figure.add_subplot(grid[0, column]) for column in range(len(panels))]
    entries: dict[str, Artist] = {}
    for column, (ax, panel) in enumerate(zip(axes, panels, strict=True)):
        draw_rates(ax, panel, metric_label(runs, view.metric))
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
        if beneath := [gap for gap in gaps if gap.has_distances == panel[0].has_distances]:
            draw_gaps(figure.add_subplot(grid[1, column]), beneath, panel)
    _letter(
        figure.legend(
            entries.values(), list(entries), loc="outside upper center", frameon=False, fontsize=9
        )
    )
    floor = min(ax.get_ylim()[0] for ax in axes)
    for ax in axes:
        ax.set_ylim(bottom=floor)
    return figure


def _panels(series: Panel) -> list[Panel]:
    curves = [curve for curve in series if curve.has_distances]
    bars = [bar for bar in series if not bar.has_distances]
    return [panel for panel in (curves, bars) if panel]


def _letter(legend: Legend) -> None:
    for text in legend.get_texts():
        text.set(**literal_style())
