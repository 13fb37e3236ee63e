"""What a good translator would do under each perturbation, and so which direction is good.

A run measures change, which is right after a negation is deleted and suspect after one is moved.
The source language's detector tells these apart, so a plugin need declare nothing.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from negprobe.analysis.metrics import POLARITY_UNSURE
from negprobe.plugins import detectors_by_language, load_detector
from negprobe.protocols import Detector, Metric
from negprobe.runs.record import RunRecord

_INSPECTED = 100
_MAJORITY = 2 / 3


class Symptom(NamedTuple):
    """The value of a metric that counts against the translator, and a clause that says it."""

    metric: str
    value: bool
    clause: str


@dataclass(frozen=True, eq=False)
class Expectation:
    text: str
    good: dict[str, Literal["lower", "higher"]]
    """The good direction of those metrics of change that have one."""
    symptom: Symptom

    def direction(self, metric: Metric) -> str:
        if metric.name == POLARITY_UNSURE.name:
            return "What the judge left out: lower is better"
        if metric.good:
            return f"Error: {metric.good} is better"
        good = self.good.get(metric.name)
        return f"Change: {good} is better" if good else "Change: neither way is better"


_LOSSES = ("no_cue", "negation_lost", "fewer_cues")
_FLIPPED = Symptom("polarity_changed", True, "the translation's polarity changes")
_KEPT = Expectation(
    "The variants keep their negation, so less change of polarity is better.",
    dict.fromkeys(["polarity_changed", *_LOSSES], "lower"),
    Symptom("negation_lost", True, "the translation loses its negation"),
)
_REMOVED = Expectation(
    "The variants lose a negation, so more change of polarity is better.",
    dict.fromkeys(["affected", "polarity_changed", *_LOSSES], "higher"),
    Symptom("negation_lost", False, "the translation is still negated"),
)
_ADDED = Expectation(
    "The variants gain a negation, so their translations should gain one too.",
    {"affected": "higher", "polarity_changed": "higher", **dict.fromkeys(_LOSSES, "lower")},
    Symptom("no_cue", True, "the translation is not negated"),
)
_AFFIRMATIVE = Expectation(
    "The variants stay affirmative, so their translations should too.",
    {"polarity_changed": "lower", "no_cue": "higher"},
    _FLIPPED,
)
_UNKNOWN = Expectation("Such a change may be right or wrong.", {}, _FLIPPED)


def expectations(run: RunRecord) -> dict[str, Expectation]:
    """Give one for each perturbation that has rows, by what most of its variants do."""

    def compute() -> dict[str, Expectation]:
        groups = {
            str(name): rows.index
            for name, rows in run.measures[["perturbation"]].groupby("perturbation")
        }
        if "default" not in detectors_by_language().get(run.pair.source, []):
            return dict.fromkeys(groups, _UNKNOWN)
        detector = load_detector("default", run.pair.source)
        spread = (places[:: len(places) // _INSPECTED + 1] for places in groups.values())
        rows = run.store.take(np.concatenate(list(spread)), ["perturbation", "original", "source"])
        return {name: _usual(rows[rows.perturbation == name], detector) for name in groups}

    return run.store.derived("expectations", compute)


def symptom_of(run: RunRecord, perturbation: str, expectation: Expectation) -> Symptom | None:
    """A perturbation's own metric of error, if it has one, says best what goes wrong.

    Without one, a run that has no polarity has no symptom.
    """
    for name in run.definitions.experiments[perturbation].own_metrics:
        metric = run.definitions.metrics[name]
        if metric.good == "lower":
            return Symptom(name, True, metric.definition)
        if metric.good == "higher":
            return Symptom(name, False, f"it is not the case that {metric.definition}")
    return expectation.symptom if expectation.symptom.metric in run.definitions.metrics else None


def _usual(rows: pd.DataFrame, detector: Detector) -> Expectation:
    def expected(original: str, source: str) -> Expectation:
        before, after = detector.detect(original).count, detector.detect(source).count
        if before == after:
            return _KEPT if after else _AFFIRMATIVE
        return _REMOVED if after < before else _ADDED

    ((usual, count),) = Counter(map(expected, rows.original, rows.source)).most_common(1)
    return usual if count >= _MAJORITY * len(rows) else _UNKNOWN
