"""What can be chosen about a scope model and its training."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from negprobe.errors import NegprobeError, unknown
from negprobe.translators.options import DEVICES

MIN_WINDOW = 8


@dataclass(frozen=True)
class ModelSettings:
    """With `pos`, the defaults are the model of Zhang et al. (2021)."""

    encoder: str | None = None
    """A Hugging Face name or folder. With none, words have random embeddings."""
    frozen: bool = False
    pos: bool = False
    """Read parts of speech. Such a model can't run on raw text."""
    crf: bool = False
    mark_cues: bool = False
    """Show the encoder too which cue is in question, and not only the BiLSTM."""
    epochs: int = 15
    batch_size: int = 8
    encoder_rate: float = 1e-5
    window: int = 128
    """The most subwords that the encoder reads at once."""
    seed: int = 0
    frozen_epochs: int = 0
    """How many of the first epochs train the new layers alone, before the encoder joins in."""

    def __post_init__(self) -> None:
        for flag, chosen in [
            ("--frozen", self.frozen),
            ("--frozen-epochs", self.frozen_epochs),
            ("--mark-cues", self.mark_cues),
        ]:
            if chosen and not self.encoder:
                raise NegprobeError(f"{flag} is about an encoder; name one with --encoder")
        if self.frozen and self.mark_cues:
            raise NegprobeError("a frozen encoder can't learn what --mark-cues means; drop one")
        if self.frozen and self.frozen_epochs:
            raise NegprobeError("--frozen never fine-tunes, and --frozen-epochs does; drop one")
        for flag, value, least in [
            ("--epochs", self.epochs, 1),
            ("--frozen-epochs", self.frozen_epochs, 0),
            ("--batch-size", self.batch_size, 1),
            ("--window", self.window, MIN_WINDOW),
        ]:
            if value < least:
                raise NegprobeError(f"{flag} is {value}; give {least} or more")
        if self.frozen_epochs >= self.epochs:
            raise NegprobeError(
                f"--frozen-epochs {self.frozen_epochs} leaves none of --epochs {self.epochs} "
                "for fine-tuning; give more --epochs"
            )
        if not 0 < self.encoder_rate < math.inf:
            raise NegprobeError(f"--encoder-rate is {self.encoder_rate}; give a rate such as 1e-5")
        if not 0 <= self.seed < 2**32:
            raise NegprobeError(f"--seed is {self.seed}; give a number from 0 to {2**32 - 1}")

    @property
    def label(self) -> str:
        words = f"frozen {self.encoder}" if self.frozen else self.encoder or "random"
        parts = {"PoS": self.pos, "marked cues": self.mark_cues, "BiLSTM": True, "CRF": self.crf}
        return " + ".join([words, *(name for name, is_used in parts.items() if is_used)])

    def by_flag(self) -> dict[str, Any]:
        flags = {name.replace("_", "-"): value for name, value in asdict(self).items()}
        # None is also what is read from a stored recipe that lacks the key.
        return flags | {"frozen-epochs": self.frozen_epochs or None}


def require_device(name: str) -> None:
    if name not in DEVICES:
        raise unknown("device", name, DEVICES)
