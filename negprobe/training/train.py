"""`negprobe.train`: from the user's arguments to the back end that trains."""

import os
from typing import Any

from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.protocols import Progress, silent
from negprobe.training.base import find_base
from negprobe.training.pairs import Pairs, training_text
from negprobe.training.result import Training
from negprobe.training.settings import FINE_TUNING, TrainingSettings
from negprobe.training.splitting import RANDOM, parse_split
from negprobe.translators.model_files import training_facts
from negprobe.translators.options import ModelOptions, is_for_tokens

_Path = str | os.PathLike[str]


def train(
    pairs: Pairs | None = None,
    *,
    pair: str,
    out: _Path,
    init: _Path | None = None,
    source: _Path | None = None,
    target: _Path | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    split: str = RANDOM,
    backend: str | None = None,
    preset: str | None = None,
    minutes: float | None = None,
    epochs: int | None = None,
    updates: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    device: str = "auto",
    prefix: str | None = None,
    preprocess: str | None = None,
    target_preprocess: str | None = None,
    sockeye_python: _Path | None = None,
    timeout: float | None = None,
    progress: Progress = silent,
) -> Training:
    """Train a model in the folder `out`, or carry on with the training that was stopped there.

    `pairs` is the path of parallel text, pairs of a source and its translation, or a DataFrame of
    them. `source` and `target` are two files in its place. With `init`, that Marian or Sockeye
    model is fine-tuned. The other keywords are the flags of `negprobe train`.
    """
    settings = make_settings(
        pairs,
        pair=pair,
        out=out,
        init=init,
        source=source,
        target=target,
        columns=columns,
        encoding=encoding,
        split=split,
        backend=backend,
        preset=preset,
        minutes=minutes,
        epochs=epochs,
        updates=updates,
        learning_rate=learning_rate,
        seed=seed,
        device=device,
        prefix=prefix,
        preprocess=preprocess,
        target_preprocess=target_preprocess,
        sockeye_python=sockeye_python and os.fspath(sockeye_python),
        timeout=timeout,
    )
    # Each back end is imported when it is chosen, since Sockeye's needs no torch.
    if settings.backend == "marian":
        from negprobe.training.marian.train import train_marian

        return train_marian(settings, progress)
    from negprobe.training.sockeye.train import train_sockeye

    return train_sockeye(settings, progress)


def make_settings(
    pairs: Pairs | None,
    *,
    pair: str,
    out: _Path,
    init: _Path | None,
    source: _Path | None,
    target: _Path | None,
    columns: str | None,
    encoding: str | None,
    split: str,
    backend: str | None,
    preset: str | None,
    **fields: Any,
) -> TrainingSettings:
    """Turn the arguments of `train` into settings. `fields` are those that need no change."""
    languages, folder, sizes = Pair.parse(pair), user_path(out), parse_split(split)
    if init is not None and preset is not None:
        raise NegprobeError("--preset sizes a new model, and --init keeps its own size; drop one")
    base = None if init is None else find_base(init, languages, folder)
    takes_tokens = is_for_tokens(fields["preprocess"])
    if base:
        if backend not in {None, base.backend}:
            raise NegprobeError(f"the model of --init is a {base.backend} model; drop --backend")
        backend, preset = base.backend, FINE_TUNING
        takes_tokens = ModelOptions(model=base.folder, preprocess=fields["preprocess"]).takes_tokens
        if fields["prefix"] is None:
            fields["prefix"] = training_facts(base.folder, base.name).get("prefix")
    return TrainingSettings(
        training_text(pairs, [source, target], languages, columns, encoding, not takes_tokens),
        folder,
        backend=backend or "marian",
        preset=preset or "small",
        sizes=sizes,
        base=base,
        **fields,
    )
