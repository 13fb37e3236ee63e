"""The rows: one a variant, with both translations, their polarity and each metric."""

from collections.abc import Iterable, Mapping

import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.metrics import ORIGINAL_DROPPED, within_denominator
from negprobe.errors import warn
from negprobe.probing import describe_counts
from negprobe.protocols import Detector, Translation


def make_rows(
    variants: pd.DataFrame,
    translations: Mapping[str, Translation],
    detector: Detector,
    definitions: Definitions,
) -> pd.DataFrame:
    """What can't be judged is null: an empty translation is not an affirmative one."""
    judged = {result.text for result in translations.values() if result.status == "ok"}
    counts = {text: detector.detect(text).count for text in judged}
    originals = [translations[text] for text in variants.original.tolist()]
    sources = [translations[text] for text in variants.source.tolist()]

    def column(values: list[str]) -> "pd.Series[str]":
        return pd.Series(values, index=variants.index, dtype="str")

    def cue_counts(results: list[Translation]) -> "pd.Series[int]":
        found = [counts[result.text] if result.status == "ok" else None for result in results]
        return pd.Series(found, index=variants.index, dtype="Int64")

    before, after = cue_counts(originals), cue_counts(sources)
    statuses: list[str] = [
        source.status if original.status == "ok" else original.status
        for original, source in zip(originals, sources, strict=True)
    ]
    rows = variants.assign(
        original_translation=column([result.text for result in originals]),
        translation=column([result.text for result in sources]),
        original_negated=before > 0,
        negated=after > 0,
        original_cue_count=before,
        cue_count=after,
        status=column(statuses),
    )
    return with_metrics(rows, definitions).drop(columns="original_has_cue")


def with_metrics(rows: pd.DataFrame, definitions: Definitions) -> pd.DataFrame:
    """`rows` with a column for each metric. A metric is shown only the rows that it applies to."""
    columns = {}
    for name, metric in definitions.metrics.items():
        if metric.value:
            users = [
                one for one in definitions.experiments if metric in definitions.metrics_of(one)
            ]
            judged = rows[(rows.status == "ok") & rows.perturbation.isin(users)]
            values = metric.value(judged) if len(judged) else None
            column = pd.Series(values, index=judged.index, dtype="boolean").reindex(rows.index)
            columns[name] = within_denominator(column, metric, rows)
    return rows.assign(**columns)


def count_statuses(parts: Iterable[pd.DataFrame]) -> dict[str, int]:
    counts = pd.concat(part.status.value_counts() for part in parts).groupby(level=0).sum()
    return {str(name): int(n) for name, n in counts.sort_values(ascending=False).items()}


def is_unusable(statuses: Mapping[str, int]) -> bool:
    """Whether so few rows can be judged that their rates would say nothing of the translator."""
    return 2 * statuses.get("ok", 0) < sum(statuses.values())


def unusable_examples(sample: pd.DataFrame, each: int = 3) -> list[dict[str, str]]:
    """A few unusable translations of each status, with their sources."""
    rows = sample[sample.status != "ok"].drop_duplicates("sentence_id")
    is_variant = rows.original_negated.notna()
    faults = pd.DataFrame(
        {
            "status": rows.status,
            "source": rows.source.where(is_variant, rows.original).str[:200],
            "translation": rows.translation.where(is_variant, rows.original_translation).str[:200],
        }
    )
    shown = faults.groupby("status").head(each).to_dict("records")
    return [{str(key): text for key, text in fault.items()} for fault in shown]


def warn_if_doubtful(sample: pd.DataFrame, statuses: Mapping[str, int]) -> None:
    """Say when the rates will tell more about a faulty set-up than about negation."""
    if is_unusable(statuses):
        warn(
            f"over half of the rows are unusable ({describe_counts(statuses)}), "
            "so even the others are in no rate"
        )
        return
    if 10 * statuses.get("ok", 0) < 9 * sum(statuses.values()):
        warn(f"over a tenth of the rows are in no rate ({describe_counts(statuses)})")
    if ORIGINAL_DROPPED.name in sample:
        judged = sample.dropna(subset=ORIGINAL_DROPPED.name).drop_duplicates("original")
        negated = int(judged.original_negated.sum())
        if len(judged) >= 10 and 3 * negated < len(judged):
            warn(
                f"only {negated:,} of {len(judged):,} unperturbed sentences come out negated; "
                "check that the model and the detector suit the pair"
            )
