"""Telling a decoder-only model from others, and choosing its engine."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError, warn
from negprobe.files import remembered_hash
from negprobe.languages import Pair
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.backends import make_spec
from negprobe.translators.chat.prompt import Prompt
from negprobe.translators.devices import choose_device, gpu_obstacle
from negprobe.translators.model_files import is_decoder_only, weights_hash
from negprobe.translators.options import ModelOptions

if TYPE_CHECKING:
    from negprobe.translators.chat.template import Template


def is_chat_model(folder: Path, name: str) -> bool:
    return _is_converted(folder) or is_decoder_only(folder, name)


def load_chat_model(
    prompt: Prompt, name: str, folder: Path, pair: Pair, options: ModelOptions
) -> Translator:
    """Use CTranslate2, unless it would be wrong or would leave a GPU unused."""
    is_converted = _is_converted(folder)
    if options.backend == "sockeye" or (options.backend == "transformers" and is_converted):
        raise NegprobeError(f"the model {name!r} is no {options.backend} model; drop --backend")
    from negprobe.translators.chat.conversion import Unconvertible
    from negprobe.translators.chat.template import Template

    spec = make_spec(name, folder, pair, options)
    template = Template(spec, prompt)
    reason = None
    if options.backend != "transformers":
        # Only CTranslate2 has int8.
        has_choice = options.backend == "auto" and spec.dtype != "int8" and not is_converted
        try:
            return _on_ctranslate2(spec, template, options.max_tokens, has_choice)
        except Unconvertible as error:
            reason = str(error)
        if not has_choice:
            remedy = "change --device or --dtype" if is_converted else "drop --backend and --dtype"
            raise NegprobeError(f"CTranslate2 can't run the model {name!r}: {reason}; {remedy}")
    from negprobe.translators.chat.transformers import TransformersChat

    translator = TransformersChat(spec, template, options.max_tokens)
    if reason:
        warn(f"{name} runs on transformers, which is slower: {reason}")
    return translator


def _on_ctranslate2(
    spec: ModelSpec, template: "Template", max_tokens: int | None, has_choice: bool
) -> Translator:
    import ctranslate2

    from negprobe.translators.chat.conversion import Unconvertible, converted
    from negprobe.translators.chat.ctranslate2 import CTranslate2Chat, shape_of_folder

    obstacle = None if spec.device == "cpu" else gpu_obstacle()
    if obstacle:
        torch_has_gpu = choose_device(spec.device).type == "cuda"
        if spec.device == "cuda" or (torch_has_gpu and has_choice):
            raise Unconvertible(obstacle)
    spec = replace(spec, device="cpu" if obstacle or spec.device == "cpu" else "cuda")
    if spec.dtype not in ctranslate2.get_supported_compute_types(spec.device):
        raise Unconvertible(f"CTranslate2 has no {spec.dtype} on this {spec.device} device")
    if _is_converted(spec.folder):
        folder, shape = spec.folder, shape_of_folder(spec, template)
        weights = remembered_hash([folder / "model.bin"])
    else:
        folder, shape = converted(spec, template)
        weights = weights_hash(spec.folder)
    return CTranslate2Chat(spec, template, max_tokens, folder, shape, weights)


def _is_converted(folder: Path) -> bool:
    """CTranslate2's file starts with its version and the name of the model's kind."""
    if not (folder / "model.bin").is_file():
        return False
    with (folder / "model.bin").open("rb") as file:
        return b"TransformerDecoderSpec" in file.read(32)
