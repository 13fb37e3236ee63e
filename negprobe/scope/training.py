"""Training a model in a folder, or resuming there. Torch is imported only when training starts."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

from negprobe import workfolder
from negprobe.errors import NegprobeError, warn
from negprobe.files import text_hash, user_path
from negprobe.languages import language_code, written_in
from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Sentence
from negprobe.scope.columns import FilePath, format_annotations, read_annotations
from negprobe.scope.settings import ModelSettings, require_device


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
    """The validation of the epoch whose weights the model has."""


def train(
    files: FilePath | Iterable[FilePath],
    out: FilePath,
    settings: ModelSettings | None = None,
    *,
    dev: FilePath | Iterable[FilePath] = (),
    lang: str | None = None,
    device: str = "auto",
    encoding: str | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train a model in `out`, or carry on there. `dev` chooses the epoch; without it, the last."""
    require_device(device)
    sentences, held_out = _read(files, encoding), _read(dev, encoding)
    language = language_code(lang) if lang else _language(sentences)
    seen = {sentence.words for sentence in sentences if sentence.negations}
    tested = [sentence.words for sentence in held_out if sentence.negations]
    repeated = [words for words in tested if words in seen]
    # Short sentences such as "No." recur in any two texts.
    if len(repeated) > len(tested) / 10:
        warn(
            f"{len(repeated):,} of the dev set's {len(tested):,} negated sentences are in the "
            "training set too, so its scores are too high"
        )
    data = TrainingData(sentences, held_out, language)
    return train_model(data, user_path(out), settings or ModelSettings(), device, progress)


def _read(files: FilePath | Iterable[FilePath], encoding: str | None) -> list[Sentence]:
    paths = [files] if isinstance(files, str | PathLike) else files
    return [sentence for path in paths for sentence in read_annotations(path, encoding)]


def _language(sentences: Iterable[Sentence]) -> str:
    texts = [" ".join(sentence.words) for sentence in sentences]
    for language in ("zh", "en"):
        if written_in(texts, language):
            return language
    raise NegprobeError("the corpus is in neither Chinese nor Latin script; name its --lang")


def train_model(
    data: TrainingData,
    out: Path,
    settings: ModelSettings,
    device: str = "auto",
    progress: Progress = silent,
) -> Trained:
    """Train a model in `out`, or carry on with the training that was stopped there."""
    import torch

    from negprobe.scope.neural.encoder import WordEncoder
    from negprobe.scope.neural.loop import CHECKPOINTS, Trainer, best_validation
    from negprobe.scope.neural.model import DESCRIPTION, ScopeModel, require_tags
    from negprobe.scope.neural.network import Network, Vocabulary
    from negprobe.translators.devices import choose_device

    place = choose_device(device)
    train, dev = _negated(data.train), _negated(data.dev)
    for flag, given, usable in [("--input", True, train), ("--dev", data.dev, dev)]:
        scopes = (negation.scope for sentence in usable for negation in sentence.negations)
        if given and not any(scopes):
            raise NegprobeError(f"{flag} has no cue with a scope; give an annotated corpus")
    if settings.pos:
        require_tags([*train, *dev])
    recipe = {"input": _hash(train), "dev": _hash(dev), "lang": data.language, **settings.by_flag()}
    if workfolder.holds_training(out, recipe) and (out / DESCRIPTION).exists():
        return _finished(out)

    progress("Loading", 0, 1)
    torch.manual_seed(settings.seed)
    encoder = WordEncoder.pretrained(settings) if settings.encoder else None
    model = ScopeModel(Network(settings, Vocabulary.of(train, settings), encoder), data.language)
    model.move_to(place)
    if not workfolder.holds_training(out, recipe):
        with workfolder.new_folder(out) as scratch:
            workfolder.write_recipe(scratch, recipe)
    with workfolder.locked(out):
        # Another process may have claimed the folder, or finished in it, while this one loaded.
        if workfolder.holds_training(out, recipe) and (out / DESCRIPTION).exists():
            return _finished(out)
        state = Trainer(model, train, dev).fit(out / "training", progress)
        trained = Trained(
            instances=sum(len(sentence.cued_negations) for sentence in train),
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
    from negprobe.scope.neural.model import damaged, read_description

    try:
        trained = Trained(**read_description(out)["training"])
    except (KeyError, TypeError) as error:
        raise damaged(out, error) from error
    warn(f"the training in {out} is finished; give another --out to train again")
    return trained


def _negated(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if sentence.cued_negations]


def _hash(sentences: Sequence[Sentence]) -> str:
    return text_hash(format_annotations(sentences))
