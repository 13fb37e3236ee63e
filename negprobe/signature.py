"""The record of how a run was made, in full and in one line."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from negprobe import defaults
from negprobe.files import text_hash
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo
from negprobe.version import __version__

_MODEL = ("model", "weights", "tokenizer", "answers")
_CHAT = ("decoding", "prompt", "template")
_SIGNED = (
    *("negprobe", "pair", *_MODEL),
    *("backend", "precision", "engine", "batch_size", "beam", "prefix", "preprocess"),
    *_CHAT,
    *("suite", "items", "judge", "judge_weights", "judge_rules", "all_lines"),
    *("recipe", "detector", "detector_hash", "perturbation_hash", "cues", "npi", "scope"),
    *("split_sentences", "keep_tokens", "limit", "margin", "seed"),
)


def answers_hash(translations: Iterable[str]) -> str:
    """What stands in a signature for the weights of a translator that negprobe can't see into."""
    digest = hashlib.sha256()
    for translation in translations:
        digest.update(f"{translation}\n".encode(errors="replace"))
    return text_hash(digest.hexdigest())


def model_settings(pair: Pair, model: ModelInfo) -> dict[str, Any]:
    return {
        "negprobe": __version__,
        "pair": str(pair),
        "model": model.name,
        "weights": model.weights,
        "tokenizer": model.tokenizer,
        "backend": model.backend,
        "precision": model.precision,
        "engine": model.engine,
        "beam": model.beam,
        "prefix": model.prefix,
        "preprocess": model.preprocess,
        **{key: value for key in _CHAT if (value := getattr(model, key))},
    }


def make_signature(settings: Mapping[str, Any]) -> str:
    signature = "|".join(f"{key}:{value}" for key, value in _signed(settings).items())
    return " ".join(signature.split())


def differing_settings(first: Mapping[str, Any], second: Mapping[str, Any]) -> str:
    """What two signatures differ in besides the model, as text."""
    # Another model has its own prefix, preprocessing and chat template.
    is_same_model = first.get("weights") == second.get("weights")
    of_the_model = [] if is_same_model else ["prefix", "preprocess", "template"]
    ignored = {*_MODEL, "perturbation_hash", *of_the_model}
    if not (first.get("prompt") and second.get("prompt")):
        ignored.update(_CHAT)
    first_values, second_values = _signed(first), _signed(second)
    # Another detector has another hash anyway, and runs of formats 1 and 2 have none.
    if (
        first_values.get("detector") != second_values.get("detector")
        or "detector_hash" not in first_values.keys() & second_values
    ):
        ignored.add("detector_hash")
    found = [
        f"{key} ({first_values.get(key)} and {second_values.get(key)})"
        for key in _SIGNED
        if key not in ignored and first_values.get(key) != second_values.get(key)
    ]
    hashes, other_hashes = (run.get("perturbation_hashes", {}) for run in [first, second])
    edited = [name for name, digest in hashes.items() if other_hashes.get(name, digest) != digest]
    return "; ".join([*found, *(f"the code or settings of {name}" for name in edited)])


def judged_alike(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Whether both results had the same inference model or none, and both or neither a detector."""
    one, other = (
        (settings.get("judge_weights"), settings["detector"] is None)
        for settings in [first, second]
    )
    return one == other


def _signed(settings: Mapping[str, Any]) -> dict[str, Any]:
    npis = settings.get("npi", defaults.NPIS)
    values = {**settings, "npi": None if tuple(npis) == defaults.NPIS else ",".join(npis)}
    if hashes := settings.get("perturbation_hashes"):
        values["perturbation_hash"] = text_hash(repr(sorted(hashes.values())))
    if prompt := settings.get("prompt"):
        values["prompt"] = text_hash(prompt)
    # Only below float32 do the device and the batch change the translations.
    if settings.get("precision") == "float32":
        values |= {"engine": None, "batch_size": None}
    return {key: values[key] for key in _SIGNED if values.get(key) is not None}
