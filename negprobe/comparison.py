"""Several runs on the sentences that they share."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from negprobe.analysis.differences import COLUMNS, differences, paired, with_shared_denominators
from negprobe.analysis.measures import text_hashes
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.errors import NegprobeError, recording_warnings, unknown, warn
from negprobe.migrations import with_untouched_metrics
from negprobe.protocols import Metric
from negprobe.reporting import summary
from negprobe.reporting.labels import run_labels
from negprobe.results import Run, measures, rows_of
from negprobe.signature import differing_settings
from negprobe.storage import load

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = ["sentence_id", "perturbation", "distance", "original", "source"]
_TRANSLATIONS = ["original_translation", "translation"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Each run against the first."""

    runs: tuple[Run, ...]
    untouched: pd.DataFrame
    """The differences in `original_dropped` and `original_invented`, over all perturbations."""
    differences: pd.DataFrame
    disagreements: pd.DataFrame
    warnings: tuple[str, ...]

    def plot(self, metric: str = "polarity_changed", *, ax: "Axes | None" = None) -> "Axes":
        from negprobe.reporting.figures import plot

        return plot(self.runs, metric, ax=ax)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the two tables and the figures, replacing those of an earlier comparison."""
        from negprobe.reporting.comparison import save_comparison

        return save_comparison(self, folder)

    def __repr__(self) -> str:
        return summary.plain_comparison(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.html import comparison_html

        return comparison_html(self)


class _Shared(NamedTuple):
    """The measures of one perturbation in a run and in the baseline, paired row by row."""

    perturbation: str
    metrics: list[Metric]
    rows: pd.DataFrame
    base_rows: pd.DataFrame


def compare(
    runs: Iterable[Run | str | os.PathLike[str]], *, metric: str = "polarity_changed"
) -> Comparison:
    """Compare runs, or their folders, with the first. They disagree where `metric` differs."""
    is_one = isinstance(runs, Run | str | os.PathLike)
    loaded = () if is_one else tuple(one if isinstance(one, Run) else load(one) for one in runs)
    if len(loaded) < 2:
        raise NegprobeError("there is nothing to compare; give two runs or more")
    base, *others = (_keyed(run) for run in loaded)
    fitting = set.intersection(*({*run.definitions.metrics} for run in loaded))
    fitting |= {one.name for one in UNTOUCHED.values()}
    if metric not in fitting:
        raise unknown("metric", metric, fitting)
    against, *labels = run_labels(loaded)
    untouched: list[dict[str, object]] = []
    records: list[dict[str, object]] = []
    disagreements = []
    with recording_warnings() as warnings:
        for run, label in zip(loaded, [against, *labels], strict=True):
            for message in run.warnings:
                warn(f"{label}: {message}")
        for run, rows, label in zip(loaded[1:], others, labels, strict=True):
            if differing := differing_settings(loaded[0].settings, run.settings):
                warn(f"{against} and {label} differ in more than the model: {differing}")
            shared = list(_shared(run, rows, loaded[0], base))
            count = sum(len(part.rows) for part in shared)
            if 10 * count < 9 * min(len(rows), len(base)):
                warn(
                    f"{against} and {label} share {count:,} rows that both could judge; "
                    "the differences are of those alone"
                )
            names = {"run": label, "against": against}
            untouched += (names | gap for gap in _untouched(shared))
            for part in shared:
                found = differences(part.rows, part.base_rows, part.metrics)
                records += (names | {"perturbation": part.perturbation} | gap for gap in found)
            disagreements.append(_disagreements(run, loaded[0], shared, metric).assign(run=label))
    columns = {"run": "str", **COLUMNS}
    overall, table = (
        pd.DataFrame(one, columns=list(columns)).astype(columns) for one in [untouched, records]
    )
    listed = pd.concat(disagreements, ignore_index=True)
    return Comparison(
        loaded,
        overall.drop(columns=["perturbation", "distance"]),
        table,
        listed[["run", *listed.columns[:-1]]],
        tuple(warnings),
    )


def _keyed(run: Run) -> pd.DataFrame:
    """The run's measures, with a hash of each row's text."""
    parts = rows_of(run).parts(["original", "source"])
    texts = [text_hashes(part.original + "\n" + part.source) for part in parts]
    return with_untouched_metrics(measures(run), run.definitions).assign(text=np.concatenate(texts))


def _shared(run: Run, rows: pd.DataFrame, base: Run, base_rows: pd.DataFrame) -> Iterator[_Shared]:
    """Rows are matched by their text, so the inputs may differ in order and extent."""
    same_draw = run.settings["seed"] == base.settings["seed"]
    for name, own in rows.groupby("perturbation"):
        theirs = base_rows[base_rows.perturbation == str(name)]
        if len(theirs):
            candidates = [*UNTOUCHED.values(), *run.definitions.metrics_of(str(name))]
            metrics = list({one.name: one for one in candidates if one.name in theirs}.values())
            pairs = paired(own, theirs, ["text", "distance"], same_draw)
            yield _Shared(str(name), metrics, *with_shared_denominators(*pairs, metrics))


def _untouched(shared: Sequence[_Shared]) -> Iterator[dict[str, object]]:
    if shared:
        rows = pd.concat(part.rows for part in shared)
        base_rows = pd.concat(part.base_rows for part in shared)
        yield from differences(rows, base_rows, UNTOUCHED.values())


def _disagreements(run: Run, base: Run, shared: Sequence[_Shared], metric: str) -> pd.DataFrame:
    found: list[tuple[int, int, bool]] = []
    for part in shared:
        if any(one.name == metric for one in part.metrics):
            values, base_values = (
                rows[metric].to_numpy(dtype=bool, na_value=False)
                for rows in [part.rows, part.base_rows]
            )
            differs = values != base_values
            places = part.rows.index[differs], part.base_rows.index[differs]
            found += zip(*places, values[differs], strict=True)
    table = pd.DataFrame(sorted(found), columns=["place", "base_place", "value"])
    holds = table.value.astype("boolean")

    def texts(one: Run, places: "pd.Series[int]", columns: list[str]) -> pd.DataFrame:
        return rows_of(one).take(places, columns).loc[list(places)].reset_index(drop=True)

    own = texts(run, table.place, [*_SHOWN, *_TRANSLATIONS]).assign(**{metric: holds})
    theirs = texts(base, table.base_place, _TRANSLATIONS).assign(**{metric: ~holds})
    return pd.concat([own, theirs.add_suffix("_against")], axis="columns")
