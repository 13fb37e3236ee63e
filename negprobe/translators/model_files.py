"""What the files of a model's folder say about it."""

import json
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, first_line
from negprobe.files import remembered_hash
from negprobe.protocols import ModelInfo, ModelSpec

FACTS_FILE = "negprobe.json"

_SETUP = ["*config*", "*vocab*", "*token*", "*.spm", "*.model", "merges.txt", "version"]
# A Sockeye model's BPE codes count only where --preprocess names them.
_HUGGING_FACE_SETUP = [*_SETUP, "bpe.codes", "byte_maps.json", "dict.txt", "*.jinja"]
_ADAPTER = ["adapter_config.json", "adapter_model.safetensors", "adapter_model.bin"]


def is_sockeye(folder: Path) -> bool:
    signs = ["params.best", "vocab.src.0.json", "args.yaml"]
    return not (folder / "config.json").exists() and any((folder / sign).exists() for sign in signs)


def is_decoder_only(folder: Path, name: str) -> bool:
    """Whether the folder holds a language model that must be prompted to translate."""
    if not (folder / "config.json").exists():
        return False
    config = _read_json(folder / "config.json", name)
    heads = ("ForCausalLM", "LMHeadModel")
    return not config.get("is_encoder_decoder") and any(
        str(architecture).endswith(heads) for architecture in config.get("architectures") or []
    )


def require_seq2seq(folder: Path, name: str) -> None:
    config = _read_json(folder / "config.json", name)
    kind = config.get("model_type")
    if not config.get("is_encoder_decoder") and kind not in {"marian", "t5", "m2m_100", "mbart"}:
        raise NegprobeError(
            f"the model {name!r} is of type {kind!r}; give a sequence-to-sequence model, "
            "or run it through --command"
        )


def refuse_adapter(folder: Path, name: str) -> None:
    """Refuse a PEFT adapter, since the base weights would load without it and be measured."""
    if found := [file for file in _ADAPTER if (folder / file).exists()]:
        raise NegprobeError(
            f"the model {name!r} has a PEFT adapter ({found[0]}), which negprobe can't apply; "
            "merge it with peft's PeftModel.from_pretrained(base, adapter).merge_and_unload(), "
            "save the result and the tokenizer in a new folder, and give that folder"
        )


def training_facts(folder: Path, name: str) -> dict[str, Any]:
    """Read what `negprobe train` recorded. A model that was trained elsewhere has nothing."""
    return _read_json(folder / FACTS_FILE, name) if (folder / FACTS_FILE).exists() else {}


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


def weights_hash(folder: Path) -> str:
    """Hash the weight files that transformers loads."""
    files = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch*.bin"))
    return remembered_hash(files)


def setup_hash(folder: Path) -> str:
    """Hash what else decides a translation: the configuration and the tokenizer."""
    patterns = _SETUP if is_sockeye(folder) else _HUGGING_FACE_SETUP
    files = {file for pattern in patterns for file in folder.glob(pattern) if file.is_file()}
    return remembered_hash(sorted(files))


def _read_json(file: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise NegprobeError(
            f"the model {name!r} has no readable {file.name} ({first_line(error)}); "
            "give the folder of a Hugging Face or Sockeye model"
        ) from error
