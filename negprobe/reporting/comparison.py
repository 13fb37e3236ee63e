"""The files of a comparison."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError
from negprobe.files import user_path, write_text
from negprobe.reporting.drawn import FIGURE_FORMATS, FIGURE_METRICS
from negprobe.reporting.exports import spreadsheet_csv
from negprobe.reporting.figures import make_figure, save_figure
from negprobe.reporting.labels import run_labels
from negprobe.reporting.series import View

if TYPE_CHECKING:
    from negprobe.comparison import Comparison


def save_comparison(comparison: "Comparison", folder: str | os.PathLike[str]) -> Path:
    out, runs, table = user_path(folder), comparison.runs, comparison.differences
    if (out / "run.json").exists():
        raise NegprobeError(f"{out} holds a run, whose figures would be lost; give another --out")
    by_run = [table[table.run == label] for label in run_labels(runs)]
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_text(out / "differences.csv", spreadsheet_csv(table))
        write_text(out / "disagreements.csv", spreadsheet_csv(comparison.disagreements))
        for metric in FIGURE_METRICS:
            files = (out / f"{metric}.{suffix}" for suffix in FIGURE_FORMATS)
            save_figure(make_figure(runs, View(metric), by_run), *files)
    except OSError as error:
        raise NegprobeError(
            f"can't write to {out}: {error.strerror}; give another --out"
        ) from error
    return out
