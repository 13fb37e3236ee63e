from pathlib import Path
from typing import Annotated

from typer import Option

from negprobe.cli import options
from negprobe.cli.evaluate import print_scores
from negprobe.cli.terminal import printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.training.settings import TrainingSettings
from negprobe.training.splitting import RANDOM, parse_split
from negprobe.translators.options import is_for_tokens

_INPUT = (
    "A table or bilingual file of both sides, or the stem of two files that end in their codes."
)
_SPLIT = "random, or the first pairs for training and the next for validation, as in 8M,1M."


def train(
    pair: options.Pair,
    out: Annotated[
        Path, Option(metavar="DIR", help="The model's folder. A training in it is resumed.")
    ],
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    source: options.Source = None,
    target: Annotated[
        Path | None, Option(metavar="FILE", help="The translations of --source, line for line.")
    ] = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    split: Annotated[str, Option(help=_SPLIT)] = RANDOM,
    backend: Annotated[str, Option(help="marian, sockeye (Sockeye 3) or sockeye2.")] = "marian",
    preset: Annotated[str, Option(help="small, tiny or, for Sockeye, trinh2021.")] = "small",
    minutes: Annotated[
        float | None, Option(help="Finish after this much training, resumed parts included.")
    ] = None,
    epochs: Annotated[int | None, Option(help="The most epochs. Default: the preset's.")] = None,
    seed: Annotated[int, Option(help="The seed of the split and of training.")] = 0,
    device: options.Device = "auto",
    preprocess: Annotated[
        str | None, Option(help="Sockeye's tokens: chars (default), words, spm:FILE or bpe:FILE.")
    ] = None,
    sockeye_python: options.SockeyePython = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="How long Sockeye may be silent.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only print the Sockeye commands.")] = False,
) -> None:
    """Train a Marian or Sockeye model on parallel text."""
    from negprobe.reading.parallel import parallel_text

    detokenise = not is_for_tokens(preprocess)
    settings = TrainingSettings(
        parallel_text(file, [source, target], Pair.parse(pair), columns, encoding, detokenise),
        user_path(out),
        backend=backend,
        preset=preset,
        sizes=parse_split(split),
        minutes=minutes,
        epochs=epochs,
        seed=seed,
        device=device,
        preprocess=preprocess,
        sockeye_python=sockeye_python,
        timeout=timeout,
    )
    if backend != "marian":
        _sockeye(settings, dry_run)
    elif dry_run:
        raise NegprobeError("--dry-run prints Sockeye's commands; add --backend sockeye")
    else:
        _marian(settings)


def _marian(settings: TrainingSettings) -> None:
    from negprobe.training.marian.train import train_marian

    with progress_bar() as progress:
        state, evaluation = train_marian(settings, progress)
    print(f"Validation perplexity {state.best_perplexity:.2f}\nOn the test set:")
    print_scores(evaluation)
    print(printable(f"Model and card: {settings.out}"))


def _sockeye(settings: TrainingSettings, is_dry_run: bool) -> None:
    from negprobe.training.sockeye.train import dry_run, train_sockeye

    if is_dry_run:
        print(*dry_run(settings), sep="\n")
        return
    with progress_bar() as progress:
        best = train_sockeye(settings, progress)
    print(f"Validation perplexity {best.perplexity:.2f} by Sockeye, at checkpoint {best.number}")
    print(printable(f"Model: {settings.out} (score it with negprobe evaluate)"))
