"""One table of chosen metrics over several runs or checks, with headings for a paper's reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.metrics import POLARITY_UNSURE
from negprobe.checks.outcomes import ERRORS
from negprobe.checks.record import CheckRecord, Rate, by_phenomenon
from negprobe.errors import unknown, warn
from negprobe.reporting.tables import Table, export, overall, spreadsheet_csv
from negprobe.runs.comparison import default_metric
from negprobe.runs.labels import run_labels
from negprobe.runs.record import RunRecord

_OUTCOMES = {"score": "passed"} | {kind: kind for kind in ERRORS}
_CHECK_METRICS = (*_OUTCOMES, "errors", "phenomena", "weakest")
_ARROWS = {"lower": " ↓", "higher": " ↑", None: ""}
_LATEX_ARROWS = str.maketrans({"↓": r"$\downarrow$", "↑": r"$\uparrow$"})
_CORNER = "% (95% interval)"
_ABSENT = "–"
_LONGEST_ACTION = 25
"""A heading has the perturbation's name in place of a longer action, so that it fits a page."""


@dataclass(frozen=True)
class Quantity:
    """One metric of one perturbation, of one phenomenon or of a whole run or check."""

    metric: str
    group: str | None
    """The perturbation or the phenomenon."""
    heading: str
    values: Sequence[Rate | str | None]
    """There is one for each run or check. It is None where nothing was measured."""


def run_quantities(runs: Sequence[RunRecord], choices: Sequence[str]) -> list[Quantity]:
    """Each choice is METRIC, for all perturbations that have it, or PERTURBATION:METRIC."""
    if not choices:
        untouched = [name for run in runs for name in run.untouched.metric]
        choices = [*dict.fromkeys(untouched), default_metric(runs)]
        if any(POLARITY_UNSURE.name in run.definitions.metrics for run in runs):
            choices = [*choices, POLARITY_UNSURE.name]
    return [quantity for choice in choices for quantity in _of_runs(runs, choice)]


def _of_runs(runs: Sequence[RunRecord], choice: str) -> Iterator[Quantity]:
    # A plugin's name may have a colon of its own.
    named, _, name = choice.rpartition(":")
    actions = {
        experiment.name: experiment.action
        for run in runs
        for experiment in run.definitions.experiments.values()
    }
    if named and named not in actions:
        raise unknown("perturbation", named, actions)
    fitting = {
        (perturbation, metric.name): metric
        for run in runs
        for perturbation in run.definitions.experiments
        if named in ("", perturbation)
        for metric in run.definitions.metrics_of(perturbation)
    }
    found = {perturbation: metric for (perturbation, key), metric in fitting.items() if key == name}
    if not found:
        raise unknown("metric", name, {key for _, key in fitting})
    defined = (run.definitions.metrics.get(name) for run in runs)
    if len(shares := {metric.denominator for metric in defined if metric}) > 1:
        warn(f"the runs count {name} differently: over {', and over '.join(sorted(shares))}")
    for perturbation, metric in found.items():
        arrow = _ARROWS[metric.good]
        if not named and any(name in set(run.untouched.metric) for run in runs):
            values = [_rate_in(run.untouched, name) for run in runs]
            yield Quantity(name, None, metric.label + arrow, values)
            return
        action = actions[perturbation]
        is_ambiguous = list(actions.values()).count(action) > 1
        if metric.per_sentence or is_ambiguous or len(action) > _LONGEST_ACTION:
            heading = f"{metric.label} ({perturbation})"
        else:
            heading = f"{metric.label} after {action}"
        values = _rates_of([run.rates for run in runs], perturbation, name)
        yield Quantity(name, perturbation, heading + arrow, values)
        floors = _rates_of([run.noise_floor for run in runs], perturbation, name)
        if any(floors) and any(run.is_noisy for run in runs):
            yield Quantity(f"{name}_floor", perturbation, f"{heading}: noise floor", floors)


def _rates_of(tables: Sequence[pd.DataFrame], perturbation: str, metric: str) -> list[Rate | None]:
    return [_rate_in(overall(part[part.perturbation == perturbation]), metric) for part in tables]


def _rate_in(rates: pd.DataFrame, metric: str) -> Rate | None:
    found = rates[(rates.metric == metric) & (rates.n > 0)].to_dict("records")
    return Rate(*(found[0][field] for field in Rate._fields)) if found else None


def check_quantities(checks: Sequence[CheckRecord], choices: Sequence[str]) -> list[Quantity]:
    """Each choice is a metric of all items, or a phenomenon, or PHENOMENON:METRIC."""
    choices = choices or ["score", "weakest"]
    return [quantity for choice in choices for quantity in _of_checks(checks, choice)]


def _of_checks(checks: Sequence[CheckRecord], choice: str) -> list[Quantity]:
    parts = [by_phenomenon(check.rows) for check in checks]
    phenomena = list(dict.fromkeys(name for part in parts for name in part))

    def quantity(phenomenon: str | None, metric: str) -> Quantity:
        rows = [
            part.get(phenomenon) if phenomenon else check.rows
            for check, part in zip(checks, parts, strict=True)
        ]
        values = [None if items is None else Rate.of(items, _OUTCOMES[metric]) for items in rows]
        heading = metric.capitalize() + (f": {phenomenon}" if phenomenon else "")
        arrow = _ARROWS["higher" if metric == "score" else "lower"]
        return Quantity(metric, phenomenon, heading + arrow, values)

    if choice == "weakest":
        names = [", ".join(check.weakest) or None for check in checks]
        return [Quantity(choice, None, "Weakest phenomena", names)]
    if choice == "phenomena":
        return [quantity(name, "score") for name in phenomena]
    if choice in phenomena and choice not in _CHECK_METRICS:
        return [quantity(choice, "score")]
    named, _, metric = choice.rpartition(":")
    if named and named not in phenomena:
        raise unknown("phenomenon", named, phenomena)
    if metric not in (*_OUTCOMES, "errors"):
        fitting = [*_OUTCOMES, "errors"] if named else [*_CHECK_METRICS, *phenomena]
        raise unknown("metric of a check", metric, fitting)
    return [quantity(named or None, kind) for kind in (ERRORS if metric == "errors" else [metric])]


def overview(
    records: Sequence[RunRecord] | Sequence[CheckRecord],
    quantities: Sequence[Quantity],
    format: str,
) -> str:
    """Put the runs or the quantities across the top, whichever gives the narrower table."""
    labels = run_labels(records)
    quantities = list({(found.metric, found.group): found for found in quantities}.values())
    if format == "csv":
        group = "perturbation" if isinstance(records[0], RunRecord) else "phenomenon"
        return spreadsheet_csv(_long_form(labels, quantities).rename(columns={"group": group}))
    headings = [quantity.heading for quantity in quantities]
    values = [quantity.values for quantity in quantities]
    header, *rows = min(
        _grid(labels, headings, list(zip(*values, strict=True))),
        _grid(headings, labels, values),
        key=_width,
    )
    text = export(Table("", pd.DataFrame(rows), header, lambda row: (*row.values(),), 1), format)
    return text.translate(_LATEX_ARROWS) if format == "latex" else text


def _long_form(labels: Sequence[str], quantities: Sequence[Quantity]) -> pd.DataFrame:
    """Give a row for each quantity of each run, with its numbers unrounded."""
    records = []
    for place, label in enumerate(labels):
        for quantity in quantities:
            value = quantity.values[place]
            fields = value._asdict() if isinstance(value, Rate) else {"phenomena": value}
            records.append(
                {"label": label, "group": quantity.group, "metric": quantity.metric, **fields}
            )
    types = {"label": "str", "group": "str", "metric": "str", "n": "Int64"}
    types |= dict.fromkeys(["rate", "low", "high"], "float64")
    if any(quantity.metric == "weakest" for quantity in quantities):
        types["phenomena"] = "str"
    return pd.DataFrame(records, columns=list(types)).astype(types)


def _grid(
    side: Sequence[str], top: Sequence[str], rows: Sequence[Sequence[Rate | str | None]]
) -> list[tuple[str, ...]]:
    """Give the header and the rows. Each column of rates is followed by its `n`.

    Where the rates of a row all have the same `n`, it is given once, before them.
    """
    sizes = [{value.n for value in row if isinstance(value, Rate)} for row in rows]
    is_shared = all(len(found) <= 1 for found in sizes)
    columns = [[_CORNER if any(sizes) else "", *side]]
    if is_shared and any(sizes):
        columns.append(["n", *(f"{min(found):,}" if found else "" for found in sizes)])
    for heading, *values in zip(top, *rows, strict=True):
        columns.append([heading, *map(_cell, values)])
        if not is_shared and any(isinstance(value, Rate) for value in values):
            counts = (f"{value.n:,}" if isinstance(value, Rate) else "" for value in values)
            columns.append(["n", *counts])
    return list(zip(*columns, strict=True))


def _cell(value: Rate | str | None) -> str:
    if isinstance(value, Rate):
        return f"{100 * value.rate:.1f} ({100 * value.low:.1f}–{100 * value.high:.1f})"
    return value or _ABSENT


def _width(grid: Sequence[tuple[str, ...]]) -> int:
    return sum(2 + max(map(len, column)) for column in zip(*grid, strict=True))
