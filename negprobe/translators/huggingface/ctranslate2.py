"""The CTranslate2 back end, and the converted models that it keeps in the cache folder.

Each model is converted once, and appears there whole or not at all.
"""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import ctranslate2

from negprobe.errors import NegprobeError, warn
from negprobe.files import cache_folder, remembered_hash, text_hash, write_text
from negprobe.protocols import ModelSpec
from negprobe.translators.devices import gpu_obstacle
from negprobe.translators.huggingface.decoding import DECODING_VERSION
from negprobe.translators.huggingface.engine import (
    Converted,
    Engine,
    Unconvertible,
    read_conversion,
)
from negprobe.translators.huggingface.families import Task
from negprobe.translators.huggingface.preconverted import read_preconverted
from negprobe.translators.model_files import (
    is_ctranslate2,
    may_have_stale_head,
    mended_info,
    model_info,
    require_seq2seq,
    setup_hash,
    weights_hash,
)

_FOLDER = "ctranslate2"

_SEAL = "seal.txt"
# The number rises when more models can be converted, so that earlier refusals don't count.
_REFUSAL = "refusal-2.txt"


class Unsuitable(NegprobeError):
    """CTranslate2 can't run the model as it was asked to, though transformers may."""

    def __init__(self, spec: ModelSpec, reason: str) -> None:
        remedy = "drop --dtype int8" if spec.dtype == "int8" else "use --backend transformers"
        if is_ctranslate2(spec.folder):
            remedy = "give another --device or --dtype"
        super().__init__(f"CTranslate2 can't run the model {spec.name!r}: {reason}; {remedy}")
        self.reason = reason


class CTranslate2Translator(Engine):
    """Runs a checkpoint on a device that suits it, after converting it if that is not done."""

    def __init__(self, spec: ModelSpec) -> None:
        obstacle = None if spec.device == "cpu" else gpu_obstacle()
        if obstacle and spec.device == "cuda":
            raise Unsuitable(spec, obstacle)
        device = "cpu" if obstacle or spec.device == "cpu" else "cuda"
        available = ctranslate2.get_supported_compute_types(device)
        if spec.dtype not in available:
            raise Unsuitable(spec, f"CTranslate2 has no {spec.dtype} on this {device} device")
        try:
            model = read_preconverted(spec) if is_ctranslate2(spec.folder) else _converted(spec)
        except Unconvertible as error:
            raise Unsuitable(spec, str(error)) from error
        precision = _precision(model.header.projection.dtype, spec.dtype)
        super().__init__(spec, model, device, precision if precision in available else spec.dtype)
        engine = f"{ctranslate2.__version__}, {device}"
        if precision not in available:
            engine += f", computed in {spec.dtype}"
        info = model_info(spec, "ctranslate2", engine, model.codec.task.prefix)
        info = replace(info, precision=precision)
        self.info = mended_info(info) if model.is_mended else info


def _precision(stored: str, asked: str) -> str:
    """Quantised weights can't be restored, so such a model runs as it is stored and says so."""
    if stored not in {"int8", "int16"} or asked == "int8":
        return asked
    return stored if asked == "float32" else f"{stored}_{asked}"


def _converted(spec: ModelSpec) -> Converted:
    require_seq2seq(spec.folder, spec.name)
    made_from = [weights_hash(spec.folder), setup_hash(spec.folder)]
    if may_have_stale_head(spec.folder, spec.name):
        made_from.append("lm_head checked")  # a conversion without that check may give gibberish
    name = text_hash(repr([*made_from, ctranslate2.__version__, DECODING_VERSION]))
    folder = cache_folder() / _FOLDER / name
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
    return read_conversion(folder, task)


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
            from negprobe.translators.huggingface.transformers import TransformersTranslator

            plain = replace(spec, device="cpu", dtype="float32")
            task = TransformersTranslator(plain, is_reference=True).codec.task()
        task_file.parent.mkdir(exist_ok=True)
        write_text(task_file, json.dumps(asdict(task)))


def _convert(spec: ModelSpec, folder: Path) -> Task:
    from negprobe.translators.huggingface.conversion import convert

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
