"""The metrics that every perturbation has. A perturbation may declare more of its own."""

import pandas as pd

from negprobe.protocols import Metric

ORIGINAL_DROPPED = Metric(
    "original_dropped",
    "Untouched negation dropped",
    "an untouched negated sentence comes out affirmative",
    lambda rows: (~rows.original_negated).where(rows.original_has_cue.fillna(False)),
    good="lower",
    per_sentence=True,
)
ORIGINAL_INVENTED = Metric(
    "original_invented",
    "Negation in an untouched affirmative",
    "an untouched affirmative sentence comes out negated",
    lambda rows: rows.original_negated.where(~rows.original_has_cue.fillna(True)),
    good="lower",
    per_sentence=True,
)
UNTOUCHED = {"negated": ORIGINAL_DROPPED, "affirmative": ORIGINAL_INVENTED}
"""The error that each kind of original can show before any perturbation."""

CHANGES = (
    Metric(
        "affected",
        "Translations affected",
        "the two translations differ",
        lambda rows: rows.translation != rows.original_translation,
    ),
    Metric(
        "polarity_changed",
        "Polarity changed",
        "one translation is negated and the other is not",
        lambda rows: rows.negated != rows.original_negated,
        no_other_cues=True,
    ),
    Metric(
        "no_cue",
        "Translations not negated",
        "the variant's translation is not negated",
        lambda rows: ~rows.negated,
        no_other_cues=True,
    ),
    Metric(
        "negation_lost",
        "Negation lost",
        "the variant's translation is no longer negated",
        lambda rows: ~rows.negated,
        original_negated=True,
        no_other_cues=True,
    ),
    Metric(
        "fewer_cues",
        "Fewer negation cues",
        "the variant's translation has fewer negations",
        lambda rows: rows.cue_count < rows.original_cue_count,
        original_negated=True,
    ),
)

POLARITY_UNSURE = Metric(
    "polarity_unsure",
    "Polarity not told",
    "the judge can't tell the polarity of one translation or both",
    lambda rows: rows.negated.isna() | rows.original_negated.isna(),
)
"""Only a run whose polarity the judge read has this."""

MOST_UNSURE = 0.25
"""With a larger share of such rows, a run warns, and a gate on its polarity fails."""

SCOPED_TARGET = "zh"
"""The one target language whose scopes --scope resolves."""

# Resolving scopes fills this column, and only where both translations are negated.
SCOPE_CHANGED = Metric(
    "scope_changed",
    "Negated span changed",
    "both translations are negated, and they negate different things",
    original_negated=True,
)


def within_denominator(
    values: "pd.Series[bool]", metric: Metric, rows: pd.DataFrame
) -> "pd.Series[bool]":
    """A metric's `values` for `rows`, made null wherever the row doesn't count."""
    counts = rows.status == "ok"
    if metric.original_negated is not None:
        counts &= (rows.original_negated == metric.original_negated).fillna(False).astype(bool)
    if metric.no_other_cues:
        counts &= rows.other_cues == 0
    return values.astype("boolean").where(counts)
