from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from negprobe import scope
from negprobe.cli import options
from negprobe.cli.scope import flags
from negprobe.cli.scope.table import print_table
from negprobe.cli.terminal import printable, progress_bar
from negprobe.files import user_path
from negprobe.scope.folds import FOLDS, PARTS, POOLED, TRAINING_SETS

_TRAIN_ON = f"Only this training set: {', '.join(TRAINING_SETS)}. Repeat it for several."


def crossval(
    data: Annotated[Path, Option(metavar="DIR", help="The folder of the learner corpus.")],
    out: Annotated[Path, Option(metavar="DIR", help="The results' folder. Work in it is resumed.")],
    fold: Annotated[
        list[int] | None, Option(help=f"Only this fold, 1 to {FOLDS}. Repeat it for several.")
    ] = None,
    train_on: Annotated[list[str] | None, Option(metavar="SET", help=_TRAIN_ON)] = None,
    keep_models: Annotated[bool, Option("--keep-models", help="Keep each fold's model.")] = False,
    encoder: flags.Encoder = None,
    frozen: flags.Frozen = False,
    pos: flags.Pos = False,
    crf: flags.Crf = False,
    mark_cues: flags.MarkCues = False,
    epochs: flags.Epochs = flags.DEFAULT.epochs,
    frozen_epochs: flags.FrozenEpochs = flags.DEFAULT.frozen_epochs,
    batch_size: flags.BatchSize = flags.DEFAULT.batch_size,
    encoder_rate: flags.EncoderRate = flags.DEFAULT.encoder_rate,
    window: flags.Window = flags.DEFAULT.window,
    seed: flags.Seed = flags.DEFAULT.seed,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
) -> None:
    """Cross-validate on learner Chinese: Tables 4 and 5 of Zhang et al. (2021)."""
    settings = scope.CrossvalSettings(
        user_path(data),
        user_path(out),
        scope.ModelSettings(
            encoder,
            frozen,
            pos,
            crf,
            mark_cues,
            epochs,
            batch_size,
            encoder_rate,
            window,
            seed,
            frozen_epochs,
        ),
        folds=fold or range(1, FOLDS + 1),
        training_sets=train_on or list(TRAINING_SETS),
        keep_models=keep_models,
        device=device,
        encoding=encoding,
    )
    with progress_bar() as progress:
        transfer = scope.crossval(settings, progress)
    transfer.save(settings.out)
    print(printable(transfer.model))
    print("\nTable 4: scope recall / token F1")
    _print(transfer, POOLED, lambda s: f"{s.scopes.recall:.1f} / {s.scope_tokens.f1:.1f}")
    print("\nTable 5: scope recall")
    _print(transfer, PARTS, lambda s: f"{s.scopes.recall:.1f}")
    print(printable(f"\nScores and heat map: {settings.out}"))


def _print(
    transfer: scope.Transfer, names: Iterable[str], cell: Callable[[scope.Scores], str]
) -> None:
    upper, lower = zip(*(label.split(", ") for label in PARTS.values()), strict=True)
    rows = [["", *upper, ""], ["trained on", *lower, "folds"]]
    for name in names:
        folds = len(transfer.folds(name))
        cells = [cell(transfer.scores(name, part)) if folds else "-" for part in PARTS]
        rows.append([TRAINING_SETS[name], *cells, f"{folds} of {FOLDS}"])
    print_table(rows)
