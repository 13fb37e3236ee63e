"""Several runs on the sentences that they share."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from negprobe.analysis.differences import COLUMNS, differences, paired
from negprobe.analysis.measures import text_hashes
from negprobe.analysis.metrics import METRICS, metrics_for
from negprobe.errors import NegprobeError, recording_warnings, unknown, warn
from negprobe.reporting import tables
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
        return "\n\n".join(table.as_text() for table in tables.run_differences(self.differences))

    def _repr_html_(self) -> str:
        from negprobe.reporting.html import tables_html

        return tables_html(tables.run_differences(self.differences), self.warnings)


def compare(
    runs: Iterable[Run | str | os.PathLike[str]], *, metric: str = "polarity_changed"
) -> Comparison:
    """Compare runs, or their folders, with the first. They disagree where `metric` differs."""
    is_one = isinstance(runs, Run | str | os.PathLike)
    loaded = () if is_one else tuple(one if isinstance(one, Run) else load(one) for one in runs)
    if len(loaded) < 2:
        raise NegprobeError("there is nothing to compare; give two runs or more")
    common = set.intersection(*(set(rows_of(run).columns) for run in loaded))
    fitting = [name for name in METRICS if name in common]
    if metric not in fitting:
        raise unknown("metric", metric, fitting)
    (base, *others), (against, *labels) = loaded, run_labels(loaded)
    records: list[dict[str, object]] = []
    disagreements = []
    with recording_warnings() as warnings:
        for run, label in zip(loaded, [against, *labels], strict=True):
            for message in run.warnings:
                warn(f"{label}: {message}")
        for run, label in zip(others, labels, strict=True):
            if differing := differing_settings(base.settings, run.settings):
                warn(f"{against} and {label} differ in more than the model: {differing}")
            shared = list(_shared(run, base))
            count = sum(len(own) for _, own, _ in shared)
            if 10 * count < 9 * min(len(rows_of(one)) for one in [run, base]):
                warn(
                    f"{against} and {label} share {count:,} rows that both could judge; "
                    "the differences are of those alone"
                )
            for name, own, other in shared:
                metrics = [one for one in metrics_for([name], common) if one in common]
                found = differences(own, other, metrics)
                place = {"run": label, "perturbation": name, "against": against}
                records += (place | one for one in found)
            disagreements.append(_disagreements(run, base, shared, metric).assign(run=label))
    columns = {"run": "str", **COLUMNS}
    table = pd.DataFrame(records, columns=list(columns)).astype(columns)
    listed = pd.concat(disagreements, ignore_index=True)
    return Comparison(loaded, table, listed[["run", *listed.columns[:-1]]], tuple(warnings))


Shared = tuple[str, pd.DataFrame, pd.DataFrame]


def _shared(run: Run, base: Run) -> Iterator[Shared]:
    """Rows are matched by their text, so the inputs may differ in order and extent."""
    own, other = _keyed(run), _keyed(base)
    same_draw = run.settings["seed"] == base.settings["seed"]
    for name, rows in own.groupby("perturbation"):
        theirs = other[other.perturbation == str(name)]
        if len(theirs):
            yield str(name), *paired(rows, theirs, ["text", "distance"], same_draw)


def _keyed(run: Run) -> pd.DataFrame:
    parts = rows_of(run).parts(["original", "source"])
    texts = [text_hashes(part.original + "\n" + part.source) for part in parts]
    return measures(run).assign(text=np.concatenate(texts))


def _disagreements(run: Run, base: Run, shared: Sequence[Shared], metric: str) -> pd.DataFrame:
    places: list[tuple[int, int]] = []
    for name, own, other in shared:
        if metric in metrics_for([name], own) and len(own):
            counted = METRICS[metric].counts(own) & METRICS[metric].counts(other)
            differs = counted & (own[metric].to_numpy() != other[metric].to_numpy())
            places += zip(own.index[differs], other.index[differs], strict=True)
    places.sort()

    def rows(one: Run, side: int, columns: list[str]) -> pd.DataFrame:
        wanted = [place[side] for place in places]
        found = rows_of(one).take(
            wanted, [name for name in columns if name in rows_of(one).columns]
        )
        return found.loc[wanted].reset_index(drop=True)

    results = [*_TRANSLATIONS, metric]
    theirs = rows(base, 1, results).add_suffix("_against")
    return pd.concat([rows(run, 0, [*_SHOWN, *results]), theirs], axis="columns")
