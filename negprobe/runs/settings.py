"""The settings and the counts of a run. These types also say what run.json must hold."""

from collections.abc import Iterable
from typing import NotRequired

# pydantic reads only this TypedDict before Python 3.12.
from typing_extensions import TypedDict

from negprobe.analysis.definitions import Reading
from negprobe.languages import Pair
from negprobe.protocols import Detector
from negprobe.runs.design import Design
from negprobe.runs.fingerprints import plugin_hash
from negprobe.signature import answers_hash, model_settings
from negprobe.translators.cache.translator import CachedTranslator
from negprobe.translators.options import ModelOptions


class RunSettings(TypedDict):
    """A key that is not required is one that a run of an earlier format may lack."""

    pair: str
    model: str
    precision: str | None
    input: str
    perturbations: list[str]
    detector: str | None
    """None if the judge read the polarity, or nothing did."""
    seed: int
    label: NotRequired[str | None]
    """The user's name for the run. It changes no number, and so is not in the signature."""
    negprobe: NotRequired[str | None]
    weights: NotRequired[str | None]
    tokenizer: NotRequired[str | None]
    answers: NotRequired[str | None]
    backend: NotRequired[str | None]
    engine: NotRequired[str | None]
    beam: NotRequired[int | None]
    batch_size: NotRequired[int | None]
    prefix: NotRequired[str | None]
    preprocess: NotRequired[str | None]
    decoding: NotRequired[str]
    prompt: NotRequired[str]
    template: NotRequired[str]
    usage: NotRequired[dict[str, int]]
    """The requests that an endpoint answered, and their tokens. These are not in the signature."""
    recipe: NotRequired[str | None]
    detector_hash: NotRequired[str | None]
    judge: NotRequired[str]
    judge_weights: NotRequired[str]
    judge_rules: NotRequired[str]
    perturbation_hashes: NotRequired[dict[str, str]]
    cues: NotRequired[str | None]
    npi: NotRequired[list[str]]
    scope: NotRequired[str | None]
    split_sentences: NotRequired[bool | None]
    keep_tokens: NotRequired[bool | None]
    limit: NotRequired[int | None]
    margin: NotRequired[float | None]


class PerturbationCounts(TypedDict):
    probed: int
    skipped: dict[str, int]
    """Sentences, by reason."""
    skipped_cues: dict[str, int]
    """Cues of the probed sentences, by reason."""


class SkippedLine(TypedDict):
    line: int
    text: str


class SentenceCounts(TypedDict):
    read: int
    probed: int
    skipped: dict[str, int]
    perturbations: dict[str, PerturbationCounts]
    skipped_examples: NotRequired[dict[str, list[SkippedLine]]]
    """For each reason, the first few lines that were skipped, or that had a cue skipped."""


class Noise(TypedDict):
    """What a precision below float32 does to a sample of the translations."""

    sample: int
    differ_from_float32: int
    differ_in_polarity: int | None
    change_with_batching: int


class UnusableExample(TypedDict):
    status: str
    source: str
    translation: str


class RunCounts(SentenceCounts):
    rows: dict[str, int]
    """By status."""
    variants: NotRequired[int]
    """With --margin, how many the rows were drawn from."""
    noise: NotRequired[Noise | None]
    unusable: NotRequired[list[UnusableExample]]
    """Only in a run that has no rates."""


def reading_of(settings: RunSettings) -> Reading:
    if settings["detector"] is not None:
        return "cues"
    return "polarity" if settings.get("judge") else "text"


def design_settings(
    design: Design, detector_name: str | None, detector: Detector | None
) -> dict[str, object]:
    """Call this before the plugins are used, since what they note down changes their hashes."""
    return {
        "perturbations": list(design.perturbations),
        "perturbation_hashes": {
            name: plugin_hash(perturbation) for name, perturbation in design.perturbations.items()
        },
        "recipe": design.recipe and design.recipe.name,
        "detector": detector_name,
        "detector_hash": None if detector is None else plugin_hash(detector),
        "cues": design.options.cues,
        "npi": list(design.options.npis),
        "limit": design.limit,
        "seed": design.seed,
    }


def translator_settings(
    translator: CachedTranslator, pair: Pair, options: ModelOptions, answers: Iterable[str]
) -> dict[str, object]:
    """`answers` are its translations, which identify a translator that negprobe can't see into."""
    return model_settings(pair, translator.info) | {
        "answers": None if translator.is_identified else answers_hash(answers),
        "keep_tokens": options.keep_tokens or None,
        "batch_size": options.batch_size,
        **({"usage": translator.usage} if translator.usage else {}),
    }
