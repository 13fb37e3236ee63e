"""From a model's name to its folder."""

import os
from pathlib import Path

from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.translators.catalogue import builtin_models, catalogue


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
