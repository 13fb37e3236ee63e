"""Finding the model that the user named, and the back end that runs it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

from negprobe.errors import NegprobeError, unknown, warn
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.plugins import load_backend
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.assembly import merged_model, with_tokenizer
from negprobe.translators.catalogue import builtin_models, catalogue
from negprobe.translators.devices import choose_device, gpu_obstacle, torch_has_gpu
from negprobe.translators.model_files import (
    ADAPTER_CONFIG,
    is_adapter,
    is_ctranslate2,
    is_sockeye,
    read_json,
    training_facts,
    weight_files,
)
from negprobe.translators.options import HUGGING_FACE, OPTIONS, SOCKEYE, ModelOptions
from negprobe.translators.other_toolkits import refuse_argos, refuse_marian

_Backend = Callable[[ModelSpec], Translator]


def locate(pair: Pair, model: str | os.PathLike[str] | None) -> tuple[str, Path]:
    """Give the name and the folder of a model, after downloading it if it is on the hub.

    For an adapter, or a checkpoint without its tokenizer, that is a whole model in the cache.
    """
    if model is None:
        return _recommended(pair)
    if model == "builtin":
        return _builtin(pair)
    name = os.fspath(model)
    return name, _whole(pair, name, _find(pair, model))


def _find(pair: Pair, model: str | os.PathLike[str]) -> Path:
    name = os.fspath(model)
    folder = user_path(name)
    if fault := catalogue().known_bad.get(Path(name.partition("@")[0]).name.lower()):
        better = catalogue().pairs.get(str(pair))
        warn(f"{name} {fault}" + (f"; {better.model} is recommended" if better else ""))
    if name and folder.is_dir():
        return folder
    if folder.is_file():
        refuse_argos(folder, name)
        refuse_marian(folder, name)
    if folder.exists() or not isinstance(model, str) or name.startswith(("/", ".", "~")):
        raise NegprobeError(f"the model {name!r} is not a folder; give the folder of its files")

    from negprobe.translators.huggingface.hub import download

    return download(name)


def _whole(pair: Pair, name: str, folder: Path, adapters: tuple[Path, ...] = ()) -> Path:
    """Complete a model. `adapters` are those whose base it is."""
    if not is_adapter(folder):
        return with_tokenizer(folder, name)
    if folder.resolve() in adapters:
        raise NegprobeError("it is an adapter of itself; name the model that it was trained on")
    config = read_json(folder / ADAPTER_CONFIG, name)
    if weight_files(folder) and (folder / "config.json").exists():
        warn(
            f"{name} holds a whole model and a PEFT adapter, so the adapter is applied to it, as "
            "transformers does; if it is merged already, take the adapter's files away"
        )
        return merged_model(folder, folder, name)
    base = _base_name(folder, name, config)
    try:
        whole = _whole(pair, base, _find(pair, base), (*adapters, folder.resolve()))
    except NegprobeError as error:
        raise NegprobeError(
            f"the PEFT adapter {name!r} needs the base_model_name_or_path of its "
            f"{ADAPTER_CONFIG}, but {error}"
        ) from error
    return merged_model(folder, whole, name)


def _base_name(adapter: Path, name: str, config: Mapping[str, object]) -> str:
    base = config.get("base_model_name_or_path")
    if not (base and isinstance(base, str)):
        raise NegprobeError(
            f"the PEFT adapter {name!r} names no base model; put its folder or hub name in "
            f"{ADAPTER_CONFIG}, as base_model_name_or_path"
        )
    # A relative path began where the training was started, which is often above the adapter.
    places = [adapter.resolve(), *adapter.resolve().parents] if user_path(name).is_dir() else []
    for folder in [user_path(base), *(place / base for place in places)]:
        if (folder / "config.json").exists() or is_adapter(folder):
            return str(folder.absolute())
    return f"{base}@{config['revision']}" if config.get("revision") else base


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


def finds_model(options: ModelOptions) -> bool:
    """Whether --backend names a plugin that finds its model itself."""
    if options.has_own_backend:
        return False
    return bool(getattr(load_backend(options.backend), "finds_model", False))


def load_folder(name: str, folder: Path, pair: Pair, options: ModelOptions) -> Translator:
    """Load a folder with the back end that the user chose, or else with the one that suits it."""
    facts = training_facts(folder, name)
    trained_for = facts.get("pair", str(pair))
    if trained_for != str(pair):
        raise NegprobeError(
            f"the model {name!r} was trained for {trained_for}, not {pair}; check --pair"
        )
    backend = options.backend
    if options.has_own_backend:
        refuse_argos(folder, name)
        refuse_marian(folder, name)
        if backend == "transformers" and is_ctranslate2(folder):
            raise NegprobeError(f"the model {name!r} is converted for CTranslate2; drop --backend")
        if backend == "auto" and is_sockeye(folder):
            backend = "sockeye"
        if (backend == "sockeye") != is_sockeye(folder):
            raise NegprobeError(f"the model {name!r} is no {backend} model; drop --backend")
        options.refuse_unused(SOCKEYE if backend == "sockeye" else HUGGING_FACE)
    spec = make_spec(name, folder, pair, options)
    if spec.prefix is None:
        # A fine-tuned model goes on being told its task as it was in training.
        spec = replace(spec, prefix=facts.get("prefix"))
    if backend != "auto":
        return load_backend(backend)(spec)
    # Loading transformers takes seconds, so that is left until it is needed.
    return fastest(spec, load_backend("ctranslate2"), lambda s: load_backend("transformers")(s))


def make_spec(name: str, folder: Path, pair: Pair, options: ModelOptions) -> ModelSpec:
    values = {
        key.name: getattr(options, key.name) for key in fields(ModelSpec) if key.name in OPTIONS
    }
    values["beam"] = int(options.beam)
    values["sockeye_python"] = os.fspath(options.sockeye_python) if options.sockeye_python else None
    return ModelSpec(name, folder, str(pair), options=plugin_options(options), **values)


def plugin_options(options: ModelOptions) -> object:
    """Turn --backend-option into the `Options` of a plugin's back end, or None if it has none."""
    if options.has_own_backend:
        return None
    declared = getattr(load_backend(options.backend), "Options", None)
    if not (isinstance(declared, type) and is_dataclass(declared)):
        options.refuse(["backend_option"], f"the back end {options.backend!r}")
        return None
    from pydantic import TypeAdapter, ValidationError

    given = _by_name(options.backend_option or {})
    names = [field.name for field in fields(declared)]
    for name in given:
        if name not in names:
            raise unknown("--backend-option", name, names)
    try:
        return TypeAdapter(declared).validate_python(given)
    except ValidationError as error:
        # pydantic's own message repeats the values, which may hold a key.
        fault = error.errors()[0]
        name = str(fault["loc"][0]) if fault["loc"] else "NAME"
        raise NegprobeError(
            f"the back end {options.backend!r} can't take its options ({fault['msg']}); "
            f"check --backend-option {name}=VALUE"
        ) from None


def _by_name(given: Mapping[str, object] | Sequence[str]) -> dict[str, object]:
    if isinstance(given, Mapping):
        return dict(given)
    texts = [given] if isinstance(given, str) else given
    if not all("=" in text for text in texts):
        raise NegprobeError("a --backend-option has no value; write it as NAME=VALUE")
    return {name: value for name, _, value in (text.partition("=") for text in texts)}


def fastest(spec: ModelSpec, on_ctranslate2: _Backend, on_transformers: _Backend) -> Translator:
    """Use CTranslate2, unless it would be wrong or would leave a GPU unused."""
    from negprobe.translators.huggingface.ctranslate2 import Unsuitable

    needs_ctranslate2 = spec.dtype == "int8" or is_ctranslate2(spec.folder)
    if spec.device != "cpu" and gpu_obstacle():
        if spec.device == "cuda":
            choose_device("cuda")
        elif not needs_ctranslate2 and torch_has_gpu():
            spec = replace(spec, device="cuda")
    try:
        return on_ctranslate2(spec)
    except Unsuitable as error:
        if needs_ctranslate2:
            raise
        translator = on_transformers(spec)
        warn(f"{spec.name} runs on transformers, which is slower: {error.reason}")
        return translator
