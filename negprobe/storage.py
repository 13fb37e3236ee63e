"""A run's folder: checking, writing and reading it."""

import itertools
import json
import os
import shutil
import tempfile
import uuid
from datetime import datetime
from pathlib import Path

from negprobe.analysis.metrics import metrics_for
from negprobe.errors import NegprobeError, first_line
from negprobe.files import user_path, write_text
from negprobe.probing import VARIANT_COLUMNS
from negprobe.reporting.drawn import (
    FIGURE_FORMATS,
    FIGURE_METRICS,
    draw_figures,
    reuse_or_draw_figures,
)
from negprobe.reporting.exports import spreadsheet_csv
from negprobe.results import Run, measures, rows_of, spooled_run
from negprobe.spool import Spool

FORMAT_VERSION = 2
"""Format 2 adds weights. A run without them is written as format 1, which older releases open."""
RUNS = Path("runs")

# run.json comes last: a folder that has it has all the rest.
RUN_FILES = [
    "rows.parquet",
    "rates.csv",
    *(f"{metric}.{suffix}" for metric in FIGURE_METRICS for suffix in FIGURE_FORMATS),
    "report.html",
    "run.json",
]


def check_destination(folder: Path | None, overwrite: bool) -> None:
    """Refuse a folder that `save` would refuse, without leaving anything behind."""
    folder = folder and user_path(folder)
    if folder and not overwrite and any(os.path.lexists(folder / name) for name in RUN_FILES):
        raise NegprobeError(
            f"{folder} already exists and holds a run's files; give another --out, or --overwrite"
        )
    target = (folder or RUNS).absolute()
    try:
        nearest = next(path for path in [target, *target.parents] if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise NegprobeError(
            f"can't write to {folder or RUNS}: {error.strerror}; give another --out"
        ) from error


def save(
    run: Run, folder: str | os.PathLike[str] | None, overwrite: bool, cached: bool = False
) -> Path:
    """Write everything in a scratch folder first, so that a failure leaves no partial run."""
    out = _new_folder(run) if folder is None else user_path(folder)
    check_destination(out, overwrite)
    existed = out.is_dir()
    scratch = (out if existed else out.parent) / f".negprobe-{uuid.uuid4().hex}"
    scratch.mkdir(parents=True)
    try:
        _write(run, scratch, cached)
        if existed:
            # File by file, since whatever else the user keeps in the folder must stay.
            (out / "run.json").unlink(missing_ok=True)
            for name in RUN_FILES:
                (scratch / name).replace(out / name)
        else:
            out = _new_folder(run) if folder is None else out
            scratch.rename(out)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return out


def load(folder: str | os.PathLike[str]) -> Run:
    """Open a saved run. No model is needed."""
    path = user_path(folder)
    if not (path / "run.json").is_file():
        raise NegprobeError(f"{path} has no run.json; give the folder of a finished run")
    try:
        record = json.loads((path / "run.json").read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise NegprobeError(
                f"{path} is a run of format {record['format_version']}; upgrade negprobe to open it"
            )
        rows = Spool.open(path / "rows.parquet")
        needed = {*VARIANT_COLUMNS, *metrics_for([]), "status", "original_negated"}
        if missing := needed - set(rows.columns):
            raise ValueError(f"rows.parquet lacks the column {min(missing)}")
        fields = [record[name] for name in ["settings", "counts", "signature"]]
        run = spooled_run(rows, *fields, (*record["warnings"],))
        measures(run)  # so that damage shows here
        return run
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise NegprobeError(
            f"the run in {path} is damaged ({first_line(error)}); restore it or run it again"
        ) from error


def _new_folder(run: Run) -> Path:
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{run.settings['pair']}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(RUNS / name for name in names if not (RUNS / name).exists())


def make_report(run: Run, most_rows: int | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        draw_figures(run, Path(scratch), ["png"])
        return _report(run, Path(scratch), most_rows)


def _report(run: Run, figures: Path, most_rows: int | None = None) -> str:
    from negprobe.reporting.examples import EXAMPLES
    from negprobe.reporting.html import report_html

    images = {metric: (figures / f"{metric}.png").read_bytes() for metric in FIGURE_METRICS}
    return report_html(run, images, most_rows or EXAMPLES)


def _write(run: Run, folder: Path, cached: bool) -> None:
    rows_of(run).save(folder / "rows.parquet")
    write_text(folder / "rates.csv", spreadsheet_csv(run.rates, mark=""))
    (reuse_or_draw_figures if cached else draw_figures)(run, folder)
    write_text(folder / "report.html", _report(run, folder))
    record = {
        "format_version": FORMAT_VERSION if "weight" in rows_of(run).columns else 1,
        "signature": run.signature,
        "settings": run.settings,
        "counts": run.counts,
        "warnings": run.warnings,
    }
    text = json.dumps(record, ensure_ascii=False, indent=2)
    (folder / "run.json").write_text(text + "\n", encoding="utf-8")
