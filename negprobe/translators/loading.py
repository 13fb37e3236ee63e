"""From what the user named to a translator that has been tried."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from negprobe.catalogue import builtin_models, catalogue
from negprobe.errors import NegprobeError, unknown, warn
from negprobe.files import user_path
from negprobe.languages import Pair, written_in
from negprobe.plugins import imported, load_backend
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.abilities import Closing, Reviewing
from negprobe.translators.batching import warn_if_long
from negprobe.translators.command import CommandTranslator
from negprobe.translators.exchange import FileTranslator
from negprobe.translators.folder import is_sockeye, training_facts
from negprobe.translators.function import FunctionTranslator
from negprobe.translators.options import ModelOptions

_SOCKEYE_OPTIONS = ["preprocess", "target_preprocess", "sockeye_python"]
_FOLDER_OPTIONS = ["backend", "beam", "device", "prefix", "batch_size", *_SOCKEYE_OPTIONS]
_IMPORTABLE = re.compile(r"[\w.]+:[\w.]+")


def require_pair(pair: Pair, options: ModelOptions) -> None:
    """Any pair will do with a model of the user's own; otherwise it must be in the catalogue."""
    is_ours = options.model in (None, "builtin") and not options.is_external
    if is_ours and str(pair) not in catalogue().pairs:
        raise unknown("pair", str(pair), catalogue().pairs)


@contextmanager
def open_translator(
    pair: Pair, options: ModelOptions, sentences: Sequence[str]
) -> Iterator[Translator]:
    """A translator that suits `sentences`. Any process that it starts ends with the block."""
    require_pair(pair, options)
    with ExitStack() as stack:
        translator = _external(pair, options) or _in_python(options)
        is_folder = translator is None
        translator = translator or _from_folder(pair, options)
        # An object that the caller passed stays the caller's to close.
        if (is_folder or options.is_external) and isinstance(translator, Closing):
            stack.callback(translator.close)
        if isinstance(translator, Reviewing):
            translator.review(sentences)
        warn_if_long(sentences, translator)
        if is_folder:
            _try_out(translator, pair)
        yield translator


def _external(pair: Pair, options: ModelOptions) -> Translator | None:
    if not options.is_external:
        return None
    name = None if options.model is None else str(options.model)
    if options.sources is not None and options.translations is not None:
        options.refuse([*_FOLDER_OPTIONS, "timeout"], "a file of translations")
        return FileTranslator(options.sources, options.translations, pair, name)
    options.refuse(_FOLDER_OPTIONS, "a command")
    return CommandTranslator(str(options.command), name, options.timeout)


def _in_python(options: ModelOptions) -> Translator | None:
    model: object = options.model
    name = None
    if isinstance(model, str) and _IMPORTABLE.fullmatch(model) and not Path(model).is_dir():
        name, model = model, imported(model)
    elif model is None or isinstance(model, str | os.PathLike):
        return None
    options.refuse([*_FOLDER_OPTIONS, "timeout"], "a Python translator")
    if isinstance(model, type):
        model = model()
    if isinstance(model, Translator):
        return model
    if not callable(model):
        raise NegprobeError(
            "the model is not a name, folder, function or Translator; see negprobe.protocols"
        )
    return FunctionTranslator(model, name)


def _from_folder(pair: Pair, options: ModelOptions) -> Translator:
    assert options.model is None or isinstance(options.model, str | os.PathLike)
    name, folder = _locate(pair, options.model)
    trained_for = training_facts(folder, name).get("pair", str(pair))
    if trained_for != str(pair):
        raise NegprobeError(
            f"the model {name!r} was trained for {trained_for}, not {pair}; check --pair"
        )
    fitting = "sockeye" if is_sockeye(folder) else "transformers"
    backend = fitting if options.backend == "auto" else options.backend
    if backend in {"sockeye", "transformers"} - {fitting}:
        raise NegprobeError(f"the model {name!r} is no {backend} model; drop --backend")
    if backend == "transformers":
        options.refuse([*_SOCKEYE_OPTIONS, "timeout"], "a Hugging Face model")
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
    )
    return load_backend(backend)(spec)


def _locate(pair: Pair, model: str | os.PathLike[str] | None) -> tuple[str, Path]:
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
