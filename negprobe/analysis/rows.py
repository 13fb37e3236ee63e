"""The rows: one a variant, with both translations, their polarity and each metric."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from negprobe.analysis.metrics import METRICS
from negprobe.errors import warn
from negprobe.languages import written_in
from negprobe.probing import describe_counts
from negprobe.protocols import Detector, Translation


def make_rows(
    variants: pd.DataFrame, translations: Mapping[str, Translation], detector: Detector
) -> pd.DataFrame:
    """What can't be judged is null: an empty translation is not an affirmative one."""
    judged = {result.text for result in translations.values() if result.status == "ok"}
    counts = {text: detector.detect(text).count for text in judged}
    originals = [translations[text] for text in variants.original]
    sources = [translations[text] for text in variants.source]

    def cue_counts(results: list[Translation]) -> "pd.Series[int]":
        found = [counts[result.text] if result.status == "ok" else None for result in results]
        return pd.Series(found, index=variants.index, dtype="Int64")

    before, after = cue_counts(originals), cue_counts(sources)
    rows = variants.assign(
        original_translation=[result.text for result in originals],
        translation=[result.text for result in sources],
        original_negated=before > 0,
        negated=after > 0,
        original_cue_count=before,
        cue_count=after,
        status=[
            source.status if original.status == "ok" else original.status
            for original, source in zip(originals, sources, strict=True)
        ],
    )
    for name, metric in METRICS.items():
        rows[name] = metric.holds(rows).astype("boolean").where(rows.status == "ok")
    return rows


def warn_if_doubtful(rows: pd.DataFrame, language: str) -> None:
    """Say when the rates will tell more about a faulty set-up than about negation."""
    judged = rows[rows.status == "ok"]
    originals = judged.drop_duplicates("original")
    negated = int(originals.original_negated.sum())
    if 10 * len(judged) < 9 * len(rows):
        warn(f"over a tenth of the rows are in no rate ({describe_counts(Counter(rows.status))})")
    if not written_in(originals.original_translation, language):
        warn(f"most translations are not in the script of {language!r}; check the model and pair")
    elif len(originals) >= 10 and 3 * negated < len(originals):
        warn(
            f"only {negated:,} of {len(originals):,} unperturbed sentences come out negated; "
            "check that the model and the detector suit the pair"
        )
