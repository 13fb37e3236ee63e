"""A run's own figures, which may be kept in the cache: they take longer than a cached run does."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from negprobe.files import cache_folder, files_hash, text_hash, whole_file
from negprobe.reporting.labels import run_labels
from negprobe.results import Run

FIGURE_METRICS = ("affected", "polarity_changed")
FIGURE_FORMATS = ("png", "pdf")


def draw_figures(run: Run, folder: Path, formats: Sequence[str] = FIGURE_FORMATS) -> None:
    from negprobe.reporting.figures import make_figure, save_figure
    from negprobe.reporting.series import View

    for metric in FIGURE_METRICS:
        files = (folder / f"{metric}.{suffix}" for suffix in formats)
        save_figure(make_figure([run], View(metric)), *files)


def reuse_or_draw_figures(run: Run, folder: Path) -> None:
    """They are kept under a hash of every number and name in them, and of the code that draws."""
    code = files_hash(sorted(Path(__file__).parent.glob("*.py"))), version("matplotlib")
    shown = run.rates.to_csv(), run.differences.to_csv(), run_labels([run])
    kept = cache_folder() / "figures" / f"{text_hash(repr([code, shown]))}.zip"
    names = [f"{metric}.{suffix}" for metric in FIGURE_METRICS for suffix in FIGURE_FORMATS]
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(kept) as archive:
        archive.extractall(folder, names)
        return
    draw_figures(run, folder)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(kept) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name in names:
                archive.write(folder / name, name)
