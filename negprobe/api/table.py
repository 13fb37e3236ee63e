"""`table`: chosen metrics of several runs or checks, side by side."""

from collections.abc import Iterable

from negprobe.api.results import Results, open_results
from negprobe.errors import warn
from negprobe.reporting.overview import check_quantities, overview, run_quantities
from negprobe.runs.labels import run_labels
from negprobe.signature import judged_alike


def table(
    runs: Results,
    metrics: str | Iterable[str] | None = None,
    *,
    labels: str | Iterable[str] | None = None,
    format: str = "markdown",
) -> str:
    """Give one table over runs, or over checks, or their folders, as markdown, latex or csv.

    A metric of runs is METRIC or PERTURBATION:METRIC, as in "shuffle:polarity_changed". A metric
    of checks is "score", "errors", "phenomena", "weakest", or one such as "never:dropped".
    """
    chosen = [metrics] if isinstance(metrics, str) else [] if metrics is None else list(metrics)
    loaded, checks = open_results(runs, labels)
    records = checks or loaded
    quantities = check_quantities(checks, chosen) if checks else run_quantities(loaded, chosen)
    text = overview(records, quantities, format)
    for place, label in enumerate(run_labels(records)):
        for message in records[place].warnings:
            warn(f"{label}: {message}")
    if len({tuple(sorted(check.rows.negative)) for check in checks}) > 1:
        warn("the checks are of different items; negprobe compare pairs those that they share")
    if not all(judged_alike(records[0].settings, record.settings) for record in records):
        warn("the results were judged in different ways; make them with the same --judge")
    return text
