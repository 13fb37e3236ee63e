"""From what the user named to a translator that has been tried."""

import os
from dataclasses import dataclass
from pathlib import Path

from negprobe import defaults
from negprobe.catalogue import builtin_models, catalogue
from negprobe.errors import NegprobeError, unknown, warn
from negprobe.files import user_path
from negprobe.languages import Pair, written_in
from negprobe.plugins import load_backend
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.folder import training_facts

MAX_BEAM = 64
DEVICES = ("auto", "cpu", "cuda")

Model = str | os.PathLike[str] | Translator


@dataclass(frozen=True)
class ModelOptions:
    model: Model | None = None
    backend: str = "auto"
    beam: int = defaults.BEAM
    device: str = "auto"
    prefix: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise NegprobeError(f"--beam is {self.beam}; give a number from 1 to {MAX_BEAM}")
        if self.device not in DEVICES:
            raise unknown("device", self.device, DEVICES)


def require_pair(pair: Pair, model: Model | None) -> None:
    """Any pair will do with a model of the user's own; otherwise it must be in the catalogue."""
    if model in (None, "builtin") and str(pair) not in catalogue().pairs:
        raise unknown("pair", str(pair), catalogue().pairs)


def load_translator(pair: Pair, options: ModelOptions) -> Translator:
    if isinstance(options.model, Translator):
        return options.model
    require_pair(pair, options.model)
    name, folder = _locate(pair, options.model)
    trained_for = training_facts(folder, name).get("pair", str(pair))
    if trained_for != str(pair):
        raise NegprobeError(
            f"the model {name!r} was trained for {trained_for}, not {pair}; check --pair"
        )
    backend = load_backend("transformers" if options.backend == "auto" else options.backend)
    translator = backend(
        ModelSpec(name, folder, str(pair), int(options.beam), options.device, options.prefix)
    )
    _try_out(translator, pair)
    return translator


def _locate(pair: Pair, model: str | os.PathLike[str] | None) -> tuple[str, Path]:
    if model is None:
        return _recommended(pair)
    if model == "builtin":
        return _builtin(pair)
    if not isinstance(model, str | os.PathLike):
        raise NegprobeError("the model is not a name, folder or Translator; see negprobe.protocols")
    name = os.fspath(model)
    folder = user_path(name)
    if fault := catalogue().known_bad.get(folder.name.lower()):
        better = catalogue().pairs.get(str(pair))
        warn(f"{name} {fault}" + (f"; {better.model} is recommended" if better else ""))
    if name and folder.is_dir():
        return name, folder
    if folder.exists() or not isinstance(model, str) or name.startswith(("/", ".", "~")):
        raise NegprobeError(f"the model {name!r} is not a folder; give the folder of config.json")

    from negprobe.translators.hub import download

    return name, download(name)


def _recommended(pair: Pair) -> tuple[str, Path]:
    from negprobe.translators.hub import DownloadError, download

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


def _try_out(translator: Translator, pair: Pair) -> None:
    """Wrongly tied weights and a wrong language prefix both load without an error."""
    sentences = catalogue().check_sentences.get(pair.source)
    if not sentences:
        return
    results = translator.translate(sentences)
    usable = [result.text for result in results if result.status == "ok"]
    if not usable or not written_in(usable, pair.target):
        warn(
            f"the model {translator.info.name!r} seems broken or not made for {pair}: "
            f"it turns {sentences[0]!r} into {results[0].text[:60]!r}"
        )
