"""A run's folder: checking, writing and reading it."""

import errno
import hashlib
import itertools
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from negprobe.errors import NegprobeError, first_line
from negprobe.files import (
    passing_lock,
    remove_abandoned_scratch,
    scratch_folder,
    user_path,
)
from negprobe.runs.record import RunRecord
from negprobe.runs.spool import RowStore, Spool
from negprobe.runs.variants import VARIANT_COLUMNS

FORMAT_VERSION = 3
RUNS = Path("runs")
FIGURE_METRICS = ("affected", "polarity_changed")
FIGURE_FORMATS = ("png", "pdf")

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


@dataclass(frozen=True)
class Destination:
    folder: Path | None
    """None for a new folder under runs/."""
    occupant: Occupant
    """What the folder held before the run began. Only that may be replaced."""


def check_destination(folder: str | os.PathLike[str] | None, overwrite: bool) -> Destination:
    """Refuse a folder that a run could not be saved in. Call it before the run's work begins."""
    out = None if folder is None else user_path(folder)
    occupant: Occupant = ()
    if out:
        _finish_interrupted_save(out)
        remove_abandoned_scratch(out.parent)
        occupant = _occupant(out)
    remove_abandoned_scratch(out or RUNS)
    if occupant and not overwrite:
        raise NegprobeError(
            f"{out} already exists and holds a run's files; give another --out, or --overwrite"
        )
    target = (out or RUNS).absolute()
    try:
        nearest = next(path for path in [target, *target.parents] if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise NegprobeError(
            f"can't write to {out or RUNS}: {error.strerror}; give another --out"
        ) from error
    return Destination(out, occupant)


def save(run: RunRecord, destination: Destination, write_views: Callable[[Path], None]) -> Path:
    """Write everything in a scratch folder first, so that a failure leaves no partial run.

    `write_views` adds the rates, figures and report to a folder. If another run has arrived at
    the destination meanwhile, this one is saved beside it, and the error says where.
    """
    out = destination.folder
    parent = RUNS if out is None else out if out.is_dir() else out.parent
    parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(parent) as scratch:
        write_views(scratch)
        _write_record(run, scratch)
        if out is None:
            name = f"{datetime.now():%Y%m%d-%H%M%S}-{run.settings['pair']}"
            return _move_to_free_name(scratch, RUNS / name)
        if _move_if_free(scratch, out) or _move_into(scratch, out, destination.occupant):
            return out
        try:
            kept = _move_to_free_name(scratch, out.resolve())
        except OSError:  # The folder is a mount point, or its parent is read-only.
            kept = _move_to_free_name(scratch, out / "run")
    raise NegprobeError(
        f"another run was saved in {out} meanwhile, so this one is in {kept}; "
        "give each run its own --out"
    )


def load(folder: str | os.PathLike[str]) -> RunRecord:
    # pydantic is slow to import, and making a run doesn't need it.
    from negprobe.runs import formats

    path = user_path(folder)
    _finish_interrupted_save(path)
    if not (path / "run.json").is_file():
        raise NegprobeError(f"{path} has no run.json; give the folder of a finished run")
    try:
        content = json.loads((path / "run.json").read_bytes())
        if (version := formats.format_of(content)) <= FORMAT_VERSION:
            file = formats.checked(content)
            rows = _open_rows(path / "rows.parquet", file.get("rows_sha256"))
            definitions = formats.definitions_of(file, rows.columns)
            _require_columns(rows, definitions.metrics)
            run = RunRecord(
                RowStore(rows),
                file["settings"],
                file["counts"],
                file["signature"],
                tuple(file["warnings"]),
                definitions,
            )
            _ = run.measures  # so that damage shows here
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


def _write_record(run: RunRecord, folder: Path) -> None:
    run.store.save(folder / "rows.parquet")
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
