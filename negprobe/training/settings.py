"""What the user asked a training to do."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from negprobe.errors import NegprobeError, unknown
from negprobe.languages import UNSPACED, Pair
from negprobe.reading.parallel import ParallelText
from negprobe.training.base import BaseModel
from negprobe.translators.model_files import FACTS_FILE, training_facts
from negprobe.translators.options import DEVICES, require_positive
from negprobe.workfolder import write_json

BACKENDS = ("marian", "sockeye", "sockeye2")
FINE_TUNING = "fine-tuning"
"""The preset that --init uses."""
# One pass over a small file is a few updates, which change nothing, and many passes learn it by
# heart. docs/training.md has the measurement.
FEWEST_UPDATES = 100
MOST_EPOCHS = 4


@dataclass(frozen=True)
class TrainingSettings:
    text: ParallelText
    out: Path
    backend: str = "marian"
    preset: str = "small"
    sizes: tuple[int, ...] = ()
    """The pairs for training, validation and test. With none, the split is random."""
    minutes: float | None = None
    epochs: int | None = None
    seed: int = 0
    device: str = "auto"
    preprocess: str | None = None
    sockeye_python: str | None = None
    timeout: float | None = None
    base: BaseModel | None = None
    updates: int | None = None
    learning_rate: float | None = None
    prefix: str | None = None
    target_preprocess: str | None = None

    def __post_init__(self) -> None:
        require_positive("--minutes", self.minutes)
        require_positive("--epochs", self.epochs)
        require_positive("--updates", self.updates)
        require_positive("--learning-rate", self.learning_rate)
        require_positive("--timeout", self.timeout)
        if self.backend not in BACKENDS:
            raise unknown("training back end", self.backend, BACKENDS)
        if self.device not in DEVICES:
            raise unknown("device", self.device, DEVICES)
        if not 0 <= self.seed < 2**31:
            raise NegprobeError(f"--seed is {self.seed}; give a number from 0 to {2**31 - 1}")
        for_sockeye = [self.preprocess, self.target_preprocess, self.sockeye_python, self.timeout]
        if self.backend == "marian" and any(for_sockeye):
            raise NegprobeError(
                "--preprocess, --target-preprocess, --sockeye-python and --timeout are for "
                "Sockeye; check --backend or --init"
            )
        if self.base is None and (self.prefix or self.target_preprocess):
            raise NegprobeError(
                "--prefix and --target-preprocess describe the model of --init; give one"
            )
        if self.base is None and self.preset == FINE_TUNING:
            raise NegprobeError(f"the preset {FINE_TUNING} needs a model; give --init instead")
        if self.updates and (self.epochs or self.minutes):
            raise NegprobeError(
                "--updates sets the length of the training; drop it, or --epochs and --minutes"
            )

    @property
    def pair(self) -> Pair:
        return self.text.pair

    @property
    def examples(self) -> ParallelText:
        """The text, with the few slips in alignment allowed that training shrugs off."""
        return replace(self.text, noisy=True)


def suit_rate(rate: float, usual_width: int, width: int) -> float:
    """Lower a learning rate that suits models up to `usual_width` for a wider one."""
    return rate * min(1, usual_width / width)


def suit_epochs(epochs: int, updates_an_epoch: float) -> int:
    """Raise a fine-tuning's usual number of epochs where that would give too few updates."""
    return max(epochs, min(MOST_EPOCHS, math.ceil(FEWEST_UPDATES / updates_an_epoch)))


def write_facts(
    folder: Path, settings: TrainingSettings, lengths: Counter[int], **more: str | None
) -> None:
    """Write negprobe.json. `lengths` counts the training sources by their number of words."""
    totals = itertools.accumulate(lengths[words] for words in range(max(lengths) + 1))
    usual = next(words for words, total in enumerate(totals) if total > 0.99 * lengths.total())
    words: int | None = None if settings.pair.source in UNSPACED else usual
    if base := settings.base:
        # A model still knows the long sentences of its first training, if their length is known.
        earlier = training_facts(base.folder, base.name).get("usual_words")
        words = max(usual, earlier) if earlier else None
    facts = {"pair": str(settings.pair), "usual_words": words}
    given = {name: value for name, value in more.items() if value is not None}
    write_json(folder / FACTS_FILE, facts | given)
