"""What tells one translator from another in the cache."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from negprobe.files import text_hash
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo, ModelSpec
from negprobe.translators.huggingface.decoding import DECODING_VERSION
from negprobe.translators.model_files import setup_hash
from negprobe.translators.options import OWN_BACKENDS, ModelOptions

_FILES_IN_A_FOLDER = 1_000
# Listed, so that a new field of ModelInfo doesn't change the keys in users' caches.
_KEYED = "name weights backend precision beam prefix usual_words preprocess engine"
_KEYED_IF_SET = ("tokenizer", "prompt", "template", "decoding")
# Raise this when the answers of chat models are cleaned or limited in another way.
_CHAT_VERSION = 1


def folder_key(folder: Path, pair: Pair, options: ModelOptions, info: ModelInfo) -> str:
    # Below float32 the batch changes many translations, so there it is a setting like the beam.
    batching = None if info.precision == "float32" else options.batch_size
    parts: list[object] = [setup_hash(folder), batching]
    # A plugin may say nothing of its weights, or inherit the `info` of one of negprobe's back ends.
    if not options.has_own_backend and (info.weights == "unknown" or info.backend in OWN_BACKENDS):
        parts += [options.backend, folder.resolve(), _states([str(folder)])]
    # A model is the same under any name, and `parts` holds the hash of its tokenizer already.
    return _key(pair, replace(info, name="", usual_words=None, tokenizer=None), parts)


def plugin_key(backend: str, spec: ModelSpec, pair: Pair, info: ModelInfo) -> str:
    """Make the key of a back end that finds its own model, from all that it was told."""
    told = replace(spec, timeout=None)  # a run that timed out is resumed with a longer one
    return _key(pair, info, [backend, told, _states([str(spec.folder)])])


def command_key(words: list[str], pair: Pair, info: ModelInfo) -> str:
    named = [shutil.which(words[0]) or "", *(word.rpartition("=")[2] for word in words[1:])]
    return _key(pair, info, [Path.cwd(), _states(named)])


def endpoint_key(url: str, pair: Pair, info: ModelInfo) -> str:
    """The API key is no part of this, so that a run can be resumed with a new one."""
    return _key(pair, info, [url])


def python_key(model: object, name: str | None, pair: Pair, info: ModelInfo) -> str | None:
    """An object has no key if it has neither a name to import it by nor a hash of its weights."""
    if name is None and info.weights == "unknown":
        return None
    module = sys.modules.get(name.partition(":")[0] if name else type(model).__module__)
    code = _states([getattr(module, "__file__", None) or ""])
    return _key(pair, info, [name or type(model).__qualname__, code])


def _key(pair: Pair, info: ModelInfo, parts: list[object]) -> str:
    fields = [*_KEYED.split(), *(field for field in _KEYED_IF_SET if getattr(info, field))]
    model = ", ".join(f"{field}={getattr(info, field)!r}" for field in fields)
    rest = ", ".join(map(repr, [*parts, _CHAT_VERSION] if info.prompt else parts))
    return text_hash(f"[{DECODING_VERSION!r}, {str(pair)!r}, ModelInfo({model}), {rest}]")


def _states(names: Iterable[str]) -> list[tuple[str, int, int]]:
    """List the size and time of each file that is named, or lies in a folder that is."""
    states = []
    for name in filter(os.path.exists, names):
        path = Path(name).absolute()
        is_model_folder = path.is_dir() and not Path.cwd().is_relative_to(path.resolve())
        files = islice(path.glob("*"), _FILES_IN_A_FOLDER) if is_model_folder else [path]
        for file in sorted(filter(os.path.isfile, files)):
            states.append((str(file), file.stat().st_size, file.stat().st_mtime_ns))
    return states
