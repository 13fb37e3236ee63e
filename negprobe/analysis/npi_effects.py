"""Does a polarity item bring a negation? Each sentence is set beside its neutral form."""

import pandas as pd

from negprobe.analysis.definitions import Definitions, Experiment
from negprobe.analysis.differences import PAIRING, Record, differences, paired
from negprobe.analysis.significance import holm, sign_test
from negprobe.protocols import Metric

COLUMNS = {
    "perturbation": "str",
    "against": "str",
    "item": "str",
    "n": "int64",
    "rate": "float64",
    "rate_against": "float64",
    "gained": "int64",
    "lost": "int64",
    "difference": "float64",
    "low": "float64",
    "high": "float64",
    "p": "float64",
    "p_adjusted": "float64",
}
ALL_ITEMS = "all items"
ORIGINAL = "original"
"""What a row is set against if its own original is the neutral form."""

_NEGATED = Metric("negated", "Negated", "the translation is negated")


def make_npi_effects(measures: pd.DataFrame, definitions: Definitions) -> pd.DataFrame:
    """Give the share of negated translations with the item (`rate`) and with its neutral form.

    Each perturbation has a row for all items, and then one for each, the commonest first.
    `gained` counts the sentences that are negated only with the item, and `lost` only without it.
    """
    records: list[Record] = []
    # A run with no detector and no judge knows no polarity.
    experiments = definitions.experiments.values() if "no_cue" in measures else []
    for experiment in experiments:
        with_item, neutral = _sides(measures, experiment)
        if with_item.empty:
            continue
        names = {"perturbation": experiment.name, "against": experiment.control or ORIGINAL}
        overall = _effect(with_item, neutral)
        records.append({**names, "item": ALL_ITEMS, **overall, "p_adjusted": overall["p"]})
        by_item = pd.DataFrame(
            {**names, "item": item, **_effect(rows, neutral.loc[rows.index])}
            for item, rows in with_item.groupby("npi", observed=True)
        ).sort_values(["n", "item"], ascending=[False, True])
        records += by_item.assign(p_adjusted=holm(by_item.p)).to_dict("records")  # type: ignore[arg-type]
    return pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)


def _sides(measures: pd.DataFrame, experiment: Experiment) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the rows with an item and those of their neutral forms, under one index."""
    # `no_cue` is null where a row is unusable, or where another negation would decide its polarity.
    counted = measures[measures.npi.notna() & measures.no_cue.notna()]
    counted = counted.assign(negated=~counted.no_cue)
    rows = counted[counted.perturbation == experiment.name]
    if experiment.control:
        sides = paired(rows, counted[counted.perturbation == experiment.control], PAIRING)
        return sides[0].reset_index(drop=True), sides[1].reset_index(drop=True)
    if experiment.originals == "affirmative":
        return rows, rows.assign(negated=rows.original_negated)
    return rows[:0], rows[:0]


def _effect(with_item: pd.DataFrame, neutral: pd.DataFrame) -> Record:
    gaps = with_item.negated.astype(int) - neutral.negated.astype(int)
    # The copies of a sentence are one piece of evidence.
    by_sentence = gaps.groupby(with_item.unit).sum()
    gained, lost = int((by_sentence > 0).sum()), int((by_sentence < 0).sum())
    difference = next(differences(with_item, neutral, [_NEGATED]))
    return difference | {"gained": gained, "lost": lost, "p": sign_test(gained, lost)}
