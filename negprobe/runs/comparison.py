"""Several runs on the sentences that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.differences import COLUMNS, differences, paired, with_shared_denominators
from negprobe.analysis.measures import text_hashes
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.errors import recording_warnings, unknown, warn
from negprobe.protocols import Metric
from negprobe.runs.labels import run_labels
from negprobe.runs.record import RunRecord
from negprobe.signature import differing_settings

_SHOWN = ["sentence_id", "perturbation", "distance", "original", "source"]
_TRANSLATIONS = ["original_translation", "translation"]


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonRecord:
    """Each run against the first."""

    runs: tuple[RunRecord, ...]
    untouched: pd.DataFrame
    """The differences in `original_dropped` and `original_invented`, over all perturbations."""
    differences: pd.DataFrame
    disagreements: pd.DataFrame
    warnings: tuple[str, ...]
    paired: dict[str, float]
    """For each later run, the share of the smaller run's rows that both runs have and can judge."""


class _Shared(NamedTuple):
    """The measures of one perturbation in a run and in the baseline, paired row by row."""

    perturbation: str
    metrics: list[Metric]
    rows: pd.DataFrame
    base_rows: pd.DataFrame


def default_metric(runs: Sequence[RunRecord]) -> str:
    """Give `polarity_changed`, unless a run had nothing to read its polarity."""
    has_polarity = all("polarity_changed" in run.definitions.metrics for run in runs)
    return "polarity_changed" if has_polarity else "affected"


def compare_runs(runs: tuple[RunRecord, ...], metric: str) -> ComparisonRecord:
    """Compare each run with the first. They disagree where `metric` differs."""
    base, *others = (_keyed(run) for run in runs)
    fitting = set.intersection(*({*run.definitions.metrics} for run in runs))
    fitting |= {untouched_metric.name for untouched_metric in UNTOUCHED.values()}
    if metric not in fitting:
        raise unknown("metric", metric, fitting)
    against, *labels = run_labels(runs)
    untouched: list[dict[str, object]] = []
    records: list[dict[str, object]] = []
    disagreements, paired_shares = [], {}
    with recording_warnings() as warnings:
        for run, label in zip(runs, [against, *labels], strict=True):
            for message in run.warnings:
                warn(f"{label}: {message}")
        for run, rows, label in zip(runs[1:], others, labels, strict=True):
            if differing := differing_settings(runs[0].settings, run.settings):
                warn(f"{against} and {label} differ in more than the model: {differing}")
            shared = list(_shared(run, rows, runs[0], base))
            count = sum(len(part.rows) for part in shared)
            if 10 * count < 9 * min(len(rows), len(base)):
                warn(
                    f"{against} and {label} share {count:,} rows that both could judge; "
                    "the differences are of those alone"
                )
            common = [part.perturbation for part in shared]
            smaller = min(int(side.perturbation.isin(common).sum()) for side in [rows, base])
            paired_shares[label] = count / smaller if smaller else 0.0
            names = {"run": label, "against": against}
            untouched += (names | gap for gap in _untouched(shared))
            for part in shared:
                found = differences(part.rows, part.base_rows, part.metrics)
                records += (names | {"perturbation": part.perturbation} | gap for gap in found)
            disagreements.append(_disagreements(run, runs[0], shared, metric).assign(run=label))
    columns = {"run": "str", **COLUMNS}
    overall, table = (
        pd.DataFrame(found, columns=list(columns)).astype(columns) for found in [untouched, records]
    )
    listed = pd.concat(disagreements, ignore_index=True)
    return ComparisonRecord(
        runs,
        overall.drop(columns=["perturbation", "distance"]),
        table,
        listed[["run", *listed.columns[:-1]]],
        tuple(warnings),
        paired_shares,
    )


def _keyed(run: RunRecord) -> pd.DataFrame:
    """The run's measures, with a hash of each row's text."""
    parts = run.store.parts(["original", "source"])
    texts = [text_hashes(part.original + "\n" + part.source) for part in parts]
    return with_untouched_metrics(run.measures, run.definitions).assign(text=np.concatenate(texts))


def _shared(
    run: RunRecord, rows: pd.DataFrame, base: RunRecord, base_rows: pd.DataFrame
) -> Iterator[_Shared]:
    """Rows are matched by their text, so the inputs may differ in order and extent."""
    same_draw = run.settings["seed"] == base.settings["seed"]
    for name, part in rows.groupby("perturbation"):
        base_part = base_rows[base_rows.perturbation == str(name)]
        if len(base_part):
            candidates = [*UNTOUCHED.values(), *run.definitions.metrics_of(str(name))]
            metrics = list(
                {metric.name: metric for metric in candidates if metric.name in base_part}.values()
            )
            pairs = paired(part, base_part, ["text", "distance"], same_draw)
            yield _Shared(str(name), metrics, *with_shared_denominators(*pairs, metrics))


def _untouched(shared: Sequence[_Shared]) -> Iterator[dict[str, object]]:
    if shared:
        rows = pd.concat(part.rows for part in shared)
        base_rows = pd.concat(part.base_rows for part in shared)
        yield from differences(rows, base_rows, UNTOUCHED.values())


def _disagreements(
    run: RunRecord, base: RunRecord, shared: Sequence[_Shared], metric: str
) -> pd.DataFrame:
    found: list[tuple[int, int, bool]] = []
    for part in shared:
        if any(compared.name == metric for compared in part.metrics):
            values, base_values = (
                rows[metric].to_numpy(dtype=bool, na_value=False)
                for rows in [part.rows, part.base_rows]
            )
            differs = values != base_values
            places = part.rows.index[differs], part.base_rows.index[differs]
            found += zip(*places, values[differs], strict=True)
    table = pd.DataFrame(sorted(found), columns=["place", "base_place", "value"])
    holds = table.value.astype("boolean")

    def texts(side: RunRecord, places: "pd.Series[int]", columns: list[str]) -> pd.DataFrame:
        return side.store.take(places, columns).loc[list(places)].reset_index(drop=True)

    run_texts = texts(run, table.place, [*_SHOWN, *_TRANSLATIONS]).assign(**{metric: holds})
    base_texts = texts(base, table.base_place, _TRANSLATIONS).assign(**{metric: ~holds})
    return pd.concat([run_texts, base_texts.add_suffix("_against")], axis="columns")


def with_untouched_metrics(measures: pd.DataFrame, definitions: Definitions) -> pd.DataFrame:
    """Add `original_dropped` and `original_invented` where a run lacks them.

    A gate needs them of its baseline, which may be older than they are.
    """
    negated = [
        experiment.name
        for experiment in definitions.experiments.values()
        if experiment.originals == "negated"
    ]
    rows = measures.assign(original_has_cue=measures.perturbation.isin(negated))
    missing = {
        metric.name: metric.value(rows).astype("boolean").where(measures.ok)
        for metric in UNTOUCHED.values()
        if metric.value and metric.name not in measures
    }
    return measures.assign(**missing)
