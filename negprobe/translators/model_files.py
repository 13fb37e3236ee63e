"""What the files of a model's folder say about it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, first_line, warn
from negprobe.files import remembered_hash, text_hash
from negprobe.protocols import ModelInfo, ModelSpec

FACTS_FILE = "negprobe.json"
ADAPTER_CONFIG = "adapter_config.json"
UNLIMITED_POSITIONS = 512
"""A model such as T5 has no last position, but this is the length that it was trained on."""

_SETUP = ["*config*", "*vocab*", "*token*", "*.spm", "*.model", "merges.txt", "version"]
# A Sockeye model's BPE codes count only where --preprocess names them.
_HUGGING_FACE_SETUP = [*_SETUP, "bpe.codes", "byte_maps.json", "dict.txt", "*.jinja"]
_TOKENIZER = ["tokenizer.json", "vocab.json", "vocab-*.json", "vocab.txt", "*.spm", "*.model"]
_TOKENIZER_SETTINGS = [
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "target_vocab.json"),
    *("merges.txt", "bpe.codes", "byte_maps.json", "dict.txt", "chat_template.*"),
]


def is_sockeye(folder: Path) -> bool:
    signs = ["params.best", "vocab.src.0.json", "args.yaml"]
    return not (folder / "config.json").exists() and any((folder / sign).exists() for sign in signs)


def is_ctranslate2(folder: Path) -> bool:
    """Whether the folder holds a converted model, and not the checkpoint that it was made from."""
    return (folder / "model.bin").is_file() and not _checkpoint_files(folder)


def is_ctranslate2_config(config: dict[str, Any]) -> bool:
    return "unk_token" in config


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).exists() or bool(adapter_files(folder))


def adapter_files(folder: Path) -> list[Path]:
    """List the weights of a PEFT adapter."""
    return _matching(folder, ["adapter_model.safetensors", "adapter_model.bin"])


def weight_files(folder: Path) -> list[Path]:
    """List the weight files that transformers loads, or else CTranslate2's."""
    return _checkpoint_files(folder) or _matching(folder, ["model.bin"])


def tokenizer_files(folder: Path) -> list[Path]:
    """List the files of the folder's tokenizer. Settings without a vocabulary are no tokenizer."""
    found = _matching(folder, _TOKENIZER)
    return found + _matching(folder, _TOKENIZER_SETTINGS) if found else []


def is_decoder_only(folder: Path, name: str) -> bool:
    """Whether the folder holds a language model that must be prompted to translate."""
    if not (folder / "config.json").exists():
        return False
    config = read_json(folder / "config.json", name)
    if "text_config" in config and "vision_config" in config:  # such as Gemma 3
        return not config.get("is_encoder_decoder")
    heads = ("ForCausalLM", "LMHeadModel")
    return not config.get("is_encoder_decoder") and any(
        str(architecture).endswith(heads) for architecture in config.get("architectures") or []
    )


def require_seq2seq(folder: Path, name: str) -> None:
    config = read_json(folder / "config.json", name)
    kind = config.get("model_type")
    if kind is None and is_ctranslate2_config(config):
        raise NegprobeError(f"the CTranslate2 model {name!r} has no model.bin; convert it again")
    if not config.get("is_encoder_decoder") and kind not in {"marian", "t5", "m2m_100", "mbart"}:
        raise NegprobeError(
            f"the model {name!r} is of type {kind!r}; give a sequence-to-sequence model, "
            "or run it through --command"
        )


def may_have_stale_head(folder: Path, name: str) -> bool:
    """Whether this is a Marian checkpoint whose files may hold an output layer of their own."""
    if read_json(folder / "config.json", name).get("model_type") != "marian":
        return False
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(folder / "model.safetensors", "numpy") as weights:
            return "lm_head.weight" in weights.keys()  # noqa: SIM118 (it is no mapping)
    except (OSError, SafetensorError):
        return True


def training_facts(folder: Path, name: str) -> dict[str, Any]:
    """Read what `negprobe train` recorded. A model that was trained elsewhere has nothing."""
    return read_json(folder / FACTS_FILE, name) if (folder / FACTS_FILE).exists() else {}


def model_info(spec: ModelSpec, backend: str, engine: str, prefix: str | None) -> ModelInfo:
    """Describe a Hugging Face model for the signature."""
    return ModelInfo(
        name=spec.name,
        weights=weights_hash(spec.folder),
        backend=backend,
        precision=spec.dtype,
        beam=spec.beam,
        prefix=prefix,
        usual_words=training_facts(spec.folder, spec.name).get("usual_words"),
        engine=engine,
        tokenizer=setup_hash(spec.folder),
    )


def mended_info(info: ModelInfo) -> ModelInfo:
    """Warn that a stale lm_head was tied, and tell the mended model from the one in the files."""
    warn(
        f"{info.name} has a stale lm_head, which gives gibberish (huggingface/transformers#26271); "
        "it was tied to the embeddings, as config.json asks"
    )
    return replace(info, weights=text_hash(f"{info.weights}, tied"))


def weights_hash(folder: Path) -> str:
    return remembered_hash(weight_files(folder))


def setup_hash(folder: Path) -> str:
    """Hash what else decides a translation: the configuration and the tokenizer."""
    patterns = _SETUP if is_sockeye(folder) else _HUGGING_FACE_SETUP
    return remembered_hash(_matching(folder, patterns))


def link_or_copy(file: Path, folder: Path) -> None:
    try:
        (folder / file.name).symlink_to(file.absolute())
    except OSError:  # Windows lets few users make links
        shutil.copyfile(file, folder / file.name)


def shard_names(index: Path) -> list[str]:
    """List the files that the index of a sharded checkpoint names, if there is such an index."""
    try:
        return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []


def _checkpoint_files(folder: Path) -> list[Path]:
    # Shards may have any name.
    shards = shard_names(folder / "model.safetensors.index.json")
    named = {file for file in folder.glob("*.safetensors") if file.name in shards}
    safetensors = sorted({*named, *_matching(folder, ["model*.safetensors"])})
    return safetensors or _matching(folder, ["pytorch*.bin"])


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted({file for pattern in patterns for file in folder.glob(pattern) if file.is_file()})


def read_json(file: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise NegprobeError(
            f"the model {name!r} has no readable {file.name} ({first_line(error)}); "
            "give the folder of a Hugging Face or Sockeye model"
        ) from error
