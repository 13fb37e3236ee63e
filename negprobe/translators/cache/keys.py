"""What tells one translator from another in the cache."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from negprobe.files import text_hash
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo
from negprobe.translators.folder import setup_hash
from negprobe.version import __version__

_OWN_BACKENDS = {"ctranslate2", "sockeye", "transformers"}
_FILES_IN_A_FOLDER = 1_000


@dataclass(frozen=True)
class Key:
    digest: str
    is_complete: bool
    """False if the model could change while the key stays the same."""


def folder_key(folder: Path, pair: Pair, info: ModelInfo, batch_size: int | None) -> Key | None:
    if info.weights == "unknown":
        return None
    # Below float32 the batch changes many translations, so there it is a setting like the beam.
    batching = None if info.precision == "float32" else batch_size
    # A model is the same under any name.
    parts = [replace(info, name="", usual_words=None), setup_hash(folder), batching]
    return _key(pair, parts, is_complete=info.backend in _OWN_BACKENDS)


def command_key(words: list[str], pair: Pair, info: ModelInfo) -> Key:
    named = [shutil.which(words[0]) or "", *(word.rpartition("=")[2] for word in words[1:])]
    return _key(pair, [info, Path.cwd(), _states(named)], is_complete=False)


def python_key(model: object, name: str | None, pair: Pair, info: ModelInfo) -> Key | None:
    """None for an object that has neither a name to import it by nor a hash of its weights."""
    if name is None and info.weights == "unknown":
        return None
    module = sys.modules.get(name.partition(":")[0] if name else type(model).__module__)
    code = _states([getattr(module, "__file__", None) or ""])
    return _key(pair, [info, name or type(model).__qualname__, code], is_complete=False)


def _key(pair: Pair, parts: list[object], is_complete: bool) -> Key:
    return Key(text_hash(repr([__version__, str(pair), *parts])), is_complete)


def _states(names: Iterable[str]) -> list[tuple[str, int, int]]:
    """The size and time of each file that is named, or lies in a folder that is."""
    states = []
    for name in filter(os.path.exists, names):
        path = Path(name).absolute()
        is_model_folder = path.is_dir() and not Path.cwd().is_relative_to(path.resolve())
        files = islice(path.glob("*"), _FILES_IN_A_FOLDER) if is_model_folder else [path]
        for file in sorted(filter(os.path.isfile, files)):
            states.append((str(file), file.stat().st_size, file.stat().st_mtime_ns))
    return states
