"""Converting a decoder-only model for CTranslate2 once, and checking it against transformers."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ctranslate2
import psutil  # type: ignore[import-untyped,unused-ignore]
from ctranslate2.converters import TransformersConverter
from filelock import FileLock

from negprobe.errors import first_line
from negprobe.files import cache_folder, remembered_hash, text_hash, write_text
from negprobe.protocols import ModelSpec
from negprobe.translators.chat.ctranslate2 import CTranslate2Chat
from negprobe.translators.chat.local import Shape
from negprobe.translators.chat.template import Template
from negprobe.translators.huggingface.decoding import DECODING_VERSION, Ids
from negprobe.translators.huggingface.transformers import quiet_transformers
from negprobe.translators.model_files import setup_hash, weights_hash

_SAMPLES = [
    "He is not answering the phone.",
    "She didn't pay $4.50 at the naïve café: 行かない。",
    " ".join(["We waited, but the doctor did not come."] * 8),
]
_SAMPLE_TOKENS = 8
_TOLERANCE = 5e-3  # of a token's log-probability
_RECORD = "record.json"


class Unconvertible(Exception):
    """CTranslate2 can't run a model. The message says why, as a clause."""


def converted(spec: ModelSpec, template: Template) -> tuple[Path, Shape]:
    """Give the model's folder in the cache. A model that failed once is not tried again."""
    made_from = [weights_hash(spec.folder), setup_hash(spec.folder), ctranslate2.__version__]
    folder = cache_folder() / "ctranslate2" / text_hash(repr([*made_from, DECODING_VERSION]))
    try:
        if not (record := _read_record(folder)):
            folder.parent.mkdir(parents=True, exist_ok=True)
            # Other runs and Ray's workers wait here, and find the work done.
            with FileLock(folder.with_suffix(".lock")):
                record = _read_record(folder) or _make(spec, template, folder)
    except OSError as error:
        raise Unconvertible(
            f"its conversion can't be kept in {folder.parent} ({error.strerror or error}; "
            "NEGPROBE_CACHE moves that folder)"
        ) from error
    if "refusal" in record:
        raise Unconvertible(record["refusal"])
    return folder, Shape(**record["shape"])


def _read_record(folder: Path) -> dict[str, Any] | None:
    """The record is written last, and holds a hash of the other files."""
    try:
        record = dict(json.loads((folder / _RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return record if record.get("files") == _hash(folder) else None


def _hash(folder: Path) -> str:
    files = (file for file in folder.iterdir() if file.is_file() and file.name != _RECORD)
    return remembered_hash(sorted(files))


def _make(spec: ModelSpec, template: Template, folder: Path) -> dict[str, Any]:
    _require_memory(spec.folder)
    shutil.rmtree(folder, ignore_errors=True)
    record: dict[str, Any]
    try:
        plain = replace(spec, device="cpu", dtype="float32")
        record = {"shape": asdict(_convert(plain, template, folder))}
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if not isinstance(error, Unconvertible):
            raise
        folder.mkdir()
        record = {"refusal": str(error)}
    write_text(folder / _RECORD, json.dumps(record | {"files": _hash(folder)}))
    return record


def _require_memory(folder: Path) -> None:
    """Weights are mostly stored in 16 bits, and converting holds them in 32 bits twice over."""
    files = list(folder.glob("model*.safetensors")) or folder.glob("pytorch*.bin")
    needed = 4 * sum(file.stat().st_size for file in files)
    if needed > psutil.virtual_memory().available:
        raise Unconvertible(f"converting it needs {needed / 1e9:.0f} GB of free memory")


def _convert(spec: ModelSpec, template: Template, out: Path) -> Shape:
    from negprobe.translators.chat.transformers import TransformersChat

    reference = TransformersChat(spec, template, None)
    shape, kind = reference.shape, reference.network.config.model_type
    window = getattr(reference.network.config, "sliding_window", None)
    room = shape.positions - _SAMPLE_TOKENS
    prompts = [template.prompt_ids(text)[:room] for text in _SAMPLES]
    limits = [_SAMPLE_TOKENS] * len(prompts)
    answers = [_to_end(ids, template) for ids in reference.generate(prompts, limits)]
    wholes = [prompt + answer for prompt, answer in zip(prompts, answers, strict=True)]
    expected = [score for whole in wholes for score in reference.force(whole)]
    try:
        with quiet_transformers():
            _Converter(spec.folder, reference.network).convert(str(out), quantization="float32")
        reference.close()
        engine = CTranslate2Chat(spec, template, None, out, shape, "")
        found = [score for whole in wholes for score in engine.force(whole)]
        # This takes the path that translating takes: a shared start, and prompts of unlike lengths.
        found_answers = [ids[:_SAMPLE_TOKENS] for ids in engine.generate(prompts, limits)]
    except (OSError, MemoryError):
        raise
    except Exception as error:  # the converter fails on an unusual model in many ways
        if "No conversion is registered" in str(error):
            raise Unconvertible(f"CTranslate2 lacks the architecture {kind!r}") from error
        raise Unconvertible(f"CTranslate2 can't convert it ({first_line(error)[:80]})") from error
    if not all(abs(a - b) < _TOLERANCE for a, b in zip(expected, found, strict=True)):
        raise Unconvertible("converted, it gives other probabilities")
    if found_answers != answers:
        raise Unconvertible("converted, it gives other answers")
    # Past the window of a Mistral or a Phi-3, CTranslate2 fails or goes wrong. Gemma's is right.
    if window and not kind.startswith("gemma"):
        return replace(shape, positions=min(shape.positions, window))
    return shape


def _to_end(output: Ids, template: Template) -> Ids:
    ends = [i for i, token in enumerate(output) if token in template.end_tokens]
    return output[: ends[0] + 1] if ends else output


class _Converter(TransformersConverter):  # type: ignore[misc]
    """Takes the float32 model that is in memory, and not the checkpoint's own precision."""

    def __init__(self, folder: Path, network: Any) -> None:
        super().__init__(str(folder))
        self._network = network

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._network

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        """Name each token by its number, since a tokenizer's count may not be its model's."""
        size = self._network.config.get_text_config().vocab_size
        return SimpleNamespace(
            get_vocab=lambda: {str(number): number for number in range(size)},
            chat_template=None,
            **dict.fromkeys(["bos_token", "eos_token", "unk_token", "pad_token"], "0"),
        )
