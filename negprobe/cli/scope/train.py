from pathlib import Path
from typing import Annotated

from typer import Option

from negprobe import scope
from negprobe.cli import options
from negprobe.cli.scope import flags
from negprobe.cli.terminal import printable, progress_bar

_INPUT = "Annotated sentences in *SEM 2012 columns. Repeat it for several files."
_DEV = "Sentences to choose the best epoch by. Default: keep the last."


def train(
    files: Annotated[list[Path], Option("--input", metavar="FILE", help=_INPUT)],
    out: Annotated[
        Path, Option(metavar="DIR", help="The model's folder. A training in it is resumed.")
    ],
    dev: Annotated[list[Path] | None, Option(metavar="FILE", help=_DEV)] = None,
    lang: Annotated[
        str | None, Option(help="The corpus's language. Default: zh or en, by its script.")
    ] = None,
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
    """Train a scope model on an annotated corpus."""
    settings = scope.ModelSettings(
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
    )
    with progress_bar() as progress:
        trained = scope.train(
            files,
            out,
            settings,
            dev=dev or (),
            lang=lang,
            device=device,
            encoding=encoding,
            progress=progress,
        )
    print(
        f"{printable(settings.label)}: {trained.instances:,} negations, on {trained.device}, "
        f"{trained.cpu_seconds / 60:.1f} minutes of CPU time"
    )
    if kept := trained.kept:
        print(
            f"Kept epoch {kept['epoch']} of {epochs}: dev scope F1 {kept['scope_f1']:.2f}, "
            f"token F1 {kept['token_f1']:.2f}"
        )
    print(printable(f"Model: {out}"))
