"""The first screen of a run's page: its verdict and its worst weakness, each with an example."""

import pandas as pd

from negprobe.analysis.metrics import ORIGINAL_DROPPED, ORIGINAL_INVENTED
from negprobe.protocols import Metric
from negprobe.reporting.expectations import expectations, symptom_of
from negprobe.reporting.pages import Card, capitalised, counted
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.run_examples import FAILURE, ORIGINALS, UNUSABLE, RunExamples
from negprobe.reporting.run_grids import Share
from negprobe.reporting.summary import surest_errors
from negprobe.reporting.tables import floor_text, overall
from negprobe.runs.record import RunRecord

_FEWEST_WORDS = 4
"""A shorter example is often a fragment, which shows little."""
_ERRORS = {
    ORIGINAL_DROPPED: "{} of the untouched negated sentences lose their negation in translation",
    ORIGINAL_INVENTED: "{} of the untouched affirmative sentences gain a negation in translation",
}


def verdict_cards(run: RunRecord, examples: RunExamples) -> list[Card]:
    if run.is_unusable:
        return _unusable(run, examples)
    return [_verdict(examples), _weakness(run, examples)]


def _verdict(examples: RunExamples) -> Card:
    """Only the untouched sentences have a right translation, so only they show errors."""
    rows = examples.measures
    shares = {metric: share for metric in _ERRORS if (share := Share.of(rows, metric)).n}
    if not shares:
        return Card("Verdict", "This run measures only change, which may be right or wrong.")

    def statement(metric: Metric) -> str:
        rate = shares[metric].rate
        return _ERRORS[metric].format(f"{rate:.1%}" if rate else "None")

    worst, *others = sorted(shares, key=lambda one: (-shares[one].low, -shares[one].n))
    basis = [
        f"This is error, so lower is better: {shares[worst].as_text()}.",
        *(f"{statement(metric)}: {shares[metric].as_text()}." for metric in others),
    ]
    if not shares[worst].rate:
        return Card("Verdict", f"{statement(worst)}.", " ".join(basis))
    (example,) = examples.at(surest_errors(rows, worst.name)[:1]).values()
    return Card(
        "Verdict",
        f"{statement(worst)}.",
        " ".join([*basis, "A right paraphrase can count too."]),
        example.lines[:1],
        {"original": ORIGINALS[worst.name]},
    )


def _weakness(run: RunRecord, examples: RunExamples) -> Card:
    """The worst is the one whose interval starts highest, so a handful of rows can't win.

    A rate that lies within the interval of its noise floor is no weakness.
    """
    rates = overall(run.rates).set_index(["perturbation", "metric"]).to_dict("index")
    candidates, is_noise = [], False
    for name, expectation in expectations(run).items():
        if not (symptom := symptom_of(run, name, expectation)):
            continue
        metric = run.definitions.metrics[symptom.metric]
        rows = run.measures[run.measures.perturbation == name]
        rows = rows if metric.good else rows[~rows.has_other_cues]
        rows = rows.assign(**{metric.name: rows[metric.name] == symptom.value})
        share = Share.of(rows, metric)
        floor_high = rates.get((name, metric.name), {}).get("floor_high", 0)
        if symptom.value and 0 < share.rate <= floor_high:
            is_noise = True
        elif share.rate > 0:
            candidates.append((share, name, symptom, metric, rows))
    if not candidates and run.measures.original_negated.isna().all():
        return Card("Worst weakness", "None can be named, since no polarity is known.")
    if not candidates and is_noise:
        return Card("Worst weakness", "No perturbation changed polarity more than chance does.")
    if not candidates:
        return Card("Worst weakness", "No perturbation changed a polarity that it should not have.")
    share, name, symptom, metric, rows = max(candidates, key=lambda found: found[0].low)
    action = run.definitions.experiments[name].action
    statement = f"After {action}, {symptom.clause} in {share.rate:.1%} of cases."
    if metric.good:
        kind = "error, so lower is better"
    elif expectations(run)[name].good:
        kind = "change, and lower is better"
    else:
        kind = "change, which may be right or wrong"
    basis = f"This is {kind}: {share.as_text()}."
    if symptom.value and (floor := floor_text(rates[name, metric.name])):
        basis += f" Its noise floor, with nothing perturbed, is {floor}."
    (example,) = examples.at([_plainest(rows[rows[metric.name].fillna(False)])]).values()
    filters = {"result": FAILURE, "perturbation": name}
    return Card("Worst weakness", statement, basis, example.lines, filters)


def _plainest(rows: pd.DataFrame) -> int:
    """Find the smallest move in the shortest whole sentence."""
    keys = rows.assign(reach=rows.distance.abs(), is_fragment=rows.length < _FEWEST_WORDS)
    return int(keys.sort_values(["reach", "is_fragment", "length"]).index[0])


def _unusable(run: RunRecord, examples: RunExamples) -> list[Card]:
    statuses = {status: n for status, n in run.counts["rows"].items() if status != "ok"}
    total, worst = sum(run.counts["rows"].values()), max(statuses, key=statuses.__getitem__)
    return [
        Card(
            "Verdict",
            f"There are no rates, because {sum(statuses.values()):,} of the "
            f"{counted(total, 'row')} are unusable.",
            "Check that the translator works and suits the pair, and run it again.",
        ),
        Card(
            "Commonest cause",
            f"{capitalised(describe_reason(worst))}.",
            f"This holds for {statuses[worst]:,} of the {counted(total, 'row')}.",
            examples.unusable_lines(worst, 2),
            {"outcome": UNUSABLE},
        ),
    ]
