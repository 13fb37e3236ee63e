"""The rows: one a variant, with both translations, their polarity and each metric."""

from collections.abc import Mapping

import pandas as pd

from negprobe.analysis.metrics import METRICS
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
