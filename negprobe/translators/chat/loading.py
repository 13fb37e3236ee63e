"""Telling a decoder-only model from others, and choosing its engine."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError
from negprobe.languages import Pair
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.backends import fastest, make_spec
from negprobe.translators.chat.prompt import Prompt
from negprobe.translators.derived import Unconvertible
from negprobe.translators.model_files import is_ctranslate2, is_decoder_only, weights_hash
from negprobe.translators.options import ModelOptions

if TYPE_CHECKING:
    from negprobe.translators.chat.template import Template


def is_chat_model(folder: Path, name: str) -> bool:
    return _is_converted(folder) or is_decoder_only(folder, name)


def load_chat_model(
    prompt: Prompt, name: str, folder: Path, pair: Pair, options: ModelOptions
) -> Translator:
    backend = options.backend
    if backend == "sockeye" or (backend == "transformers" and _is_converted(folder)):
        raise NegprobeError(f"the model {name!r} is no {backend} model; drop --backend")
    from negprobe.translators.chat.template import Template
    from negprobe.translators.chat.transformers import TransformersChat

    spec = make_spec(name, folder, pair, options)
    template = Template(spec, prompt)
    on_ctranslate2 = partial(_on_ctranslate2, template=template, max_tokens=options.max_tokens)
    on_transformers = partial(TransformersChat, template=template, max_tokens=options.max_tokens)
    if backend == "auto":
        return fastest(spec, on_ctranslate2, on_transformers)
    return on_transformers(spec) if backend == "transformers" else on_ctranslate2(spec)


def _on_ctranslate2(spec: ModelSpec, template: "Template", max_tokens: int | None) -> Translator:
    from negprobe.translators.chat.conversion import converted
    from negprobe.translators.chat.ctranslate2 import CTranslate2Chat, read_folder
    from negprobe.translators.huggingface.ctranslate2 import (
        Unsuitable,
        precisions,
        usable_device,
        with_precision,
    )

    device = usable_device(spec)
    precision = compute_type = spec.dtype
    if _is_converted(spec.folder):
        folder, (header, shape) = spec.folder, read_folder(spec, template)
        precision, compute_type = precisions(header, spec.dtype, device)
    else:
        try:
            folder, shape = converted(spec, template)
        except Unconvertible as error:
            raise Unsuitable(spec, str(error)) from error
    spec = replace(spec, device=device, dtype=compute_type)
    engine = CTranslate2Chat(spec, template, max_tokens, folder, shape, weights_hash(spec.folder))
    engine.info = with_precision(engine.info, precision, compute_type)
    return engine


def _is_converted(folder: Path) -> bool:
    """CTranslate2's file starts with its version and the name of the model's kind."""
    if not is_ctranslate2(folder):
        return False
    with (folder / "model.bin").open("rb") as file:
        return b"TransformerDecoderSpec" in file.read(32)
