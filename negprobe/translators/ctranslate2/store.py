"""The converted models in the cache folder. Each is made once, and appears whole or not at all."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import ctranslate2

from negprobe.errors import NegprobeError, warn
from negprobe.files import cache_folder, remembered_hash, text_hash, write_text
from negprobe.protocols import ModelSpec
from negprobe.translators.decoding import DECODING_VERSION
from negprobe.translators.families import Task
from negprobe.translators.folder import require_seq2seq, setup_hash, weights_hash

FOLDER = "ctranslate2"

_SEAL = "seal.txt"
_REFUSAL = "refusal.txt"


class Unconvertible(NegprobeError):
    """The message says why, of the model: "its padding embedding is not zero"."""


def converted(spec: ModelSpec) -> tuple[Path, Task]:
    require_seq2seq(spec.folder, spec.name)
    made_from = [weights_hash(spec.folder), setup_hash(spec.folder)]
    name = text_hash(repr([*made_from, ctranslate2.__version__, DECODING_VERSION]))
    folder = cache_folder() / FOLDER / name
    task_file = folder / "tasks" / f"{text_hash(repr([spec.pair, spec.prefix]))}.json"
    try:
        if not (_is_whole(folder) and _read_task(task_file)):
            _prepare(spec, folder, task_file)
    except OSError as error:
        raise Unconvertible(
            f"its conversion can't be kept in {folder.parent} ({error.strerror or error}; "
            "NEGPROBE_CACHE moves that folder)"
        ) from error
    task = _read_task(task_file)
    assert task
    return folder, task


def _prepare(spec: ModelSpec, folder: Path, task_file: Path) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    # Other runs and Ray's workers wait here, and find the work done.
    with FileLock(folder.with_suffix(".lock")):
        if (folder / _REFUSAL).exists():
            raise Unconvertible((folder / _REFUSAL).read_text("utf-8", errors="replace"))
        if not _is_whole(folder):
            task = _convert(spec, folder)
        elif _read_task(task_file):
            return
        else:
            from negprobe.translators.transformers import TransformersTranslator

            plain = replace(spec, device="cpu", dtype="float32")
            task = TransformersTranslator(plain).codec.task()
        task_file.parent.mkdir(exist_ok=True)
        write_text(task_file, json.dumps(asdict(task)))


def _convert(spec: ModelSpec, folder: Path) -> Task:
    from negprobe.translators.ctranslate2.conversion import convert

    if (folder / _SEAL).exists():
        warn(f"the converted model in {folder} is damaged, and is made again")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        task = convert(spec, folder)
        write_text(folder / _SEAL, _hash(folder))
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, Unconvertible):
            folder.mkdir()
            write_text(folder / _REFUSAL, str(error))
        raise
    return task


def _is_whole(folder: Path) -> bool:
    return (folder / _SEAL).exists() and (folder / _SEAL).read_bytes() == _hash(folder).encode()


def _hash(folder: Path) -> str:
    return remembered_hash(
        sorted(file for file in folder.iterdir() if file.is_file() and file.name != _SEAL)
    )


def _read_task(file: Path) -> Task | None:
    try:
        return Task(**json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
