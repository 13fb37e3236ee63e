"""Scoring a trained model on its held-out test sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from negprobe.analysis.quality import Quality, score_translations
from negprobe.languages import Pair
from negprobe.progress import Progress
from negprobe.training.parallel import Example
from negprobe.translators.batching import translate_all
from negprobe.translators.loading import ModelOptions, load_translator

MAX_TEST_PAIRS = 10_000


@dataclass(frozen=True)
class Evaluation:
    quality: Quality
    beam: int
    weights: str


def evaluate(
    folder: Path, pair: Pair, test: Sequence[Example], device: str, progress: Progress
) -> Evaluation:
    """Score the exported files, through the code that a run loads them with."""
    options = ModelOptions(folder, device=device)
    translator = load_translator(pair, options)
    examples = test[:: -(-len(test) // MAX_TEST_PAIRS)]
    sources = [example.source for example in examples]
    translations = translate_all(sources, translator, progress)
    quality = score_translations(
        [translations[source].text for source in sources],
        [example.target for example in examples],
        pair.target,
    )
    return Evaluation(quality, options.beam, translator.info.weights)
