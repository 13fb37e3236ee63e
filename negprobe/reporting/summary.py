"""A run's overall rates and counts as text, for the terminal, notebooks and the report."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from negprobe.probing import describe_counts
from negprobe.reporting import tables

if TYPE_CHECKING:
    from negprobe.results import Run


def title(run: "Run") -> str:
    return f"{run.settings['pair']}, model {run.settings['model']}"


def main_tables(run: "Run") -> list[tables.Table]:
    shown = [tables.named(run, "rates")]
    if len(gaps := tables.headline(tables.overall(run.differences))):
        shown.append(tables.difference_table("Differences", gaps))
    if run.settings.get("scope") and len(rates := tables.overall(run.rates_by("scope"))):
        shown.append(tables.rate_table("Rates by scope", tables.headline(rates)))
    return shown


def sentence_counts(counts: Mapping[str, Any]) -> str:
    return f"Sentences: {counts['read']:,} read, {_probed(counts)}"


def count_lines(run: "Run") -> list[str]:
    lines = [sentence_counts(run.counts)]
    for name, counts in run.counts["perturbations"].items():
        cues = counts["skipped_cues"]
        if cues or len(run.counts["perturbations"]) > 1:
            further = f"; further cues skipped: {describe_counts(cues)}" if cues else ""
            lines.append(f"  {name}: {_probed(counts)}{further}")
    unjudged = {status: count for status, count in run.counts["rows"].items() if status != "ok"}
    rows = f"{sum(run.counts['rows'].values()):,}"
    if "variants" in run.counts:
        rows += f", a weighted sample of {run.counts['variants']:,} variants"
    lines.append(f"Rows: {rows}; in no rate: {describe_counts(unjudged)}")
    if noise := run.counts.get("noise"):
        lines.append(
            f"Noise of {run.settings['precision']}: of {noise['sample']} sampled translations, "
            f"{noise['differ_from_float32']} differ from float32 "
            f"({noise['differ_in_polarity']} in polarity), and "
            f"{noise['change_with_batching']} change with batching alone"
        )
    return lines


def plain_summary(run: "Run") -> str:
    parts = [title(run), *(table.as_text() for table in main_tables(run))]
    return "\n\n".join([*parts, "\n".join([*count_lines(run), f"Signature: {run.signature}"])])


def _probed(counts: Mapping[str, Any]) -> str:
    return f"{counts['probed']:,} probed; skipped: {describe_counts(counts['skipped'])}"
