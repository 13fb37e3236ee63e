"""The flags of Sockeye's two commands, from a preset, the base model and the user's limits."""

import math
from pathlib import Path
from typing import Any

from negprobe.training.recipe import choose_preset
from negprobe.training.settings import TrainingSettings, suit_epochs, suit_rate
from negprobe.training.sockeye.finetuning import base_flags

PREPARED = "training/prepared"
# Sockeye holds one shard in memory at a time.
_SHARD_PAIRS = 200_000
_SCHEDULER, _WARMUP = "learning-rate-scheduler-type", "learning-rate-warmup"

Flags = dict[str, Any]
Preset = dict[str, Flags]
"""The flags for sockeye.prepare_data, for sockeye.train and for both, as in presets.toml."""


def load_preset(settings: TrainingSettings) -> Preset:
    return choose_preset(Path(__file__).with_name("presets.toml"), settings)


def suit_preset(preset: Preset, target_tokens: int) -> Preset:
    """Fit the fine-tuning preset to a text of so many tokens. A large text leaves it as it is.

    The user's limits play no part, since Sockeye resumes only with the flags that it began with.
    """
    flags = dict(preset["train"])
    batches = math.ceil(target_tokens / flags["batch-size"])
    flags["max-num-epochs"] = suit_epochs(flags["max-num-epochs"], batches)
    # A small file is soon learnt by heart, so the weights from before that must compete.
    usual_updates = flags["max-num-epochs"] * batches
    warmup = min(flags[_WARMUP], usual_updates)
    # The peak, which is this rate over the square root of the warm-up, stays.
    flags["initial-learning-rate"] *= math.sqrt(warmup / flags[_WARMUP])
    flags[_WARMUP] = warmup
    flags["checkpoint-interval"] = min(flags["checkpoint-interval"], usual_updates)
    return preset | {"train": flags}


def tokens_file(part: str, side: str) -> str:
    return f"training/{part}.{side}"


def prepare_flags(settings: TrainingSettings, preset: Preset) -> Flags:
    files = {side: tokens_file("train", side) for side in ["source", "target"]}
    shards = {"output": PREPARED, "num-samples-per-shard": _SHARD_PAIRS, "seed": settings.seed}
    return files | shards | _of_model("prepare", settings, preset)


def train_flags(settings: TrainingSettings, preset: Preset) -> Flags:
    flags: Flags = {"prepared-data": PREPARED, "output": "."}
    flags |= {
        f"validation-{side}": tokens_file("validation", side) for side in ["source", "target"]
    }
    flags |= _of_model("train", settings, preset)
    flags |= {"seed": settings.seed, "keep-last-params": 2, "decode-and-evaluate": 0}
    if settings.epochs or settings.minutes or settings.updates:
        # The user's limit takes the place of the preset's, so that raising it trains further.
        flags.pop("max-updates", None)
        flags.pop("max-num-epochs", None)
    if settings.epochs:
        flags["max-num-epochs"] = settings.epochs
    if settings.minutes:
        flags["max-seconds"] = math.ceil(60 * settings.minutes)
    if settings.updates:
        flags.pop("max-num-checkpoint-not-improved", None)
        flags["max-updates"] = settings.updates
    return flags | _schedule(flags, settings, preset)


def arguments(flags: Flags) -> list[str]:
    """Spell the flags out. One whose value is True stands alone, and False leaves it out."""
    words = []
    for flag, value in flags.items():
        if value is not False:
            words += [f"--{flag}"] if value is True else [f"--{flag}", str(value)]
    return words


def _of_model(command: str, settings: TrainingSettings, preset: Preset) -> Flags:
    flags = preset["both"] | preset[command]
    if settings.base:
        inherited = base_flags(settings.base)
        return flags | inherited["both"] | inherited[command]
    # Sockeye's default weight tying needs one vocabulary for both languages.
    return flags | {"shared-vocab": preset["train"].get("weight-tying-type") != "none"}


def _schedule(flags: Flags, settings: TrainingSettings, preset: Preset) -> Flags:
    """Give the flags of the learning rate that differ from the preset's."""
    if not (settings.base or settings.learning_rate or settings.updates):
        return {}
    warmup = flags.get(_WARMUP, 0)
    # This scheduler divides the rate that it is given by the square root of the update.
    divisor = math.sqrt(max(1, warmup)) if flags[_SCHEDULER] == "inv-sqrt-decay" else 1
    peak = flags["initial-learning-rate"] / divisor
    if settings.base:
        width = int(flags["transformer-model-size"].partition(":")[0])
        peak = suit_rate(peak, preset["learning-rate"]["width"], width)
    peak = settings.learning_rate or peak
    if not settings.updates:
        return {"initial-learning-rate": f"{peak * divisor:.6g}"}
    return {
        "initial-learning-rate": f"{peak:.6g}",
        _SCHEDULER: "linear-decay",
        _WARMUP: min(warmup, settings.updates // 10),
    }
