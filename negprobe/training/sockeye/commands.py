"""The command lines of a Sockeye training. Their paths are relative to the model's folder."""

import math
import tomllib
from pathlib import Path
from typing import Any

from negprobe.errors import unknown
from negprobe.training.settings import TrainingSettings

PREPARED = "training/prepared"
# Sockeye holds one shard in memory at a time.
_SHARD_PAIRS = 200_000

Flags = dict[str, Any]
Preset = dict[str, Flags]


def load_preset(name: str) -> Preset:
    presets = tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))
    if name not in presets:
        raise unknown("preset", name, presets)
    return dict(presets[name])


def tokens_file(part: str, side: str) -> str:
    return f"training/{part}.{side}"


def prepare_arguments(settings: TrainingSettings, preset: Preset) -> list[str]:
    files = {side: tokens_file("train", side) for side in ["source", "target"]}
    shards = {"output": PREPARED, "num-samples-per-shard": _SHARD_PAIRS, "seed": settings.seed}
    return _arguments(files | shards | preset["both"] | preset["prepare"])


def train_flags(settings: TrainingSettings, preset: Preset) -> Flags:
    flags = {"prepared-data": PREPARED, "output": "."}
    flags |= {
        f"validation-{side}": tokens_file("validation", side) for side in ["source", "target"]
    }
    limits: Flags = {"seed": settings.seed, "keep-last-params": 2, "decode-and-evaluate": 0}
    chosen = flags | preset["both"] | preset["train"] | limits
    if settings.epochs or settings.minutes:
        # The user's limit takes the place of the preset's, so that raising it trains further.
        chosen.pop("max-updates", None)
        chosen.pop("max-num-epochs", None)
    if settings.epochs:
        chosen["max-num-epochs"] = settings.epochs
    if settings.minutes:
        chosen["max-seconds"] = math.ceil(60 * settings.minutes)
    return chosen


def train_arguments(settings: TrainingSettings, preset: Preset) -> list[str]:
    return _arguments(train_flags(settings, preset))


def _arguments(flags: Flags) -> list[str]:
    # Sockeye's default weight tying needs one vocabulary for both languages.
    words = [word for flag, value in flags.items() for word in [f"--{flag}", str(value)]]
    return [*words, "--shared-vocab"]
