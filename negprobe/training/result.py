"""What a training gives: the model's folder, and how well the model in it translates."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Unpack

from negprobe.api.evaluate import Evaluation, evaluate
from negprobe.protocols import Progress
from negprobe.reading.parallel import Example
from negprobe.reporting.pages import counted
from negprobe.training.settings import TrainingSettings
from negprobe.translators.options import ModelKeywords

_FEW_TEST_PAIRS = 100


@dataclass(frozen=True, repr=False)
class Training:
    """A finished training. It stands for its folder, so it can be given as `model` or `init`."""

    folder: Path
    updates: int
    epochs: float
    """Sockeye counts only the epochs that it finished."""
    minutes: float
    perplexity: float | None
    """The validation perplexity of the weights that were kept. None if every pair has a twin."""
    scores: Evaluation | None
    """The scores on the test pairs. None if the split leaves none, or none without a twin."""
    base_scores: Evaluation | None = None
    """The scores of the model of `init` on the same pairs."""
    twinned: int = 0
    """How many held-out pairs are in no score, since a twin of theirs was trained on."""

    @property
    def caveats(self) -> list[str]:
        """What a reader of the scores must know."""
        notes = []
        if self.twinned:
            notes.append(
                f"No score counts the {counted(self.twinned, 'held-out pair')} with a twin in "
                "training, such as the same sentence negated."
            )
        if self.twinned and not self.scores:
            notes.append("That leaves no test score; evaluate the model on other text.")
        if self.scores and self.scores.lines < _FEW_TEST_PAIRS:
            notes.append("These are too few pairs to judge a model by; evaluate it on other text.")
        if self.base_scores:
            notes.append(
                "The base model may have been trained on these pairs, which would favour it."
            )
        return notes

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __repr__(self) -> str:
        updates = counted(self.updates, "update")
        lines = [f"Trained for {updates}"]
        if self.perplexity is not None:
            lines = [f"Validation perplexity {self.perplexity:.2f}, after {updates}"]
        if self.scores:
            lines.append(f"On {counted(self.scores.lines, 'test pair')}:")
            lines += [*_score_lines(self.scores, self.base_scores), *self.caveats]
            lines.append(f"Signature: {self.scores.signature}")
        else:
            lines += self.caveats
        return "\n".join([*lines, f"Model and card: {self.folder}"])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def _score_lines(scores: Evaluation, base: Evaluation | None) -> list[str]:
    if base is None:
        return [
            f"BLEU  {scores.bleu:6.1f}  {scores.bleu_signature}",
            f"chrF  {scores.chrf:6.1f}  {scores.chrf_signature}",
        ]
    return [
        "      before   after",
        f"BLEU  {base.bleu:6.1f}  {scores.bleu:6.1f}  {scores.bleu_signature}",
        f"chrF  {base.chrf:6.1f}  {scores.chrf:6.1f}  {scores.chrf_signature}",
    ]


def evenly_spaced(examples: Sequence[Example], most: int) -> Sequence[Example]:
    return examples[:: math.ceil(len(examples) / most) or 1]


def score_model(
    examples: Sequence[Example],
    settings: TrainingSettings,
    progress: Progress,
    **model: Unpack[ModelKeywords],
) -> Evaluation:
    """Score a model's files, through the code that a run loads them with."""
    sources, references = zip(*examples, strict=True)
    model["device"] = settings.device
    return evaluate(sources, references, pair=str(settings.pair), progress=progress, **model)
