"""What the user asked a training to do."""

import itertools
import tomllib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, unknown
from negprobe.languages import UNSPACED, Pair
from negprobe.reading.parallel import ParallelText
from negprobe.translators.model_files import FACTS_FILE
from negprobe.translators.options import DEVICES, require_positive
from negprobe.workfolder import Recipe, write_json

BACKENDS = ("marian", "sockeye", "sockeye2")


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

    def __post_init__(self) -> None:
        require_positive("--minutes", self.minutes)
        require_positive("--epochs", self.epochs)
        require_positive("--timeout", self.timeout)
        if self.backend not in BACKENDS:
            raise unknown("training back end", self.backend, BACKENDS)
        if self.device not in DEVICES:
            raise unknown("device", self.device, DEVICES)
        if not 0 <= self.seed < 2**31:
            raise NegprobeError(f"--seed is {self.seed}; give a number from 0 to {2**31 - 1}")
        if self.backend == "marian" and (self.preprocess or self.sockeye_python or self.timeout):
            raise NegprobeError(
                "--preprocess, --sockeye-python and --timeout are for Sockeye; check --backend"
            )

    @property
    def pair(self) -> Pair:
        return self.text.pair

    @property
    def examples(self) -> ParallelText:
        """The text, with the few slips in alignment allowed that training shrugs off."""
        return replace(self.text, noisy=True)


def read_preset(file: Path, name: str) -> dict[str, Any]:
    presets = tomllib.loads(file.read_text(encoding="utf-8"))
    if name not in presets:
        raise unknown("preset", name, presets)
    return dict(presets[name])


def make_recipe(settings: TrainingSettings, preset: dict[str, Any]) -> Recipe:
    return {
        "backend": settings.backend,
        "pair": str(settings.pair),
        "seed": settings.seed,
        "preset": preset,
        "split": list(settings.sizes),
    }


def write_facts(folder: Path, pair: Pair, lengths: Counter[int], **more: str) -> None:
    """Write negprobe.json. `lengths` counts the training sources by their number of words."""
    totals = itertools.accumulate(lengths[words] for words in range(max(lengths) + 1))
    usual = next(words for words, total in enumerate(totals) if total > 0.99 * lengths.total())
    facts = {"pair": str(pair), "usual_words": None if pair.source in UNSPACED else usual}
    write_json(folder / FACTS_FILE, {**facts, **more})
