"""What a run.json must hold. Keys that negprobe doesn't read may be absent, or be added."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from negprobe.analysis.definitions import Definitions, Experiment
from negprobe.analysis.metrics import CHANGES
from negprobe.protocols import Metric

Tally = dict[str, NonNegativeInt]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class _Settings(_Strict):
    pair: str
    model: str
    precision: str | None
    input: str
    perturbations: list[str]
    detector: str
    seed: int
    negprobe: str | None = None
    weights: str | None = None
    backend: str | None = None
    engine: str | None = None
    beam: int | None = None
    batch_size: int | None = None
    prefix: str | None = None
    preprocess: str | None = None
    cues: str | None = None
    npi: list[str] = []
    scope: str | None = None
    split_sentences: bool | None = None
    keep_tokens: bool | None = None
    limit: int | None = None
    margin: float | None = None
    recipe: str | None = None
    tokenizer: str | None = None
    answers: str | None = None
    detector_hash: str | None = None
    perturbation_hashes: dict[str, str] = {}


class _PerturbationCounts(_Strict):
    probed: NonNegativeInt
    skipped: Tally
    skipped_cues: Tally


class _Noise(_Strict):
    sample: NonNegativeInt
    differ_from_float32: NonNegativeInt
    differ_in_polarity: NonNegativeInt
    change_with_batching: NonNegativeInt


class _Fault(_Strict):
    status: str
    source: str
    translation: str


class _Counts(_Strict):
    read: NonNegativeInt
    probed: NonNegativeInt
    skipped: Tally
    perturbations: Annotated[dict[str, _PerturbationCounts], Field(min_length=1)]
    rows: Annotated[Tally, Field(min_length=1)]
    variants: NonNegativeInt = 0
    noise: _Noise | None = None
    unusable: list[_Fault] = []


class _Versioned(_Strict):
    format_version: Annotated[int, Field(ge=1)]


class _Record(_Versioned):
    rows_sha256: str = ""
    signature: str
    settings: _Settings
    counts: _Counts
    warnings: list[str]


class _Experiment(_Strict):
    name: str
    action: str
    originals: Literal["negated", "affirmative"] | None
    own_metrics: Annotated[tuple[str, ...], Field(strict=False)]
    control: str | None
    baseline: str | None


class _Metric(_Strict):
    name: str
    label: str
    definition: str
    good: Literal["lower", "higher"] | None
    original_negated: bool | None
    no_other_cues: bool
    per_sentence: bool


class _Definitions(_Strict):
    experiments: list[_Experiment]
    metrics: list[_Metric]


class _Format3(_Strict):
    rows_sha256: str
    definitions: _Definitions


Model = TypeVar("Model", bound=BaseModel)


def format_of(record: Any) -> int:
    """Read only the format's number, since a newer format may differ in all the rest."""
    return _validated(_Versioned, record).format_version


def check_record(record: Any) -> None:
    """Raise a ValueError that names the first key that is missing or of the wrong type."""
    checked = _validated(_Record, record)
    if missing := set(checked.settings.perturbations) - set(checked.counts.perturbations):
        raise ValueError(f"run.json lacks counts.perturbations.{min(missing)}")


def definitions_of(record: Any) -> Definitions:
    """The definitions in a checked record of format 3 or later."""
    saved = _validated(_Format3, record).definitions
    experiments = {one.name: Experiment(**dict(one)) for one in saved.experiments}
    metrics = {one.name: Metric(**dict(one)) for one in saved.metrics}
    missing = {*record["settings"]["perturbations"]} - {*experiments}
    missing |= {metric.name for metric in CHANGES} - {*metrics}
    if missing:
        raise ValueError(f"run.json lacks the definition of {min(missing)}")
    return Definitions(experiments, metrics)


def _validated(model: type[Model], record: Any) -> Model:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "its content"
        fault = "lacks" if first["type"] == "missing" else "has a wrong value for"
        raise ValueError(f"run.json {fault} {key}") from error
