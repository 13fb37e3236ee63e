"""A run's overall rates and counts as text, for the terminal, notebooks and the report."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from negprobe.probing import describe_counts

if TYPE_CHECKING:
    from negprobe.results import Run

RATE_HEADER = ("perturbation", "metric", "rows", "rate", "95% interval")


def title(run: "Run") -> str:
    return f"{run.settings['pair']}, model {run.settings['model']}"


def overall_rates(run: "Run") -> list[tuple[str, ...]]:
    """Rows of text under `RATE_HEADER`."""
    return [
        (rate["perturbation"], rate["metric"], f"{rate['n']:,}", *_percentages(rate))
        for rate in run.rates.query("distance.isna()").to_dict("records")
    ]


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
    table = pd.DataFrame(overall_rates(run), columns=list(RATE_HEADER)).to_string(index=False)
    return "\n".join([title(run), table, *count_lines(run), run.signature])


def _probed(counts: Mapping[str, Any]) -> str:
    return f"{counts['probed']:,} probed; skipped: {describe_counts(counts['skipped'])}"


def _percentages(rate: Mapping[Any, Any]) -> tuple[str, str]:
    if not rate["n"]:
        return "-", "-"
    return f"{rate['rate']:.1%}", f"{rate['low']:.1%} to {rate['high']:.1%}"
