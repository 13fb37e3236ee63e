from pathlib import Path
from typing import Annotated

from typer import Option

from negprobe.cli import options
from negprobe.cli.terminal import progress_bar
from negprobe.errors import unknown
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.training.settings import TrainingSettings


def train(
    pair: options.Pair,
    file: Annotated[Path, Option("--input", metavar="FILE", help="Lines of: source, tab, target.")],
    out: Annotated[
        Path, Option(metavar="DIR", help="The model's folder. A training in it is resumed.")
    ],
    backend: Annotated[str, Option(help="The kind of model: marian.")] = "marian",
    preset: Annotated[str, Option(help="small (as the built-in models) or tiny.")] = "small",
    minutes: Annotated[
        float | None, Option(help="Finish after this much training, resumed parts included.")
    ] = None,
    epochs: Annotated[int | None, Option(help="The most epochs. Default: the preset's.")] = None,
    seed: Annotated[int, Option(help="The seed of the split and of training.")] = 0,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
) -> None:
    """Train a Marian model on parallel text, and score it on a held-out part."""
    if backend != "marian":
        raise unknown("training back end", backend, ["marian"])
    settings = TrainingSettings(
        Pair.parse(pair), file, user_path(out), preset, minutes, epochs, seed, device, encoding
    )

    from negprobe.training.marian import train_marian

    with progress_bar() as progress:
        trained = train_marian(settings, progress)
    quality = trained.evaluation.quality
    print(f"Validation perplexity {trained.state.best_perplexity:.2f}")
    print(f"Test chrF {quality.chrf:.1f} ({quality.chrf_signature})")
    print(f"Test BLEU {quality.bleu:.1f} ({quality.bleu_signature})")
    print(f"Model and card: {out}")
