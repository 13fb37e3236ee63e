"""The record of how a run was made, in full and in one line."""

from collections.abc import Mapping
from typing import Any

from negprobe import defaults
from negprobe.design import Design
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo
from negprobe.version import __version__

_MODEL = ("negprobe", "pair", "model", "weights", "backend", "precision", "engine", "batch_size")
_DESIGN = ("detector", "cues", "npi", "scope", "split_sentences", "keep_tokens", "limit", "margin")
_SIGNED = (*_MODEL, "beam", "prefix", "preprocess", "recipe", *_DESIGN, "seed")


def make_settings(
    input_name: str, pair: Pair, design: Design, model: ModelInfo, detector: str
) -> dict[str, Any]:
    return {
        **model_settings(pair, model),
        "input": input_name,
        "perturbations": list(design.perturbations),
        "recipe": design.recipe and design.recipe.name,
        "detector": detector,
        "cues": design.options.cues,
        "npi": list(design.options.npis),
        "limit": design.limit,
        "seed": design.seed,
    }


def model_settings(pair: Pair, model: ModelInfo) -> dict[str, Any]:
    return {
        "negprobe": __version__,
        "pair": str(pair),
        "model": model.name,
        "weights": model.weights,
        "backend": model.backend,
        "precision": model.precision,
        "engine": model.engine,
        "beam": model.beam,
        "prefix": model.prefix,
        "preprocess": model.preprocess,
    }


def make_signature(settings: Mapping[str, Any]) -> str:
    signature = "|".join(f"{key}:{value}" for key, value in _signed(settings).items())
    return " ".join(signature.split())


def differing_settings(first: Mapping[str, Any], second: Mapping[str, Any]) -> str:
    """What two signatures differ in besides the model, as text."""
    # Another model has its own prefix and preprocessing.
    is_same_model = first.get("weights") == second.get("weights")
    own = ["model", "weights", *([] if is_same_model else ["prefix", "preprocess"])]
    one, other = _signed(first), _signed(second)
    return "; ".join(
        f"{key} ({one.get(key)} and {other.get(key)})"
        for key in _SIGNED
        if key not in own and one.get(key) != other.get(key)
    )


def _signed(settings: Mapping[str, Any]) -> dict[str, Any]:
    npis = settings.get("npi", defaults.NPIS)
    values = {**settings, "npi": None if tuple(npis) == defaults.NPIS else ",".join(npis)}
    # Only below float32 do the device and the batch change the translations.
    if settings.get("precision") == "float32":
        values |= {"engine": None, "batch_size": None}
    return {key: values[key] for key in _SIGNED if values.get(key) is not None}
