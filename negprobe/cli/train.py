from pathlib import Path
from typing import Annotated, Any

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.training.splitting import RANDOM

_INPUT = (
    "A table or bilingual file of both sides, or the stem of two files that end in their codes."
)
_SPLIT = "random, or the first pairs for training and the next for validation, as in 8M,1M."
_INIT = "Fine-tune this model: 'builtin', a Marian hub name or folder, or a Sockeye folder."
_BACKEND = "marian (default), sockeye (Sockeye 3) or sockeye2. With --init, that model's."
_PRESET = "A new model's size: small (default), tiny or, for Sockeye, trinh2021."
_MINUTES = (
    "Finish after this much training, resumed parts included. With --init, it takes the place of "
    "the default number of epochs."
)
_UPDATES = "Train for exactly this many updates, with the learning rate falling to zero."
_RATE = "The learning rate at its peak. Default: the preset's, or one that suits --init."
_PREPROCESS = (
    "Sockeye's tokens: chars, words, spm:FILE or bpe:FILE. Default: those of --init, subwords "
    "learnt from the input for the preset small, and otherwise chars."
)


def train(
    pair: options.Pair,
    out: Annotated[
        Path, Option(metavar="DIR", help="The model's folder. A training in it is resumed.")
    ],
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    source: options.Source = None,
    target: options.Target = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    split: Annotated[str, Option(help=_SPLIT)] = RANDOM,
    init: Annotated[str | None, Option(metavar="MODEL", help=_INIT)] = None,
    backend: Annotated[str | None, Option(help=_BACKEND)] = None,
    preset: Annotated[str | None, Option(help=_PRESET)] = None,
    minutes: Annotated[float | None, Option(help=_MINUTES)] = None,
    epochs: Annotated[int | None, Option(help="The most epochs. Default: the preset's.")] = None,
    updates: Annotated[int | None, Option(help=_UPDATES)] = None,
    learning_rate: Annotated[float | None, Option(help=_RATE)] = None,
    seed: Annotated[int, Option(help="The seed of the split and of training.")] = 0,
    device: options.Device = "auto",
    prefix: Annotated[
        str | None, Option(help="The target token of --init's model. Default: the pair's.")
    ] = None,
    preprocess: Annotated[str | None, Option(help=_PREPROCESS)] = None,
    target_preprocess: Annotated[
        str | None, Option(help="The same for the target side of --init, where that differs.")
    ] = None,
    sockeye_python: options.SockeyePython = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="How long Sockeye may be silent.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only print the Sockeye commands.")] = False,
) -> None:
    """Train a Marian or Sockeye model on parallel text, or fine-tune one."""
    keywords: dict[str, Any] = {
        "pair": pair,
        "out": out,
        "init": init,
        "source": source,
        "target": target,
        "columns": columns,
        "encoding": encoding,
        "split": split,
        "backend": backend,
        "preset": preset,
        "minutes": minutes,
        "epochs": epochs,
        "updates": updates,
        "learning_rate": learning_rate,
        "seed": seed,
        "device": device,
        "prefix": prefix,
        "preprocess": preprocess,
        "target_preprocess": target_preprocess,
        "sockeye_python": sockeye_python,
        "timeout": timeout,
    }
    if dry_run:
        print(*_sockeye_commands(file, keywords), sep="\n")
        return
    with progress_bar() as progress:
        training = negprobe.train(file, **keywords, progress=progress)
    print(*map(printable, repr(training).split("\n")), sep="\n")


def _sockeye_commands(file: Path | None, keywords: dict[str, Any]) -> list[str]:
    from negprobe.training.sockeye.train import dry_run
    from negprobe.training.train import make_settings

    settings = make_settings(file, **keywords)
    if settings.backend == "marian":
        raise NegprobeError("--dry-run prints Sockeye's commands; drop it for a Marian model")
    return dry_run(settings)
