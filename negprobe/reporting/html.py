"""report.html, and what results show in a notebook."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from negprobe.analysis.breakdowns import GROUPINGS, make_breakdown
from negprobe.analysis.metrics import METRICS
from negprobe.languages import Pair
from negprobe.reporting import summary, tables
from negprobe.reporting.examples import EXAMPLES, examples
from negprobe.reporting.findings import findings
from negprobe.results import Run, measures, rows_of

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("negprobe.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def summary_html(run: Run) -> str:
    return _TEMPLATES.get_template("summary.html").render(_summary(run))


def tables_html(shown: Sequence[tables.Table], warnings: Sequence[str]) -> str:
    return _TEMPLATES.get_template("tables.html").render(tables=shown, warnings=warnings)


def report_html(run: Run, images: Mapping[str, bytes], most_rows: int = EXAMPLES) -> str:
    """One page that needs no other file. `images` holds a PNG for each metric."""
    pair = Pair.parse(run.settings["pair"])
    return _TEMPLATES.get_template("report.html").render(
        _summary(run),
        figures={
            METRICS[name].label: base64.b64encode(png).decode() for name, png in images.items()
        },
        breakdowns=_breakdowns(run, pair.source),
        skipped=tables.named(run, "skipped"),
        examples=examples(run, most_rows) | {"languages": [pair.source, pair.target]},
        total=len(rows_of(run)),
    )


def _summary(run: Run) -> dict[str, Any]:
    return {
        "run": run,
        "title": summary.title(run),
        "findings": findings(run),
        "tables": summary.main_tables(run),
        "counts": summary.count_lines(run),
    }


def _breakdowns(run: Run, language: str) -> list[tables.Table]:
    """Those that have more than one group."""
    found = {
        by: make_breakdown(measures(run), by, language, tables.HEADLINE_METRICS, by_distance=False)
        for by in GROUPINGS
        if by != "scope"  # which is among the main tables
    }
    return [
        tables.rate_table(f"Rates by {by}", tables.overall(rates))
        for by, rates in found.items()
        if rates.group.nunique() > 1
    ]
