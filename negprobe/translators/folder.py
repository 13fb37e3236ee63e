"""What the files of a model's folder say about it."""

import json
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, first_line
from negprobe.files import files_hash

FACTS_FILE = "negprobe.json"


def is_sockeye(folder: Path) -> bool:
    signs = ["params.best", "vocab.src.0.json", "args.yaml"]
    return not (folder / "config.json").exists() and any((folder / sign).exists() for sign in signs)


def require_seq2seq(folder: Path, name: str) -> None:
    config = _read_json(folder / "config.json", name)
    kind = config.get("model_type")
    if not config.get("is_encoder_decoder") and kind not in {"marian", "t5", "m2m_100", "mbart"}:
        raise NegprobeError(
            f"the model {name!r} is of type {kind!r}; give a sequence-to-sequence model, "
            "or run it through --command"
        )


def training_facts(folder: Path, name: str) -> dict[str, Any]:
    """What `negprobe train` recorded; nothing for a model trained elsewhere."""
    return _read_json(folder / FACTS_FILE, name) if (folder / FACTS_FILE).exists() else {}


def weights_hash(folder: Path) -> str:
    """The hash of the weight files that transformers loads."""
    files = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch*.bin"))
    return files_hash(files)


def _read_json(file: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise NegprobeError(
            f"the model {name!r} has no readable {file.name} ({first_line(error)}); "
            "give the folder of a Hugging Face or Sockeye model"
        ) from error
