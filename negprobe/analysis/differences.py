"""Differences between sets of rows: a perturbation and its control, or two runs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from negprobe.analysis.bootstrap import Totals, bootstrap_difference
from negprobe.analysis.definitions import Definitions
from negprobe.analysis.measures import Trials, trials_of, weights_of
from negprobe.analysis.metrics import POLARITY_UNSURE
from negprobe.analysis.rates import points_of
from negprobe.protocols import Metric

COLUMNS = {
    "perturbation": "str",
    "against": "str",
    "metric": "str",
    "distance": "Int64",
    "n": "int64",
    "n_against": "int64",
    "rate": "float64",
    "rate_against": "float64",
    "difference": "float64",
    "low": "float64",
    "high": "float64",
    "p": "float64",
}

PAIRING = ("sentence_id", "cue_index", "distance")
"""What a row has in common with its control's."""

Record = dict[str, Any]


def make_differences(measures: pd.DataFrame, definitions: Definitions) -> pd.DataFrame:
    """Each perturbation against its control, row by row, and then against its baseline."""
    experiments = definitions.experiments.values()
    contrasts = [
        (experiment.name, experiment.control, True)
        for experiment in experiments
        if experiment.control
    ]
    contrasts += [
        (experiment.name, experiment.baseline, False)
        for experiment in experiments
        if experiment.baseline
    ]
    records: list[Record] = []
    for name, against, is_paired in contrasts:
        first, second = (measures[measures.perturbation == side] for side in [name, against])
        metrics = [metric for metric in definitions.metrics_of(name) if not metric.per_sentence]
        if is_paired:
            first, second = paired(first, second, PAIRING)
            # The judge may leave the polarity of a row unknown, and read that of its control.
            if POLARITY_UNSURE.name in definitions.metrics:
                first, second = with_shared_denominators(first, second, metrics)
        found = differences(first, second, metrics)
        records += ({"perturbation": name, "against": against, **record} for record in found)
    return pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)


def paired(
    first: pd.DataFrame, second: pd.DataFrame, keys: Sequence[str], same_draw: bool = True
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that both sides have and could judge, in the same order, units and weights."""

    def places(rows: pd.DataFrame, name: str) -> pd.DataFrame:
        table = rows[list(keys)].assign(**{name: np.arange(len(rows))})
        # Numbering the repeats of a row makes them pair off one by one.
        return table.assign(repeat=table.groupby(list(keys), dropna=False).cumcount())

    matches = places(first, "in_first").merge(places(second, "in_second"), on=[*keys, "repeat"])
    first, second = (
        first.iloc[matches.in_first.to_numpy()],
        second.iloc[matches.in_second.to_numpy()],
    )
    if same_draw:
        # Of two samples by one seed the smaller lies within the larger, so a pair is as rare as
        # its rarer row.
        weights = np.maximum(weights_of(first), weights_of(second))
    else:
        weights = weights_of(first) * weights_of(second)
    judged = first.ok.to_numpy() & second.ok.to_numpy()
    shared = {"weight": weights, "unit": first.unit.to_numpy()}
    return first.assign(**shared)[judged], second.assign(**shared)[judged]


def with_shared_denominators(
    first: pd.DataFrame, second: pd.DataFrame, metrics: Iterable[Metric]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Paired rows, with each metric null on both sides wherever it is null on one.

    Otherwise a system would gain from mistranslating its hardest originals, since their rows
    leave the denominator of a metric such as `negation_lost`.
    """
    counts = {
        metric.name: first[metric.name].notna().to_numpy() & second[metric.name].notna().to_numpy()
        for metric in metrics
    }
    first, second = (
        rows.assign(**{name: rows[name].where(mask) for name, mask in counts.items()})
        for rows in [first, second]
    )
    return first, second


def differences(
    first: pd.DataFrame, second: pd.DataFrame, metrics: Iterable[Metric]
) -> Iterator[Record]:
    """Overall and at each distance, wherever both sides have rows."""
    first_points, second_points = dict(points_of(first)), dict(points_of(second))
    distances = [distance for distance in first_points if distance in second_points]
    for metric in metrics:
        for distance in [None] if metric.per_sentence else distances:
            sides = [trials_of(rows[distance], metric) for rows in [first_points, second_points]]
            if all(len(side.units) for side in sides):
                yield {"metric": metric.name, "distance": distance, **_difference(*sides)}


def _difference(first: Trials, second: Trials) -> Record:
    sentences = pd.Index(pd.unique(np.concatenate([first.units, second.units])))

    def by_sentence(side: Trials, values: np.ndarray) -> np.ndarray:
        return np.bincount(sentences.get_indexer(pd.Index(side.units)), values, len(sentences))

    totals = Totals(
        first_hits=by_sentence(first, first.weights * first.hits),
        first_trials=by_sentence(first, first.weights),
        second_hits=by_sentence(second, second.weights * second.hits),
        second_trials=by_sentence(second, second.weights),
    )
    return {
        "n": len(first.units),
        "n_against": len(second.units),
        "rate": np.average(first.hits, weights=first.weights),
        "rate_against": np.average(second.hits, weights=second.weights),
        **bootstrap_difference(totals)._asdict(),
    }
