"""Converting a decoder-only model for CTranslate2 once, and checking it against transformers."""

import json
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace

import ctranslate2
import psutil  # type: ignore[import-untyped,unused-ignore]

from negprobe.files import write_text
from negprobe.protocols import ModelSpec
from negprobe.translators.chat.ctranslate2 import CTranslate2Chat
from negprobe.translators.chat.local import Shape
from negprobe.translators.chat.template import Template
from negprobe.translators.derived import (
    CONVERTED,
    NoRoom,
    Unconvertible,
    keeping_conversion,
    made_once,
)
from negprobe.translators.huggingface.decoding import DECODING_VERSION, Ids
from negprobe.translators.model_files import setup_hash, weight_files, weights_hash

_SAMPLES = [
    "He is not answering the phone.",
    "She didn't pay $4.50 at the naïve café: 行かない。",
    " ".join(["We waited, but the doctor did not come."] * 8),
]
_SAMPLE_TOKENS = 8
_TOLERANCE = 5e-3  # of a token's log-probability
_SHAPE_FILE = "shape.json"


def converted(spec: ModelSpec, template: Template) -> tuple[Path, Shape]:
    """Give the model's folder in the cache. A model that failed once is not tried again."""

    def make(out: Path) -> None:
        _require_memory(spec.folder)
        shape = _convert(replace(spec, device="cpu", dtype="float32"), template, out)
        write_text(out / _SHAPE_FILE, json.dumps(asdict(shape)))

    made_from = [weights_hash(spec.folder), setup_hash(spec.folder), ctranslate2.__version__]
    with keeping_conversion():
        folder = made_once(CONVERTED, [*made_from, DECODING_VERSION], make)
    return folder, Shape(**json.loads((folder / _SHAPE_FILE).read_bytes()))


def _require_memory(folder: Path) -> None:
    """Weights are mostly stored in 16 bits, and converting holds them in 32 bits twice over."""
    needed = 4 * sum(file.stat().st_size for file in weight_files(folder))
    if needed > psutil.virtual_memory().available:
        raise NoRoom(f"converting it needs {needed / 1e9:.0f} GB of free memory")


def _convert(spec: ModelSpec, template: Template, out: Path) -> Shape:
    from negprobe.translators.chat.transformers import TransformersChat
    from negprobe.translators.huggingface.conversion import NetworkConverter, converting

    reference = TransformersChat(spec, template, None)
    shape, kind = reference.shape, reference.network.config.model_type
    window = getattr(reference.network.config, "sliding_window", None)
    room = shape.positions - _SAMPLE_TOKENS
    prompts = [template.prompt_ids(text)[:room] for text in _SAMPLES]
    limits = [_SAMPLE_TOKENS] * len(prompts)
    answers = [_to_end(ids, template) for ids in reference.generate(prompts, limits)]
    wholes = [prompt + answer for prompt, answer in zip(prompts, answers, strict=True)]
    expected = [score for whole in wholes for score in reference.force(whole)]
    with converting(kind):
        NetworkConverter(spec.folder, reference.network, _numerals(shape)).write(out)
        reference.close()
        with closing(CTranslate2Chat(spec, template, None, out, shape, "")) as engine:
            found = [score for whole in wholes for score in engine.force(whole)]
            # As in translating, the prompts share their start and are of unlike lengths.
            found_answers = [ids[:_SAMPLE_TOKENS] for ids in engine.generate(prompts, limits)]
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


def _numerals(shape: Shape) -> SimpleNamespace:
    """Name each token by its number, since a tokenizer's count may not be its model's."""
    return SimpleNamespace(
        get_vocab=lambda: {str(number): number for number in range(shape.vocabulary_size)},
        chat_template=None,
        **dict.fromkeys(["bos_token", "eos_token", "unk_token", "pad_token"], "0"),
    )
