"""Finding the model that the user named, and the back end that runs it."""

import os
from dataclasses import replace
from pathlib import Path

from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.plugins import load_backend
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.catalogue import builtin_models, catalogue
from negprobe.translators.devices import choose_device, torch_has_gpu
from negprobe.translators.model_files import is_sockeye, refuse_adapter, training_facts
from negprobe.translators.options import SOCKEYE_OPTIONS, ModelOptions

_HUGGING_FACE = {"ctranslate2", "transformers"}


def locate(pair: Pair, model: str | os.PathLike[str] | None) -> tuple[str, Path]:
    if model is None:
        return _recommended(pair)
    if model == "builtin":
        return _builtin(pair)
    name = os.fspath(model)
    folder = user_path(name)
    if fault := catalogue().known_bad.get(folder.name.lower()):
        better = catalogue().pairs.get(str(pair))
        warn(f"{name} {fault}" + (f"; {better.model} is recommended" if better else ""))
    if name and folder.is_dir():
        return name, folder
    if folder.exists() or not isinstance(model, str) or name.startswith(("/", ".", "~")):
        raise NegprobeError(f"the model {name!r} is not a folder; give the folder of its files")

    from negprobe.translators.huggingface.hub import download

    return name, download(name)


def _recommended(pair: Pair) -> tuple[str, Path]:
    from negprobe.translators.huggingface.hub import DownloadError, download

    name = catalogue().pairs[str(pair)].model
    try:
        return name, download(name)
    except DownloadError as error:
        if str(pair) not in builtin_models():
            raise NegprobeError(
                f"{name}, the recommended model for {pair}, could not be downloaded "
                f"({error.reason}); check the network, or give --model a folder"
            ) from error
        warn(
            f"{name} could not be downloaded ({error.reason}). Using the small built-in {pair} "
            "model instead, which suits short everyday sentences only"
        )
        return _builtin(pair)


def _builtin(pair: Pair) -> tuple[str, Path]:
    models = builtin_models()
    if str(pair) not in models:
        raise NegprobeError(
            f"there is no built-in model for {pair}, only for {', '.join(models)}; "
            "give --model a hub name or a folder"
        )
    return f"builtin-{pair}", models[str(pair)]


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
    from negprobe.translators.huggingface.ctranslate2 import CTranslate2Translator, Unsuitable
    from negprobe.translators.huggingface.engine import gpu_obstacle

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
