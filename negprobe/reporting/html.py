"""report.html, and what results show in a notebook."""

import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import jinja2

from negprobe.analysis.breakdowns import GROUPINGS, make_breakdown
from negprobe.languages import Pair
from negprobe.reporting import summary, tables
from negprobe.reporting.examples import EXAMPLES, examples
from negprobe.reporting.findings import findings
from negprobe.results import Run, measures, rows_of

if TYPE_CHECKING:
    from negprobe.comparison import Comparison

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


def comparison_html(comparison: "Comparison") -> str:
    return _TEMPLATES.get_template("comparison.html").render(
        warnings=comparison.warnings,
        leads=summary.comparison_leads(comparison),
        tables=tables.run_differences(comparison.differences),
    )


def report_html(run: Run, images: Mapping[str, bytes], most_rows: int = EXAMPLES) -> str:
    """One page that needs no other file. `images` holds a PNG for each metric."""
    pair = Pair.parse(run.settings["pair"])
    return _TEMPLATES.get_template("report.html").render(
        _summary(run),
        figures={
            run.definitions.metrics[name].label: base64.b64encode(png).decode()
            for name, png in images.items()
        },
        breakdowns=_breakdowns(run, pair.source),
        metrics=tables.metric_table(run),
        skipped=tables.named(run, "skipped"),
        examples=examples(run, most_rows) | {"languages": [pair.source, pair.target]},
        total=len(rows_of(run)),
    )


def _summary(run: Run) -> dict[str, Any]:
    return {
        "run": run,
        "title": summary.title(run),
        "leads": summary.leads(run),
        "findings": findings(run),
        "tables": summary.main_tables(run),
        "counts": summary.count_lines(run),
    }


def _breakdowns(run: Run, language: str) -> list[tables.Table]:
    """Those that have more than one group."""
    shown = []
    for by in GROUPINGS:
        rates = make_breakdown(measures(run), run.definitions, by, language, by_distance=False)
        # The rates by scope are among the main tables.
        if by != "scope" and rates.group.nunique() > 1:
            shown.append(
                tables.rate_table(f"Rates by {by}", tables.headline(tables.overall(rates)))
            )
    return shown
