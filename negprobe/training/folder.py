"""The folder that a training writes: setting it up, and telling whether it can be resumed."""

import hashlib
import json
import shutil
import uuid
from dataclasses import asdict
from typing import Any

import numpy as np

from negprobe.errors import NegprobeError, first_line
from negprobe.files import write_text
from negprobe.training.parallel import Split
from negprobe.training.presets import Preset
from negprobe.training.settings import TrainingSettings
from negprobe.training.vocabulary import train_vocabulary
from negprobe.translators.folder import FACTS_FILE

FORMAT_VERSION = 1
CHECKPOINT = "training/checkpoint.safetensors"
_RECIPE = "training/recipe.json"
_UNSPACED = {"ja", "zh"}


def prepare_folder(settings: TrainingSettings, preset: Preset, split: Split) -> None:
    """Give a new folder its vocabulary and held-out sets, or check that an old one matches."""
    out = settings.out
    recipe = {
        "format_version": FORMAT_VERSION,
        "pair": str(settings.pair),
        "input": hashlib.sha256(json.dumps(split.train).encode()).hexdigest(),
        "preset": asdict(preset),
        "seed": settings.seed,
    }
    try:
        if (out / _RECIPE).exists():
            _require_same(json.loads((out / _RECIPE).read_bytes()), recipe, settings)
        elif out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise NegprobeError(f"{out} is not empty and holds no training; give another --out")
        else:
            _create(settings, preset, split, recipe)
        write_text(out / FACTS_FILE, json.dumps(_facts(settings, split), indent=2) + "\n")
    except (OSError, ValueError) as error:
        raise NegprobeError(f"can't use {out} ({first_line(error)}); give another --out") from error


def _require_same(old: dict[str, Any], new: dict[str, Any], settings: TrainingSettings) -> None:
    for key in ["pair", "seed", "preset", "input"]:
        if old.get(key) != new[key]:
            raise NegprobeError(
                f"{settings.out} holds a training with another --{key}; "
                "repeat its command to resume it, or give another --out"
            )


def _create(
    settings: TrainingSettings, preset: Preset, split: Split, recipe: dict[str, Any]
) -> None:
    out = settings.out.resolve()
    scratch = out.parent / f".negprobe-{uuid.uuid4().hex}"
    (scratch / "training").mkdir(parents=True)
    try:
        train_vocabulary(split.train, settings.pair, preset, scratch)
        for name, part in [("validation", split.validation), ("test", split.test)]:
            lines = "".join(f"{source}\t{target}\n" for source, target in part)
            write_text(scratch / "training" / f"{name}.tsv", lines)
        write_text(scratch / _RECIPE, json.dumps(recipe, indent=2) + "\n")
        out.mkdir(exist_ok=True)
        # The recipe's folder goes last, because it marks the rest as complete.
        for entry in sorted(scratch.iterdir(), key=lambda entry: entry.is_dir()):
            shutil.move(entry, out / entry.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _facts(settings: TrainingSettings, split: Split) -> dict[str, Any]:
    lengths = [len(example.source.split()) for example in split.train]
    spaced = settings.pair.source not in _UNSPACED
    return {
        "format_version": FORMAT_VERSION,
        "pair": str(settings.pair),
        "usual_words": int(np.percentile(lengths, 99, method="higher")) if spaced else None,
    }
