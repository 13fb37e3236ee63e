"""The CTranslate2 back end of sequence-to-sequence models, and what chat models share with it."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import ctranslate2

from negprobe.errors import NegprobeError
from negprobe.files import text_hash, write_text
from negprobe.protocols import ModelInfo, ModelSpec
from negprobe.translators.derived import CONVERTED, Unconvertible, keeping_conversion, made_once
from negprobe.translators.devices import gpu_obstacle
from negprobe.translators.huggingface.decoding import DECODING_VERSION
from negprobe.translators.huggingface.engine import Converted, Engine, read_conversion
from negprobe.translators.huggingface.families import Task
from negprobe.translators.huggingface.model_bin import Header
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
        device = usable_device(spec)
        try:
            model = read_preconverted(spec) if is_ctranslate2(spec.folder) else _converted(spec)
        except Unconvertible as error:
            raise Unsuitable(spec, str(error)) from error
        precision, compute_type = precisions(model.header, spec.dtype, device)
        super().__init__(spec, model, device, compute_type)
        engine = f"{ctranslate2.__version__}, {device}"
        info = model_info(spec, "ctranslate2", engine, model.codec.task.prefix)
        info = with_precision(info, precision, compute_type)
        self.info = mended_info(info) if model.is_mended else info


def usable_device(spec: ModelSpec) -> str:
    """Turn `spec.device` into cpu or cuda, and make sure that it has `spec.dtype`."""
    obstacle = None if spec.device == "cpu" else gpu_obstacle()
    if obstacle and spec.device == "cuda":
        raise Unsuitable(spec, obstacle)
    device = "cpu" if obstacle or spec.device == "cpu" else "cuda"
    if spec.dtype not in ctranslate2.get_supported_compute_types(device):
        raise Unsuitable(spec, f"CTranslate2 has no {spec.dtype} on this {device} device")
    return device


def precisions(header: Header, asked: str, device: str) -> tuple[str, str]:
    """Give the precision that a model has, and the one to compute in.

    Quantised weights can't be restored, so such a model runs as it is stored and says so.
    """
    stored = header.projection.dtype
    if stored not in {"int8", "int16"} or asked == "int8":
        return asked, asked
    precision = stored if asked == "float32" else f"{stored}_{asked}"
    is_available = precision in ctranslate2.get_supported_compute_types(device)
    return precision, precision if is_available else asked


def with_precision(info: ModelInfo, precision: str, compute_type: str) -> ModelInfo:
    if compute_type != precision:
        info = replace(info, engine=f"{info.engine}, computed in {compute_type}")
    return replace(info, precision=precision)


def _converted(spec: ModelSpec) -> Converted:
    require_seq2seq(spec.folder, spec.name)
    made_from = [weights_hash(spec.folder), setup_hash(spec.folder)]
    if may_have_stale_head(spec.folder, spec.name):
        made_from.append("lm_head checked")  # a conversion without that check may give gibberish
    task_file = Path("tasks", f"{text_hash(repr([spec.pair, spec.prefix]))}.json")

    def make(out: Path) -> None:
        from negprobe.translators.huggingface.conversion import convert

        _write_task(out / task_file, convert(spec, out))

    with keeping_conversion():
        folder = made_once(CONVERTED, [*made_from, ctranslate2.__version__, DECODING_VERSION], make)
        task = _read_task(folder / task_file) or _add_task(spec, folder / task_file)
    return read_conversion(folder, task)


def _add_task(spec: ModelSpec, file: Path) -> Task:
    """Find out how a converted model is told another pair or prefix."""
    from filelock import FileLock

    # This loads the whole model, which Ray's workers must not all do at once.
    with FileLock(file.with_suffix(".lock")):
        if not (task := _read_task(file)):
            from negprobe.translators.huggingface.transformers import TransformersTranslator

            plain = replace(spec, device="cpu", dtype="float32")
            task = TransformersTranslator(plain, is_reference=True).codec.task()
            _write_task(file, task)
    return task


def _write_task(file: Path, task: Task) -> None:
    file.parent.mkdir(exist_ok=True)
    write_text(file, json.dumps(asdict(task)))


def _read_task(file: Path) -> Task | None:
    try:
        return Task(**json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
