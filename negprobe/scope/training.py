"""Training a model on annotation files."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import language_code, written_in
from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Sentence
from negprobe.scope.columns import FilePath, read_annotations
from negprobe.scope.settings import ModelSettings, require_device

if TYPE_CHECKING:
    from negprobe.scope.neural.training import Trained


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
) -> "Trained":
    """Train a model in `out`, or carry on there. `dev` chooses the epoch; without it, the last."""
    require_device(device)
    sentences, held_out = _read(files, encoding), _read(dev, encoding)
    language = language_code(lang) if lang else _language(sentences)
    seen = {one.words for one in sentences if one.negations}
    tested = [one.words in seen for one in held_out if one.negations]
    # Short sentences such as "No." recur in any two texts.
    if sum(tested) > len(tested) / 10:
        warn(
            f"{sum(tested):,} of the dev set's {len(tested):,} negated sentences are in the "
            "training set too, so its scores are too high"
        )
    from negprobe.scope.neural.training import TrainingData, train_model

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
