"""Which back end runs a model's folder."""

import os
from dataclasses import replace
from pathlib import Path

from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair
from negprobe.plugins import load_backend
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.devices import choose_device, torch_has_gpu
from negprobe.translators.folder import is_sockeye, refuse_adapter, training_facts
from negprobe.translators.options import SOCKEYE_OPTIONS, ModelOptions

_HUGGING_FACE = {"ctranslate2", "transformers"}


def load_folder(name: str, folder: Path, pair: Pair, options: ModelOptions) -> Translator:
    refuse_adapter(folder, name)
    trained_for = training_facts(folder, name).get("pair", str(pair))
    if trained_for != str(pair):
        raise NegprobeError(
            f"the model {name!r} was trained for {trained_for}, not {pair}; check --pair"
        )
    fitting = {"sockeye"} if is_sockeye(folder) else _HUGGING_FACE
    backend = "sockeye" if options.backend == "auto" and is_sockeye(folder) else options.backend
    if backend in {"sockeye", *_HUGGING_FACE} - fitting:
        raise NegprobeError(f"the model {name!r} is no {backend} model; drop --backend")
    if backend == "sockeye":
        options.refuse(["dtype"], "a Sockeye model")
    elif backend in {"auto", *_HUGGING_FACE}:
        options.refuse([*SOCKEYE_OPTIONS, "timeout"], "a Hugging Face model")
    spec = ModelSpec(
        name,
        folder,
        str(pair),
        int(options.beam),
        options.device,
        options.prefix,
        options.batch_size,
        options.timeout,
        options.preprocess,
        options.target_preprocess,
        os.fspath(options.sockeye_python) if options.sockeye_python else None,
        options.dtype,
    )
    return _fastest(spec) if backend == "auto" else load_backend(backend)(spec)


def _fastest(spec: ModelSpec) -> Translator:
    """CTranslate2, unless it would be wrong or would leave a GPU unused."""
    from negprobe.translators.ctranslate2.engine import gpu_obstacle
    from negprobe.translators.ctranslate2.translator import CTranslate2Translator, Unsuitable

    if spec.device != "cpu" and gpu_obstacle():
        if spec.device == "cuda":
            choose_device("cuda")
        # Only CTranslate2 has int8, so for that its CPU is the one choice.
        elif spec.dtype != "int8" and torch_has_gpu():
            spec = replace(spec, device="cuda")
    try:
        return CTranslate2Translator(spec)
    except Unsuitable as error:
        if spec.dtype == "int8":
            raise
        translator = load_backend("transformers")(spec)
        warn(f"{spec.name} runs on transformers, which is slower: {error.reason}")
        return translator
