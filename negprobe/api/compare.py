"""`compare`: how runs differ from the first of them, on the sentences that they share."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.api.results import Run, load, plot
from negprobe.errors import NegprobeError
from negprobe.reporting.files import write_comparison
from negprobe.reporting.summary import plain_comparison
from negprobe.runs.comparison import ComparisonRecord, compare_runs

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ComparisonRecord):
    """Each run against the first."""

    def plot(self, metric: str = "polarity_changed", *, ax: "Axes | None" = None) -> "Axes":
        return plot(self.runs, metric, ax=ax)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the two tables and the figures, replacing those of an earlier comparison."""
        return write_comparison(self, folder)

    def __repr__(self) -> str:
        return plain_comparison(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.html import comparison_html

        return comparison_html(self)


def compare(
    runs: Iterable[Run | str | os.PathLike[str]], *, metric: str = "polarity_changed"
) -> Comparison:
    """Compare runs, or their folders, with the first. They disagree where `metric` differs."""
    is_one = isinstance(runs, Run | str | os.PathLike)
    loaded = () if is_one else tuple(run if isinstance(run, Run) else load(run) for run in runs)
    if len(loaded) < 2:
        raise NegprobeError("there is nothing to compare; give two runs or more")
    return Comparison(**vars(compare_runs(loaded, metric)))
