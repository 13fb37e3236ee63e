"""A run's folder: checking, writing and reading it."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from negprobe.errors import NegprobeError, first_line
from negprobe.files import user_path
from negprobe.runs.folders import Destination, Layout, fill, kind_in, prepare
from negprobe.runs.record import RunRecord
from negprobe.runs.spool import RowStore, Spool
from negprobe.runs.variants import VARIANT_COLUMNS

FORMAT_VERSION = 3
FIGURE_METRICS = ("affected", "polarity_changed")
FIGURE_FORMATS = ("png", "pdf")
FIGURE_FILES = tuple(f"{metric}.{suffix}" for metric in FIGURE_METRICS for suffix in FIGURE_FORMATS)

LAYOUT = Layout("run", ("rates.csv", *FIGURE_FILES, "report.html"))
RUN_FILES = LAYOUT.files
_COLUMNS = [
    *VARIANT_COLUMNS,
    "original_translation",
    "translation",
    "original_negated",
    "negated",
    "status",
]
_FILLED_COLUMNS = ["sentence_id", "perturbation", "original", "source", "status"]


def figure_metrics(runs: Sequence[RunRecord]) -> list[str]:
    """A run with no detector and no judge has no figure of polarity."""
    return [name for name in FIGURE_METRICS if any(name in run.definitions.metrics for run in runs)]


def check_destination(folder: str | os.PathLike[str] | None, overwrite: bool) -> Destination:
    return prepare(LAYOUT, folder, overwrite)


def save(run: RunRecord, destination: Destination, write_views: Callable[[Path], None]) -> Path:
    """`write_views` adds the rates, figures and report to a folder."""

    def write(folder: Path) -> None:
        write_views(folder)
        _write_record(run, folder)

    return fill(destination, run.settings["pair"], write)


def load(folder: str | os.PathLike[str]) -> RunRecord:
    # pydantic is slow to import, and making a run doesn't need it.
    from negprobe.runs import formats

    path = user_path(folder)
    if kind_in(path) != "run":
        raise NegprobeError(f"{path} has no run.json; give the folder of a finished run or check")
    try:
        content = json.loads((path / "run.json").read_bytes())
        if (version := formats.format_of(content)) <= FORMAT_VERSION:
            file = formats.checked(content)
            rows = open_rows(path / "rows.parquet", file.get("rows_sha256"), _COLUMNS)
            definitions = formats.definitions_of(file, rows.columns)
            _require_columns(rows, definitions.metrics)
            run = RunRecord(
                RowStore(rows),
                file["settings"],
                file["counts"],
                file["signature"],
                tuple(file["warnings"]),
                definitions,
                file.get("repeats"),
            )
            _ = run.measures, run.repeated  # so that damage shows here
            return run
    # Arrow and pandas answer a damaged file with nearly every kind of exception.
    except Exception as error:
        raise NegprobeError(
            f"the run in {path} is damaged ({first_line(error)}); restore it or run it again"
        ) from error
    raise NegprobeError(f"{path} is a run of format {version}; upgrade negprobe to open it")


def open_rows(file: Path, sha256: str | None, columns: Iterable[str]) -> Spool:
    rows = Spool.open(file)
    # Parquet's checksums cover the pages' data, but not their headers or the footer.
    if sha256 is not None and rows.sha256() != sha256:
        raise ValueError("rows.parquet has changed since it was saved")
    _require_columns(rows, columns)
    if sha256 is None:
        rows.verify(_FILLED_COLUMNS)
    return rows


def _require_columns(rows: Spool, names: Iterable[str]) -> None:
    if missing := set(names) - set(rows.columns):
        raise ValueError(f"rows.parquet lacks the column {min(missing)}")


def _write_record(run: RunRecord, folder: Path) -> None:
    run.store.save(folder / "rows.parquet")
    content = {
        "signature": run.signature,
        "settings": run.settings,
        "counts": run.counts,
        "warnings": run.warnings,
        "definitions": run.definitions.as_record(),
        **({"repeats": run.repeats} if run.repeats else {}),
    }
    write_manifest(folder / LAYOUT.manifest, FORMAT_VERSION, content)


def write_manifest(file: Path, format_version: int, content: Mapping[str, object]) -> None:
    """Write `content` as JSON, with the checksum of the rows that lie beside it."""
    with file.with_name("rows.parquet").open("rb") as stream:
        rows_sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    record = {"format_version": format_version, "rows_sha256": rows_sha256, **content}
    file.write_text(json.dumps(record, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
