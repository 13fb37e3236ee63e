"""An audit's folder: its lines, its summary for people and for programs, and its report."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from negprobe.audits.record import AuditRecord
from negprobe.errors import CONTROLS
from negprobe.files import user_path, write_text
from negprobe.reporting import audit_summary
from negprobe.reporting.audit_cues import cue_tables
from negprobe.reporting.ci import md_block, md_table, md_text
from negprobe.reporting.tables import spreadsheet_csv
from negprobe.runs.folders import Destination, Layout, fill

FORMAT_VERSION = 1
LAYOUT = Layout("audit", ("lines.jsonl", "rates.csv", "cues.csv", "summary.md", "report.html"))
_WORST = 10


def save(audit: AuditRecord, destination: Destination) -> Path:
    return fill(destination, f"{audit.pair}-audit", partial(_write, audit))


def paths_in(folder: Path) -> list[Path]:
    """List what saving an audit in this folder takes: the folder itself, and its files."""
    return [(user_path(folder) / name).resolve() for name in ["", *LAYOUT.files]]


def _write(audit: AuditRecord, folder: Path) -> None:
    from negprobe.reporting.audit_html import audit_report_html

    with (folder / "lines.jsonl").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(_json, audit.records()))
    write_text(folder / "rates.csv", spreadsheet_csv(audit.rates))
    write_text(folder / "cues.csv", spreadsheet_csv(audit.cues))
    write_text(folder / "summary.md", _markdown(audit))
    write_text(folder / "report.html", audit_report_html(audit))
    write_text(folder / LAYOUT.manifest, _json(manifest(audit), indent=2))


def manifest(audit: AuditRecord) -> dict[str, Any]:
    """Give the content of audit.json."""
    return {
        "format_version": FORMAT_VERSION,
        "signature": audit.signature,
        "settings": audit.settings,
        "source": audit.source_name,
        "rates": _records(audit.rates),
        "differences": _records(audit.differences),
        "quality": None if audit.quality is None else _records(audit.quality),
        "cues": _records(audit.cues),
        "filtered": audit.filtered
        and audit.filtered._asdict() | {"path": str(audit.filtered.path)},
        "gates": list(map(asdict, audit.gates)),
        "flag_precision": audit.flag_precision,
        "warnings": audit.warnings,
    }


def _json(record: Mapping[str, object], indent: int | None = None) -> str:
    """Escape what standard output does: controls, and the separators that readers split at."""
    text = json.dumps(record, ensure_ascii=False, indent=indent)
    text = CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """JSON has no NaN, so a rate of no lines is null."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _markdown(audit: AuditRecord) -> str:
    statements = [*audit_summary.negated_lines(audit), *audit_summary.gate_lines(audit)]
    statements += [f"Warning: {warning}" for warning in audit.warnings]
    worst = audit_summary.worst_rows(audit, _WORST)
    counts = [*audit_summary.count_lines(audit), *audit_summary.quality_signatures(audit)]
    parts = [
        f"## {md_text(audit_summary.title(audit))}",
        f"**{md_text(audit_summary.verdict(audit))}**",
        *map(md_text, [*statements, audit_summary.RATE_MEANING, audit.flag_precision]),
        *map(md_table, [*audit_summary.tables(audit), *cue_tables(audit)]),
        "### Worst lines" if worst else "",
        *(md_block(audit_summary.row_lines(audit, row)) for row in worst),
        "### What was counted",
        md_block([*counts, f"Signature: {audit.signature}"]),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
