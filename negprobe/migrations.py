"""Reading runs of formats 1 and 2, which were saved without their definitions."""

from collections.abc import Container, Iterable
from dataclasses import replace

import pandas as pd

from negprobe.analysis.definitions import Definitions, Experiment
from negprobe.analysis.metrics import CHANGES, SCOPE_CHANGED, UNTOUCHED
from negprobe.protocols import Metric

# What those formats meant by each name. Their rates are computed as they were when saved.
_EXPERIMENTS = [
    Experiment("shuffle", "moving the cue", "negated"),
    Experiment("shuffle-control", "moving another word", "negated"),
    Experiment("remove", "deleting the cue", "negated"),
    Experiment("remove-control", "deleting another word", "negated"),
    Experiment(
        "npi", "deleting the cue beside a polarity item", "negated", (), "npi-ablate", "remove"
    ),
    Experiment("npi-ablate", "deleting the cue and neutralising the item", "negated"),
    Experiment("insert", "inserting a negation", "affirmative", ("stayed_affirmative",)),
    Experiment("npi-licensed", "adding a polarity item", "affirmative", ("negation_invented",)),
]
_METRICS = [
    *(replace(metric, no_other_cues=False) for metric in CHANGES),
    Metric(
        "stayed_affirmative",
        "Stayed affirmative",
        "the translation stays affirmative",
        good="lower",
        original_negated=False,
    ),
    Metric("negation_invented", "Negation invented", "the translation is negated", good="lower"),
    SCOPE_CHANGED,
]


def definitions_before_format_3(
    perturbations: Iterable[str], columns: Container[str]
) -> Definitions:
    """`columns` are those of the saved rows."""
    names = list(perturbations)
    known = {experiment.name: experiment for experiment in _EXPERIMENTS}
    experiments = {}
    for name in names:
        experiment = known.get(name, Experiment(name, f"the perturbation {name}", "negated"))
        control = experiment.control or f"{name}-control"
        experiments[name] = replace(
            experiment,
            control=control if control in names else None,
            baseline=experiment.baseline if experiment.baseline in names else None,
        )
    # Every run has the metrics of change, and only some have the others.
    wanted = {metric.name for metric in CHANGES}
    wanted |= {name for experiment in experiments.values() for name in experiment.own_metrics}
    wanted |= {SCOPE_CHANGED.name} if SCOPE_CHANGED.name in columns else set()
    metrics = {metric.name: metric for metric in _METRICS if metric.name in wanted}
    return Definitions(experiments, metrics)


def with_untouched_metrics(measures: pd.DataFrame, definitions: Definitions) -> pd.DataFrame:
    """Add `original_dropped` and `original_invented` where a run lacks them.

    A gate needs them of its baseline, which may be older than they are.
    """
    negated = [one.name for one in definitions.experiments.values() if one.originals == "negated"]
    rows = measures.assign(original_has_cue=measures.perturbation.isin(negated))
    missing = {
        metric.name: metric.value(rows).astype("boolean").where(measures.ok)
        for metric in UNTOUCHED.values()
        if metric.value and metric.name not in measures
    }
    return measures.assign(**missing)
