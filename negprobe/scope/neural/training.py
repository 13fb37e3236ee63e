"""From annotated sentences to a model's folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from negprobe import workfolder
from negprobe.errors import NegprobeError, warn
from negprobe.files import text_hash
from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Sentence
from negprobe.scope.columns import format_annotations
from negprobe.scope.neural.encoder import WordEncoder
from negprobe.scope.neural.loop import CHECKPOINTS, Trainer, best_validation
from negprobe.scope.neural.model import (
    DESCRIPTION,
    ScopeModel,
    damaged,
    read_description,
    require_tags,
)
from negprobe.scope.neural.network import Network, Vocabulary
from negprobe.scope.settings import ModelSettings
from negprobe.translators.devices import choose_device


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    language: str


@dataclass(frozen=True)
class Trained:
    """What a model's description says about its training."""

    instances: int
    device: str
    cpu_seconds: float
    validations: list[dict[str, float]]
    """The dev set's epoch, scope_f1, scope_recall and token_f1 after each epoch."""
    kept: dict[str, float] | None
    """The one of those whose weights the model has."""


def train_model(
    data: TrainingData,
    out: Path,
    settings: ModelSettings,
    device: str = "auto",
    progress: Progress = silent,
) -> Trained:
    """Train a model in `out`, or carry on with the training that was stopped there."""
    place = choose_device(device)
    train, dev = _negated(data.train), _negated(data.dev)
    for flag, given, usable in [("--input", True, train), ("--dev", data.dev, dev)]:
        if given and not any(one.scope for sentence in usable for one in sentence.negations):
            raise NegprobeError(f"{flag} has no cue with a scope; give an annotated corpus")
    if settings.pos:
        require_tags([*train, *dev])
    recipe = {"input": _hash(train), "dev": _hash(dev), "lang": data.language, **settings.by_flag()}
    if workfolder.holds_training(out, recipe) and (out / DESCRIPTION).exists():
        return _finished(out)

    progress("Loading", 0, 1)
    torch.manual_seed(settings.seed)
    encoder = WordEncoder.pretrained(settings) if settings.encoder else None
    network = Network(settings, Vocabulary.of(train, settings), encoder).to(place)
    model = ScopeModel(network, data.language)
    if not workfolder.holds_training(out, recipe):
        with workfolder.new_folder(out) as scratch:
            workfolder.write_recipe(scratch, recipe)
    with workfolder.locked(out):
        # Another process may have claimed the folder, or finished in it, while this one loaded.
        if workfolder.holds_training(out, recipe) and (out / DESCRIPTION).exists():
            return _finished(out)
        state = Trainer(model, train, dev).fit(out / "training", progress)
        trained = Trained(
            instances=sum(bool(one.cue) for sentence in train for one in sentence.negations),
            device=torch.cuda.get_device_name(place) if place.type == "cuda" else place.type,
            cpu_seconds=round(state.seconds, 1),
            validations=state.validations,
            kept=best_validation(state),
        )
        model.save(out, asdict(trained))
        # The schedule has run out, so these could only take up room: gigabytes, with an encoder.
        for name in CHECKPOINTS:
            (out / "training" / name).unlink(missing_ok=True)
    return trained


def _finished(out: Path) -> Trained:
    try:
        trained = Trained(**read_description(out)["training"])
    except (KeyError, TypeError) as error:
        raise damaged(out, error) from error
    warn(f"the training in {out} is finished; give another --out to train again")
    return trained


def _negated(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if any(one.cue for one in sentence.negations)]


def _hash(sentences: Sequence[Sentence]) -> str:
    return text_hash(format_annotations(sentences))
