"""The files that show a run or a comparison. Matplotlib is imported only when one is written."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from negprobe.files import write_text
from negprobe.reporting.tables import spreadsheet_csv
from negprobe.runs.comparison import ComparisonRecord
from negprobe.runs.labels import run_labels
from negprobe.runs.record import RunRecord
from negprobe.runs.storage import FIGURE_FORMATS, figure_metrics


def write_run_views(run: RunRecord, folder: Path) -> None:
    """Write the rates, the figures and the report, all of which can be made again from the rows."""
    write_text(folder / "rates.csv", spreadsheet_csv(run.rates, mark=""))
    _write_figures([run], folder, FIGURE_FORMATS)
    write_text(folder / "report.html", _report(run, folder, None))


def make_report(run: RunRecord, most_rows: int | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        _write_figures([run], Path(scratch), ["png"])
        return _report(run, Path(scratch), most_rows)


def write_comparison(comparison: ComparisonRecord, folder: Path) -> None:
    runs, table = comparison.runs, comparison.differences
    write_text(folder / "differences.csv", spreadsheet_csv(table))
    write_text(folder / "disagreements.csv", spreadsheet_csv(comparison.disagreements))
    by_run = [table[table.run == label] for label in run_labels(runs)]
    _write_figures(runs, folder, FIGURE_FORMATS, by_run)


def _write_figures(
    runs: Sequence[RunRecord],
    folder: Path,
    formats: Sequence[str],
    differences: Sequence[pd.DataFrame] | None = None,
) -> None:
    from negprobe.drawing import save_figure
    from negprobe.reporting.figures import make_figure
    from negprobe.reporting.series import View

    for metric in figure_metrics(runs):
        files = (folder / f"{metric}.{suffix}" for suffix in formats)
        save_figure(make_figure(runs, View(metric), differences), *files)


def _report(run: RunRecord, figures: Path, most_rows: int | None) -> str:
    from negprobe.reporting.html import report_html

    images = {metric: (figures / f"{metric}.png").read_bytes() for metric in figure_metrics([run])}
    return report_html(run, images, most_rows)
