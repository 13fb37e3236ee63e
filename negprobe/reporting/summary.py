"""A run or a comparison in short, for the terminal, notebooks and the report."""

from dataclasses import dataclass, field

import pandas as pd

from negprobe.analysis.metrics import UNTOUCHED
from negprobe.analysis.npi_effects import ALL_ITEMS
from negprobe.errors import describe_counts
from negprobe.reporting import floor, tables
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.run_judge import polarity_lines
from negprobe.runs.comparison import ComparisonRecord
from negprobe.runs.labels import run_labels
from negprobe.runs.record import RunRecord
from negprobe.runs.settings import PerturbationCounts, SentenceCounts

_EXAMPLES = 3
_UNTOUCHED = {metric.name: metric for metric in UNTOUCHED.values()}


@dataclass(frozen=True)
class Lead:
    """A statement that comes before the tables, with sources and translations that show it."""

    text: str
    examples: list[tuple[str, str]] = field(default_factory=list)

    def as_text(self) -> str:
        return "\n".join(
            [self.text, *(f"  {source} -> {answer}" for source, answer in self.examples)]
        )


def title(run: RunRecord) -> str:
    pair, label = run.settings["pair"], run.settings.get("label")
    return f"{label}, {pair}" if label else f"{pair}, model {run.settings['model']}"


def leads(run: RunRecord) -> list[Lead]:
    """How often the untouched sentences are mistranslated or, if there are no rates, why."""
    if run.is_unusable:
        return _causes(run)
    found = [
        Lead(
            f"{rate['metric']}: {_UNTOUCHED[rate['metric']].definition} in {rate['rate']:.1%} of "
            f"{rate['n']:,} (95% interval {rate['low']:.1%} to {rate['high']:.1%}). "
            "Lower is better; a right paraphrase can count too.",
            _mistranslated(run, rate["metric"]),
        )
        for rate in run.untouched.to_dict("records")
    ]
    if run.is_noisy:
        found.append(Lead(floor.run_statement(run), floor.examples(run)))
    return found


def main_tables(run: RunRecord) -> list[tables.Table]:
    if run.is_unusable:
        return []
    shown = [tables.named(run, "rates")]
    if len(rates := tables.several_negations(run)):
        shown.append(tables.rate_table("Rates where the original has another negation", rates))
    if len(gaps := tables.headline(tables.overall(run.differences))):
        shown.append(tables.difference_table("Differences", gaps))
    effects = run.npi_effects
    if len(effects := effects[effects["item"] == ALL_ITEMS]):
        shown.append(tables.npi_effect_table(effects))
    if run.settings.get("scope") and len(rates := tables.overall(run.rates_by("scope"))):
        shown.append(tables.rate_table("Rates by scope", tables.headline(rates)))
    return shown


def comparison_leads(comparison: ComparisonRecord) -> list[Lead]:
    found = []
    for run, label in zip(comparison.runs, run_labels(comparison.runs), strict=True):
        if run.is_unusable:
            first, *causes = _causes(run)
            found += [Lead(f"{label}: {first.text}"), *causes]
        elif run.is_noisy:
            found.append(Lead(f"{label}: {floor.comparison_statement(run)}"))
    for gap in comparison.untouched.to_dict("records"):
        if gap["low"] > 0:
            verdict = "significantly worse than"
        elif gap["high"] < 0:
            verdict = "significantly better than"
        else:
            verdict = "not significantly different from"
        text = (
            f"{gap['metric']}: {gap['run']} is {verdict} {gap['against']}. "
            f"{_UNTOUCHED[gap['metric']].definition.capitalize()} in {gap['rate']:.1%} against "
            f"{gap['rate_against']:.1%} of {gap['n']:,}: {tables.points_and_interval(gap)}."
        )
        found.append(Lead(text))
    return found


def sentence_counts(counts: SentenceCounts) -> str:
    return f"Sentences: {counts['read']:,} read, {_probed(counts)}"


def count_lines(run: RunRecord) -> list[str]:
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
    left_out = "unusable" if run.is_unusable else "in no rate"
    lines.append(f"Rows: {rows}; {left_out}: {describe_counts(unjudged)}")
    return lines + polarity_lines(run) + noise_lines(run)


def noise_lines(run: RunRecord) -> list[str]:
    lines = floor.run_count_lines(run)
    if not (noise := run.counts.get("noise")):
        return lines
    count = noise["differ_in_polarity"]
    flipped = "" if count is None else f" ({count} in polarity)"
    return [
        *lines,
        f"Noise of {run.settings['precision']}: of {noise['sample']} sampled translations, "
        f"{noise['differ_from_float32']} differ from float32{flipped}, and "
        f"{noise['change_with_batching']} change with batching alone",
    ]


def plain_summary(run: RunRecord) -> str:
    parts = [title(run), *(part.as_text() for part in leads(run))]
    parts += [table.as_text() for table in main_tables(run)]
    return "\n\n".join([*parts, "\n".join([*count_lines(run), f"Signature: {run.signature}"])])


def plain_comparison(comparison: ComparisonRecord) -> str:
    parts = [lead.as_text() for lead in comparison_leads(comparison)]
    parts += [table.as_text() for table in tables.run_differences(comparison.differences)]
    return "\n\n".join(parts)


def _causes(run: RunRecord) -> list[Lead]:
    statuses = {status: n for status, n in run.counts["rows"].items() if status != "ok"}
    unusable, total = sum(statuses.values()), sum(run.counts["rows"].values())
    found = [Lead(f"There are no rates, because {unusable:,} of the {total:,} rows are unusable.")]
    for status, count in statuses.items():
        faults = [fault for fault in run.counts["unusable"] if fault["status"] == status]
        examples = [(fault["source"], fault["translation"]) for fault in faults]
        found.append(Lead(f"{count:,} rows are {status}: {describe_reason(status)}.", examples))
    return found


def surest_errors(measures: pd.DataFrame, metric: str) -> list[int]:
    """Find a few originals for which `metric` holds, and that are unlikely to be right paraphrases.

    Those are the ones whose translation changes least when the cue is touched.
    """
    wrong = measures[measures[metric].fillna(False)]
    wrong = wrong.assign(response=wrong.groupby("unit").affected.transform("mean"))
    return list(wrong.sort_values(["response", "length"]).drop_duplicates("unit").index[:_EXAMPLES])


def _mistranslated(run: RunRecord, metric: str) -> list[tuple[str, str]]:
    texts = run.store.take(
        surest_errors(run.measures, metric), ["original", "original_translation"]
    )
    return list(zip(texts.original, texts.original_translation, strict=True))


def _probed(counts: SentenceCounts | PerturbationCounts) -> str:
    return f"{counts['probed']:,} probed; skipped: {describe_counts(counts['skipped'])}"
