"""Figures: curves against distance, bars beside them, and differences beneath."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from negprobe.files import whole_file
from negprobe.reporting.lettering import literal_style
from negprobe.reporting.panels import Panel, draw_gaps, draw_rates, height_of, width_of
from negprobe.reporting.series import View, metric_label, select_gaps, select_series
from negprobe.results import Run

_GAP_HEIGHT = 1.9
_DPI = 200


def plot(
    runs: Run | Sequence[Run],
    metric: str = "affected",
    *,
    ax: Axes | None = None,
    perturbation: str | None = None,
    max_distance: int | None = None,
    by: str | None = None,
) -> Axes:
    """Draw a metric of one or more runs: curves if there are distances, and otherwise bars."""
    view = View(metric, perturbation, max_distance, by)
    runs = [runs] if isinstance(runs, Run) else runs
    shown = _panels(select_series(runs, view))[0]
    if ax is None:
        from matplotlib import pyplot

        size = max(5, width_of(shown)), height_of(shown)
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    draw_rates(ax, shown, metric_label(runs, metric))
    _letter(ax.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9))
    return ax


def make_figure(
    runs: Sequence[Run], view: View, differences: Sequence[pd.DataFrame] | None = None
) -> Figure:
    """All of the runs' perturbations. `differences` are by default those against the controls."""
    panels = _panels(select_series(runs, view))
    tables = [run.differences for run in runs] if differences is None else differences
    gaps = [] if view.by else select_gaps(runs, tables, view)
    widths = [width_of(panel) for panel in panels]
    heights = [height_of(panels[0]), *([_GAP_HEIGHT] if gaps else [])]
    figure = Figure(figsize=(max(5, sum(widths)), sum(heights)), dpi=_DPI, layout="constrained")
    grid = figure.add_gridspec(
        len(heights), len(panels), width_ratios=widths, height_ratios=heights
    )
    axes = [figure.add_subplot(grid[0, column]) for column in range(len(panels))]
    entries: dict[str, Artist] = {}
    for column, (ax, panel) in enumerate(zip(axes, panels, strict=True)):
        draw_rates(ax, panel, metric_label(runs, view.metric))
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
        if beneath := [one for one in gaps if one.has_distances == panel[0].has_distances]:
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


def save_figure(figure: Figure, *paths: Path) -> None:
    """The layout is most of the work, and is done once for all the formats."""
    FigureCanvasAgg(figure)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    # A long model name makes the legend wider than the panels.
    legends = [legend.get_window_extent() for legend in figure.legends]
    box = figure.bbox.union([figure.bbox, *legends])
    wider = box.transformed(figure.dpi_scale_trans.inverted()).padded(0.05)
    for path in paths:
        # Type 42 embeds real fonts, which publishers require.
        with whole_file(path) as scratch, matplotlib.rc_context({"pdf.fonttype": 42}):
            figure.savefig(scratch, dpi=_DPI, bbox_inches=wider)


def _panels(series: Panel) -> list[Panel]:
    curves = [one for one in series if one.has_distances]
    bars = [one for one in series if not one.has_distances]
    return [panel for panel in (curves, bars) if panel]


def _letter(legend: Legend) -> None:
    for text in legend.get_texts():
        text.set(**literal_style())
