"""Reading run.json in each of its formats.

Format 2 adds weights to the rows. Format 3 adds the definitions, which for earlier runs are made up
here from what their names meant. A key that negprobe doesn't read may be absent, or be added.
"""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Annotated, Any, Literal, NotRequired, TypeVar, cast

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from negprobe.analysis.definitions import Definitions, Experiment, fits
from negprobe.analysis.metrics import CHANGES, SCOPE_CHANGED
from negprobe.protocols import Metric
from negprobe.runs.floor import Repeats
from negprobe.runs.settings import RunCounts, RunSettings, reading_of

Shape = TypeVar("Shape")


class _Versioned(TypedDict):
    format_version: Annotated[int, Field(ge=1)]


class RunFile(_Versioned):
    rows_sha256: NotRequired[str]
    signature: str
    settings: RunSettings
    counts: RunCounts
    warnings: list[str]
    repeats: NotRequired[Repeats]


class _SavedMetric(TypedDict):
    name: str
    label: str
    definition: str
    good: Literal["lower", "higher"] | None
    original_negated: bool | None
    no_other_cues: bool
    per_sentence: bool


class _SavedExperiment(TypedDict):
    name: str
    action: str
    originals: Literal["negated", "affirmative"] | None
    own_metrics: list[str]
    control: str | None
    baseline: str | None


class _SavedDefinitions(TypedDict):
    experiments: list[_SavedExperiment]
    metrics: list[_SavedMetric]


class _Format3(TypedDict):
    rows_sha256: str
    definitions: _SavedDefinitions


def format_of(content: Any, file: str = "run.json") -> int:
    """Read only the format's number, since a newer format may differ in all the rest."""
    return validated(_Versioned, content, file)["format_version"]


def checked(content: Any) -> RunFile:
    """Raise a ValueError that names the first key that is missing or of the wrong type."""
    file = validated(RunFile, content)
    names, counts = file["settings"]["perturbations"], file["counts"]
    if missing := set(names) - set(counts["perturbations"]):
        raise ValueError(f"run.json lacks counts.perturbations.{min(missing)}")
    if not counts["rows"]:
        raise ValueError("run.json has a wrong value for counts.rows")
    # The content itself is returned, since validation drops the keys that it doesn't know.
    return cast(RunFile, content)


def definitions_of(file: RunFile, columns: Container[str]) -> Definitions:
    """`columns` are those of the saved rows."""
    names = file["settings"]["perturbations"]
    if file["format_version"] < 3:
        return _definitions_before_format_3(names, columns)
    saved = validated(_Format3, file)["definitions"]
    experiments = {fields["name"]: Experiment(**fields) for fields in saved["experiments"]}
    metrics = {fields["name"]: Metric(**fields) for fields in saved["metrics"]}
    missing = set(names) - set(experiments)
    reading = reading_of(file["settings"])
    missing |= {metric.name for metric in CHANGES if fits(metric, reading)} - set(metrics)
    if missing:
        raise ValueError(f"run.json lacks the definition of {min(missing)}")
    return Definitions(experiments, metrics)


def validated(shape: type[Shape], content: Any, file: str = "run.json") -> Shape:
    try:
        return TypeAdapter(shape).validate_python(content, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "its content"
        fault = "lacks" if first["type"] == "missing" else "has a wrong value for"
        raise ValueError(f"{file} {fault} {key}") from error


# What formats 1 and 2 meant by each name. Their rates are computed as they were when saved.
_EXPERIMENTS = [
    Experiment("shuffle", "moving the cue", "negated"),
    Experiment("shuffle-control", "moving another word", "negated"),
    Experiment("remove", "deleting the cue", "negated"),
    Experiment("remove-control", "deleting another word", "negated"),
    Experiment(
        "npi", "deleting the cue beside a polarity item", "negated", [], "npi-ablate", "remove"
    ),
    Experiment("npi-ablate", "deleting the cue and neutralising the item", "negated"),
    Experiment("insert", "inserting a negation", "affirmative", ["stayed_affirmative"]),
    Experiment("npi-licensed", "adding a polarity item", "affirmative", ["negation_invented"]),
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


def _definitions_before_format_3(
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
