"""What the files of a model's folder say about it."""

import hashlib
import json
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, first_line

FACTS_FILE = "negprobe.json"


def require_marian(folder: Path, name: str) -> None:
    kind = _read_json(folder / "config.json", name).get("model_type")
    if kind != "marian":
        raise NegprobeError(f"the model {name!r} is of type {kind!r}; give a Marian model")


def training_facts(folder: Path, name: str) -> dict[str, Any]:
    """What `negprobe train` recorded; nothing for a model trained elsewhere."""
    return _read_json(folder / FACTS_FILE, name) if (folder / FACTS_FILE).exists() else {}


def weights_hash(folder: Path) -> str:
    """The first 12 digits of the SHA-256 of the weight files that transformers loads."""
    digest = hashlib.sha256()
    for file in sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch*.bin")):
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()[:12]


def _read_json(file: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise NegprobeError(
            f"the model {name!r} has no readable {file.name} ({first_line(error)}); "
            "give the folder of a Hugging Face Marian model"
        ) from error
