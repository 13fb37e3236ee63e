"""The rows: one a variant, with both translations, their polarity and each metric."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from negprobe.analysis.metrics import METRICS
from negprobe.errors import warn
from negprobe.languages import written_in
from negprobe.probing import FROM_AFFIRMATIVE, describe_counts
from negprobe.protocols import Detector, Translation


def make_rows(
    variants: pd.DataFrame,
    translations: Mapping[str, Translation],
    detector: Detector,
    metrics: Collection[str],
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
    for name in metrics:
        metric = METRICS[name]
        assert metric.holds
        applies = (rows.status == "ok") & (metric.only is None or rows.perturbation == metric.only)
        rows[name] = metric.holds(rows).astype("boolean").where(applies)
    return rows


def count_statuses(parts: Iterable[pd.DataFrame]) -> dict[str, int]:
    counts = pd.concat(part.status.value_counts() for part in parts).groupby(level=0).sum()
    return {str(name): int(n) for name, n in counts.sort_values(ascending=False).items()}


def warn_if_doubtful(sample: pd.DataFrame, statuses: Mapping[str, int], language: str) -> None:
    """Say when the rates will tell more about a faulty set-up than about negation."""
    originals = sample[sample.status == "ok"].drop_duplicates("original")
    negative = originals[~originals.perturbation.isin(FROM_AFFIRMATIVE)]
    negated = int(negative.original_negated.sum())
    if 10 * statuses.get("ok", 0) < 9 * sum(statuses.values()):
        warn(f"over a tenth of the rows are in no rate ({describe_counts(statuses)})")
    if not written_in(originals.original_translation, language):
        warn(f"most translations are not in the script of {language!r}; check the model and pair")
    elif len(negative) >= 10 and 3 * negated < len(negative):
        warn(
            f"only {negated:,} of {len(negative):,} unperturbed sentences come out negated; "
            "check that the model and the detector suit the pair"
        )
