"""A run's folder: checking, writing and reading it."""

import errno
import hashlib
import itertools
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from negprobe.errors import NegprobeError, first_line
from negprobe.files import (
    passing_lock,
    remove_abandoned_scratch,
    scratch_folder,
    user_path,
    write_text,
)
from negprobe.migrations import definitions_before_format_3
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

FORMAT_VERSION = 3
"""Format 2 adds weights to the rows, and format 3 adds the definitions to run.json."""
RUNS = Path("runs")

# run.json comes last: a folder that has it has all the rest.
RUN_FILES = [
    "rows.parquet",
    "rates.csv",
    *(f"{metric}.{suffix}" for metric in FIGURE_METRICS for suffix in FIGURE_FORMATS),
    "report.html",
    "run.json",
]
_LOCK = ".negprobe-lock"
_INCOMING = ".negprobe-incoming"
"""A finished run whose files are being moved into the folder. Any process may finish the move."""
_COLUMNS = [
    *VARIANT_COLUMNS,
    "original_translation",
    "translation",
    "original_negated",
    "negated",
    "status",
]
_FILLED_COLUMNS = ["sentence_id", "perturbation", "original", "source", "status"]

Occupant = tuple[tuple[str, int, int], ...]
"""The name, inode and time of each run file in a folder, which tell one saved run from another."""


def check_destination(folder: Path | None, overwrite: bool) -> Occupant:
    """Refuse a folder that `save` would refuse, and return what is in it now, for `save`."""
    folder = folder and user_path(folder)
    occupant: Occupant = ()
    if folder:
        _finish_interrupted_save(folder)
        remove_abandoned_scratch(folder.parent)
        occupant = _occupant(folder)
    remove_abandoned_scratch(folder or RUNS)
    if occupant and not overwrite:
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
    return occupant


def save(
    run: Run,
    folder: str | os.PathLike[str] | None,
    overwrite: bool,
    cached: bool = False,
    occupant: Occupant | None = None,
) -> Path:
    """Write everything in a scratch folder first, so that a failure leaves no partial run.

    `occupant` is what `check_destination` found before the run began. Only that is replaced: if
    another run has arrived since, this one is saved beside it, and the error says where.
    """
    out = None if folder is None else user_path(folder)
    if occupant is None:
        occupant = check_destination(out, overwrite)
    parent = RUNS if out is None else out if out.is_dir() else out.parent
    parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(parent) as scratch:
        _write(run, scratch, cached)
        if out is None:
            name = f"{datetime.now():%Y%m%d-%H%M%S}-{run.settings['pair']}"
            return _move_to_free_name(scratch, RUNS / name)
        if _move_if_free(scratch, out) or _move_into(scratch, out, occupant):
            return out
        try:
            kept = _move_to_free_name(scratch, out.resolve())
        except OSError:  # The folder is a mount point, or its parent is read-only.
            kept = _move_to_free_name(scratch, out / "run")
    raise NegprobeError(
        f"another run was saved in {out} meanwhile, so this one is in {kept}; "
        "give each run its own --out"
    )


def load(folder: str | os.PathLike[str]) -> Run:
    """Open a saved run. No model is needed."""
    from negprobe.record import check_record, definitions_of, format_of

    path = user_path(folder)
    _finish_interrupted_save(path)
    if not (path / "run.json").is_file():
        raise NegprobeError(f"{path} has no run.json; give the folder of a finished run")
    try:
        record = json.loads((path / "run.json").read_bytes())
        if (version := format_of(record)) <= FORMAT_VERSION:
            check_record(record)
            rows = _open_rows(path / "rows.parquet", record.get("rows_sha256"))
            fields = [record[name] for name in ["settings", "counts", "signature"]]
            if version < 3:
                names = record["settings"]["perturbations"]
                definitions = definitions_before_format_3(names, rows.columns)
            else:
                definitions = definitions_of(record)
            _require_columns(rows, definitions.metrics)
            run = spooled_run(rows, *fields, (*record["warnings"],), definitions)
            measures(run)  # so that damage shows here
            return run
    # Arrow and pandas answer a damaged file with nearly every kind of exception.
    except Exception as error:
        raise NegprobeError(
            f"the run in {path} is damaged ({first_line(error)}); restore it or run it again"
        ) from error
    raise NegprobeError(f"{path} is a run of format {version}; upgrade negprobe to open it")


def _open_rows(file: Path, sha256: str | None) -> Spool:
    rows = Spool.open(file)
    # Parquet's checksums cover the pages' data, but not their headers or the footer.
    if sha256 is not None and rows.sha256() != sha256:
        raise ValueError("rows.parquet has changed since it was saved")
    _require_columns(rows, _COLUMNS)
    if sha256 is None:
        rows.verify(_FILLED_COLUMNS)
    return rows


def _require_columns(rows: Spool, names: Iterable[str]) -> None:
    if missing := set(names) - set(rows.columns):
        raise ValueError(f"rows.parquet lacks the column {min(missing)}")


def _occupant(folder: Path) -> Occupant:
    found = []
    for name in RUN_FILES:
        with suppress(OSError):
            state = (folder / name).lstat()
            found.append((name, state.st_ino, state.st_mtime_ns))
    return tuple(found)


def _is_new_run(found: Occupant, expected: Occupant) -> bool:
    """Drawing a run's figures or report again doesn't make it another run."""
    watched = ["rows.parquet", "run.json"] if expected else RUN_FILES
    return any(file[0] in watched for file in set(found) - set(expected))


def _move_if_free(scratch: Path, target: Path) -> bool:
    if os.path.lexists(target):
        return False
    try:
        scratch.rename(target)
    except OSError as error:
        # Of two renames to one name, the system lets only the first through.
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise
        return False
    return True


def _move_to_free_name(scratch: Path, wanted: Path) -> Path:
    return next(name for name in _numbered(wanted) if _move_if_free(scratch, name))


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.parent / f"{path.name}-{number}" for number in itertools.count(2))


def _move_into(scratch: Path, folder: Path, expected: Occupant) -> bool:
    """Replace the folder's run, unless it is another than was expected."""
    with passing_lock(folder / _LOCK):
        _move_incoming(folder)
        if _is_new_run(_occupant(folder), expected):
            return False
        # A kill before this rename leaves the old run, and a kill after it leaves the new one.
        scratch.rename(folder / _INCOMING)
        _move_incoming(folder)
    return True


def _move_incoming(folder: Path) -> None:
    """Move file by file, since whatever else the user keeps in the folder must stay."""
    incoming = folder / _INCOMING
    if incoming.is_symlink() or not incoming.is_dir():
        return
    if (incoming / "run.json").exists():
        (folder / "run.json").unlink(missing_ok=True)
    for name in RUN_FILES:
        if (incoming / name).exists():
            (incoming / name).replace(folder / name)
    incoming.rmdir()


def _finish_interrupted_save(folder: Path) -> None:
    with suppress(OSError):  # A folder that is read-only stays as it is.
        if (folder / _INCOMING).exists() or (folder / _LOCK).exists():
            with passing_lock(folder / _LOCK):
                _move_incoming(folder)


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
    with (folder / "rows.parquet").open("rb") as stream:
        rows_sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    record = {
        "format_version": FORMAT_VERSION,
        "rows_sha256": rows_sha256,
        "signature": run.signature,
        "settings": run.settings,
        "counts": run.counts,
        "warnings": run.warnings,
        "definitions": run.definitions.as_record(),
    }
    text = json.dumps(record, ensure_ascii=False, indent=2)
    (folder / "run.json").write_text(text + "\n", encoding="utf-8")
