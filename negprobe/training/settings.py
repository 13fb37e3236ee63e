"""What the user asked a training to do."""

import math
from dataclasses import dataclass
from pathlib import Path

from negprobe.errors import NegprobeError, unknown
from negprobe.languages import Pair
from negprobe.translators.loading import DEVICES


@dataclass(frozen=True)
class TrainingSettings:
    pair: Pair
    input: Path
    out: Path
    preset: str = "small"
    minutes: float | None = None
    epochs: int | None = None
    seed: int = 0
    device: str = "auto"
    encoding: str | None = None

    def __post_init__(self) -> None:
        for flag, value in [("--minutes", self.minutes), ("--epochs", self.epochs)]:
            if value is not None and not 0 < value < math.inf:
                raise NegprobeError(f"{flag} is {value}; give a number above 0")
        if self.device not in DEVICES:
            raise unknown("device", self.device, DEVICES)
