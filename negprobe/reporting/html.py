"""A run's report.html, and what runs and their comparisons show in a notebook."""

from collections.abc import Mapping
from typing import Any

from negprobe.protocols import Metric
from negprobe.reporting import summary, tables
from negprobe.reporting.expectations import expectations
from negprobe.reporting.findings import findings
from negprobe.reporting.pages import Figure, render
from negprobe.reporting.run_examples import RunExamples
from negprobe.reporting.run_grids import count_sentences, left_out, rate_sections
from negprobe.reporting.run_judge import polarity_lines
from negprobe.reporting.run_verdict import verdict_cards
from negprobe.runs.comparison import ComparisonRecord
from negprobe.runs.record import RunRecord

_EXAMPLES = 1_000


def summary_html(run: RunRecord) -> str:
    return render(
        "summary.html", **_summary(run, RunExamples(run)), tables=summary.main_tables(run)
    )


def comparison_html(comparison: ComparisonRecord) -> str:
    return render(
        "comparison.html",
        warnings=comparison.warnings,
        leads=summary.comparison_leads(comparison),
        tables=tables.run_differences(comparison.differences),
    )


def report_html(run: RunRecord, images: Mapping[str, bytes], most_rows: int | None = None) -> str:
    """Make one page that needs no other file. `images` holds a PNG for each metric."""
    examples = RunExamples(run)
    shown = {} if run.is_unusable else images
    return render(
        "run.html",
        **_summary(run, examples),
        source=run.settings["input"],
        figures=[_figure(run, run.definitions.metrics[name], png) for name, png in shown.items()],
        sections={} if run.is_unusable else rate_sections(run),
        browser=examples.browser_data(most_rows or _EXAMPLES),
    )


def _summary(run: RunRecord, examples: RunExamples) -> dict[str, Any]:
    notes = [*polarity_lines(run), *summary.noise_lines(run)]
    return {
        "title": summary.title(run),
        "pair": run.pair,
        "cards": verdict_cards(run, examples),
        "warnings": run.warnings,
        "findings": findings(run),
        "counts": [*count_sentences(run), *(f"{line}." for line in notes)],
        "left_out": left_out(run, examples),
        "signature": run.signature,
    }


def _figure(run: RunRecord, metric: Metric, png: bytes) -> Figure:
    names: dict[str, list[str]] = {}
    for name, expectation in expectations(run).items():
        names.setdefault(expectation.good.get(metric.name, "neither way"), []).append(name)
    directions = (f"{good} is better for {', '.join(some)}" for good, some in names.items())
    caption = [
        f"How often {metric.definition}, as a share of the {metric.denominator}.",
        f"This is change: {'; '.join(directions)}.",
    ]
    if run.measures.distance.notna().any():
        caption.append("Curves go by the distance moved, left and right together.")
    caption.append("Bands and whiskers are 95% intervals, and the small numbers count the rows.")
    if run.is_noisy:
        caption.append("The dotted noise floor is the rate when nothing is perturbed.")
    if len(run.differences):
        caption.append("Beneath are the differences between perturbations, in points.")
    return Figure(metric.label, " ".join(caption), png)
