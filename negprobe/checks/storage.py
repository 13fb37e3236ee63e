"""A check's folder: writing and reading it."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from negprobe.checks import causes
from negprobe.checks.items import SIDES
from negprobe.checks.record import CheckCounts, CheckRecord, CheckSettings
from negprobe.errors import NegprobeError, first_line
from negprobe.files import user_path
from negprobe.runs.folders import Destination, Layout, fill
from negprobe.runs.spool import RowStore
from negprobe.runs.storage import open_rows, write_manifest

FORMAT_VERSION = 1
LAYOUT = Layout(
    "check",
    ("rates.csv", "phenomena.png", "phenomena.pdf", "summary.md", "junit.xml", "report.html"),
)
_COLUMNS = [
    *("sentence_id", "phenomena", "domain", "outcome", "faulty_side", *SIDES),
    *(f"{side}_{part}" for side in SIDES for part in ["translation", "status", "cue_spans"]),
]


class _CheckFile(TypedDict):
    rows_sha256: str
    signature: str
    settings: CheckSettings
    counts: CheckCounts
    warnings: list[str]
    explanation: NotRequired[causes.Explanation]


def save(check: CheckRecord, destination: Destination, write_views: Callable[[Path], None]) -> Path:
    def write(folder: Path) -> None:
        write_views(folder)
        RowStore(check.rows).save(folder / "rows.parquet")
        content = {"signature": check.signature, "settings": check.settings}
        rest = {"counts": check.counts, "warnings": check.warnings}
        explained = {"explanation": check.explanation} if check.explanation else {}
        write_manifest(folder / LAYOUT.manifest, FORMAT_VERSION, {**content, **rest, **explained})

    return fill(destination, f"{check.settings['pair']}-check", write)


def load(folder: str | os.PathLike[str]) -> CheckRecord:
    # pydantic is slow to import, and making a check doesn't need it.
    from negprobe.runs.formats import format_of, validated

    path = user_path(folder)
    try:
        file = json.loads((path / LAYOUT.manifest).read_bytes())
        if (version := format_of(file, LAYOUT.manifest)) <= FORMAT_VERSION:
            validated(_CheckFile, file, LAYOUT.manifest)
            explanation = file.get("explanation")
            columns = [*_COLUMNS, *(causes.COLUMNS if explanation else [])]
            return CheckRecord(
                open_rows(path / "rows.parquet", file["rows_sha256"], columns).read(),
                file["settings"],
                file["counts"],
                file["signature"],
                tuple(file["warnings"]),
                explanation=explanation,
            )
    # Arrow and pandas answer a damaged file with nearly every kind of exception.
    except Exception as error:
        raise NegprobeError(
            f"the check in {path} is damaged ({first_line(error)}); restore it or run it again"
        ) from error
    raise NegprobeError(f"{path} is a check of format {version}; upgrade negprobe to open it")
