"""What a run measures: its experiments and their metrics, as data that is saved with the run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from negprobe.analysis.metrics import CHANGES, POLARITY_UNSURE, SCOPE_CHANGED, UNTOUCHED
from negprobe.errors import NegprobeError
from negprobe.protocols import Metric, Perturbation

Reading = Literal["cues", "polarity", "text"]
"""The most that a run knows of its translations: by a detector, by the judge, or with neither."""

_CORE = {
    metric.name: metric
    for metric in [*UNTOUCHED.values(), *CHANGES, POLARITY_UNSURE, SCOPE_CHANGED]
}
# The other columns of the rows and of the tables that are made from them.
_TAKEN_NAMES = {
    *("sentence_id", "cue_index", "perturbation", "distance", "npi", "other_cues", "original"),
    *("source", "original_translation", "translation", "original_negated", "negated", "status"),
    *("original_cue_count", "cue_count", "original_has_cue", "weight", "in_scope"),
    *("original_negated_span", "negated_span", "has_other_cues", "length", "ok", "unit", "point"),
    *("text", "run", "original_cue_spans", "cue_spans", "as_written", "original_status"),
}


@dataclass(frozen=True)
class Experiment:
    """What a perturbation declares about itself; see `protocols.Perturbation`."""

    name: str
    action: str
    originals: str | None
    own_metrics: list[str] = field(default_factory=list)
    control: str | None = None
    baseline: str | None = None
    """Both name experiments of the same run."""


@dataclass(frozen=True)
class Definitions:
    experiments: dict[str, Experiment]
    metrics: dict[str, Metric]
    """In the order in which they are shown."""

    def metrics_of(self, perturbation: str) -> list[Metric]:
        experiment = self.experiments[perturbation]
        of_others = {name for other in self.experiments.values() for name in other.own_metrics}
        of_others -= set(experiment.own_metrics)
        if experiment.originals:
            of_others |= {m.name for kind, m in UNTOUCHED.items() if kind != experiment.originals}
        return [metric for name, metric in self.metrics.items() if name not in of_others]

    def controlled_by(self, control: str) -> str | None:
        """The perturbation that `control` is the control for, if it is one."""
        return next(
            (
                experiment.name
                for experiment in self.experiments.values()
                if experiment.control == control
            ),
            None,
        )

    def limited_to(self, reading: Reading) -> "Definitions":
        """Keep the metrics that such a reading can give."""
        metrics = {name: metric for name, metric in self.metrics.items() if fits(metric, reading)}
        if reading == "polarity":
            metrics[POLARITY_UNSURE.name] = POLARITY_UNSURE
        experiments = {
            name: replace(
                experiment, own_metrics=[own for own in experiment.own_metrics if own in metrics]
            )
            for name, experiment in self.experiments.items()
        }
        return Definitions(experiments, metrics)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the metrics' functions, so that a finished run can go to another process."""
        metrics = {name: replace(metric, value=None) for name, metric in self.metrics.items()}
        return {"experiments": self.experiments, "metrics": metrics}

    def as_record(self) -> dict[str, Any]:
        """For JSON. A saved run holds each metric's values, and so needs none of its code."""
        metrics = (vars(metric).items() for metric in self.metrics.values())
        return {
            "experiments": [asdict(experiment) for experiment in self.experiments.values()],
            "metrics": [
                {key: item for key, item in fields if key != "value"} for fields in metrics
            ],
        }


def fits(metric: Metric, reading: Reading) -> bool:
    """A plugin's metric that reads a column which is not known is null, like that column."""
    if reading == "text":
        return metric.name == "affected" or (
            metric.name not in _CORE and metric.original_negated is None
        )
    return reading == "cues" or metric.name not in ("fewer_cues", SCOPE_CHANGED.name)


def declared_by(
    perturbations: Mapping[str, Perturbation], *, scoped: bool = False, all_rows: bool = False
) -> Definitions:
    """The definitions of a run of `perturbations`, which are keyed by their names in the rows.

    `scoped` adds the metric of --scope. `all_rows` counts originals with several negations in
    every metric, as Trinh (2021) does.
    """
    # A perturbation that was chosen as module:attribute is also found by the name that it declares.
    known_as = {_text(plugin, "name") or name: name for name, plugin in perturbations.items()}
    known_as |= {name: name for name in perturbations}
    experiments = {}
    own_metrics: dict[str, Metric] = {}
    for name, plugin in perturbations.items():
        metrics = _declared_metrics(name, plugin)
        for metric in metrics:
            if own_metrics.setdefault(metric.name, metric) != metric:
                raise NegprobeError(f"two metrics are called {metric.name!r}; rename one")
        controls = [f"{name}-control", _text(plugin, "control"), f"{_text(plugin, 'name')}-control"]
        originals = _text(plugin, "originals")
        experiments[name] = Experiment(
            name,
            action=_text(plugin, "action") or f"the perturbation {name}",
            originals=originals if originals in UNTOUCHED else None,
            own_metrics=[metric.name for metric in metrics],
            control=next((known_as[control] for control in controls if control in known_as), None),
            baseline=known_as.get(_text(plugin, "baseline")),
        )
    kinds = {experiment.originals for experiment in experiments.values()}
    untouched = [metric for kind, metric in UNTOUCHED.items() if kinds & {kind, None}]
    metrics = [*untouched, *CHANGES, *own_metrics.values(), *([SCOPE_CHANGED] if scoped else [])]
    if all_rows:
        metrics = [replace(metric, no_other_cues=False) for metric in metrics]
    return Definitions(experiments, {metric.name: metric for metric in metrics})


def _text(plugin: object, attribute: str) -> str:
    """Declarations are optional, so an attribute of another type is the plugin's own business."""
    value = getattr(plugin, attribute, "")
    return value if isinstance(value, str) else ""


def _declared_metrics(name: str, plugin: object) -> list[Metric]:
    declared = getattr(plugin, "metrics", ())
    items = declared if isinstance(declared, list | tuple) else [declared]
    metrics = [item for item in items if isinstance(item, Metric)]
    for metric in metrics:
        if not metric.name.isidentifier() or metric.name in {*_CORE, *_TAKEN_NAMES}:
            raise NegprobeError(
                f"{name} can't have a metric called {metric.name!r}; "
                "give it a name of letters and underscores that no column of the rows has"
            )
        if metric.value is None:
            raise NegprobeError(f"the metric {metric.name!r} of {name} has no `value` function")
    return metrics
