"""Named model sizes and optimiser settings, read from presets.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from negprobe.errors import unknown


@dataclass(frozen=True)
class Preset:
    vocabulary: int
    character_coverage: float
    width: int
    heads: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int
    dropout: float
    label_smoothing: float
    learning_rate: float
    weight_decay: float
    warmup_steps: int
    batch_tokens: int
    epochs: int
    checkpoint_steps: int


def load_preset(name: str) -> Preset:
    presets = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    if name not in presets:
        raise unknown("preset", name, presets)
    return Preset(**presets[name])
