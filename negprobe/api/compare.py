"""`compare`: how runs differ from the first of them, or how checks rank, on what they share."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.api.results import Results, open_results, plot
from negprobe.checks.gates import Bounds, as_texts
from negprobe.checks.ranking import RankingRecord, rank_checks
from negprobe.errors import NegprobeError
from negprobe.reporting.check_files import write_ranking
from negprobe.reporting.files import write_comparison
from negprobe.reporting.ranking_summary import plain_ranking
from negprobe.reporting.summary import plain_comparison
from negprobe.runs.comparison import ComparisonRecord, compare_runs, default_metric
from negprobe.runs.comparison_folders import OF_CHECKS, OF_RUNS, save_comparison

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ComparisonRecord):
    """Each run against the first."""

    def plot(self, metric: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        return plot(self.runs, metric or default_metric(self.runs), ax=ax)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the two tables and the figures, replacing those of an earlier comparison."""
        return save_comparison(folder, OF_RUNS, partial(write_comparison, self))

    def __repr__(self) -> str:
        return plain_comparison(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.html import comparison_html

        return comparison_html(self)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(RankingRecord):
    """Checks on the items that they share: their ranks, their differences and what changed."""

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.passed for gate in self.gates)

    def plot(self, metric: str = "phenomena", *, ax: "Axes | None" = None) -> "Axes":
        return plot(self.checks, metric, ax=ax)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the tables, the figure and the files for CI, replacing an earlier comparison."""
        return save_comparison(folder, OF_CHECKS, partial(write_ranking, self))

    def __repr__(self) -> str:
        return plain_ranking(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.check_html import ranking_html

        return ranking_html(self)


def compare(
    runs: Results,
    *,
    metric: str | None = None,
    fail_under: Bounds = None,
    labels: Iterable[str] | None = None,
) -> Comparison | Ranking:
    """Compare runs with the first, or rank checks. Each may also be given as its folder.

    Runs disagree where `metric` differs, by default `polarity_changed` if all have it.
    `fail_under` is for checks: -0.02 allows the score to fall by two points from the first check's.
    """
    records, checks = open_results(runs, labels)
    if len(records) + len(checks) < 2:
        raise NegprobeError("there is nothing to compare; give two runs or more, or two checks")
    if checks:
        if metric:
            raise NegprobeError("--metric is for runs; checks are compared by their score")
        return Ranking(**vars(rank_checks(tuple(checks), as_texts(fail_under))))
    if as_texts(fail_under):
        raise NegprobeError("--fail-under is for checks; runs take --fail-over")
    return Comparison(**vars(compare_runs(tuple(records), metric or default_metric(records))))
