"""Five-fold cross-validation on the learner corpus: Tables 4 and 5 of Zhang et al. (2021)."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from negprobe import workfolder
from negprobe.errors import NegprobeError, first_line, unknown
from negprobe.files import cache_folder, text_hash, write_text
from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Sentence, with_scopes
from negprobe.scope.columns import format_annotations
from negprobe.scope.folds import FOLDS, TRAINING_SETS, read_parts, split
from negprobe.scope.scoring import Scores, score
from negprobe.scope.settings import ModelSettings, require_device
from negprobe.scope.training import TrainingData, train_model
from negprobe.scope.transfer import Transfer

FORMAT_VERSION = 1
_ALL_FOLDS = range(1, FOLDS + 1)


@dataclass(frozen=True)
class CrossvalSettings:
    data: Path
    """The folder of the corpus's four files."""
    out: Path
    model: ModelSettings = field(default_factory=ModelSettings)
    folds: Sequence[int] = _ALL_FOLDS
    training_sets: Sequence[str] = tuple(TRAINING_SETS)
    keep_models: bool = False
    device: str = "auto"
    encoding: str | None = None

    def __post_init__(self) -> None:
        require_device(self.device)
        for fold in self.folds:
            if fold not in _ALL_FOLDS:
                raise NegprobeError(f"there is no fold {fold}; give --fold from 1 to {FOLDS}")
        for name in self.training_sets:
            if name not in TRAINING_SETS:
                raise unknown("training set", name, TRAINING_SETS)


def crossval(settings: CrossvalSettings, progress: Progress = silent) -> Transfer:
    """Train and test what `settings.out` lacks, and return all that it then holds.

    Several processes can share a folder: each passes over what another is working on.
    """
    parts = read_parts(settings.data, settings.encoding)
    _prepare_folder(settings, parts)
    for fold in settings.folds:
        for name in settings.training_sets:
            result = _result_file(settings.out, fold, name)
            result.parent.mkdir(exist_ok=True)
            with suppress(Timeout), FileLock(result.with_name(f".{name}.lock"), blocking=False):
                if not result.exists():
                    _train_and_test(settings, parts, fold, name, progress)
    return Transfer(settings.model.label, dict(_finished(settings.out)))


def _prepare_folder(settings: CrossvalSettings, parts: Mapping[str, Sequence[Sentence]]) -> None:
    corpus = text_hash("".join(map(format_annotations, parts.values())))
    recipe = {"data": corpus, **settings.model.by_flag()}
    # The lock can't lie in the folder, which may not exist yet.
    with FileLock(cache_folder() / "scope-crossval.lock"):
        if not workfolder.holds_training(settings.out, recipe):
            _check_encoder(settings.model)
            with workfolder.new_folder(settings.out) as scratch:
                workfolder.write_recipe(scratch, recipe)
    # A process with another cache, and so another lock, may have claimed the folder first.
    workfolder.holds_training(settings.out, recipe)


def _check_encoder(settings: ModelSettings) -> None:
    """A mistyped name must not claim the folder."""
    if settings.encoder:
        from negprobe.scope.neural.encoder import WordEncoder

        WordEncoder.pretrained(settings)


def _train_and_test(
    settings: CrossvalSettings,
    parts: Mapping[str, Sequence[Sentence]],
    fold: int,
    name: str,
    progress: Progress,
) -> None:
    from negprobe.scope.neural.model import load_model

    def fold_progress(task: str, done: float, total: float) -> None:
        progress(f"Fold {fold}, {name}. {task}", done, total)

    result = _result_file(settings.out, fold, name)
    folder, sets = result.with_suffix(""), split(parts, name, fold, settings.model.seed)
    data = TrainingData(sets.train, sets.dev, "zh")
    trained = train_model(data, folder, settings.model, settings.device, fold_progress)
    model = load_model(folder, settings.device)
    scores = {
        part: score(gold, with_scopes(gold, model, fold_progress)).to_dict()
        for part, gold in sets.tests.items()
    }
    record = {"format_version": FORMAT_VERSION, "training": asdict(trained), "scores": scores}
    write_text(result, json.dumps(record, indent=2) + "\n")
    if not settings.keep_models:
        shutil.rmtree(folder)


def _result_file(out: Path, fold: int, name: str) -> Path:
    return out / f"fold-{fold}" / f"{name}.json"


def _finished(out: Path) -> Iterator[tuple[tuple[str, int], dict[str, Scores]]]:
    for name in TRAINING_SETS:
        for fold in _ALL_FOLDS:
            if not (file := _result_file(out, fold, name)).exists():
                continue
            try:
                record = json.loads(file.read_bytes())
                if record["format_version"] != FORMAT_VERSION:
                    raise ValueError(f"format version {record['format_version']}")
                scores = {part: Scores.from_dict(saved) for part, saved in record["scores"].items()}
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise NegprobeError(
                    f"can't read {file} ({first_line(error)}); remove it to do that fold again"
                ) from error
            yield (name, fold), scores
