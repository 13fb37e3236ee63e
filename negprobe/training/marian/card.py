"""The model card that a training leaves as README.md."""

import shlex
from dataclasses import dataclass

from negprobe import defaults
from negprobe.api.evaluate import Evaluation
from negprobe.checkpoints import State
from negprobe.files import write_text
from negprobe.training.marian.presets import Preset
from negprobe.training.settings import TrainingSettings
from negprobe.training.splitting import Split
from negprobe.translators.folder import weights_hash


@dataclass(frozen=True)
class Trained:
    settings: TrainingSettings
    preset: Preset
    split: Split
    state: State
    evaluation: Evaluation


def write_card(trained: Trained) -> None:
    settings, preset, split, state = trained.settings, trained.preset, trained.split, trained.state
    quality = trained.evaluation
    write_text(
        settings.out / "README.md",
        f"""\
---
language: ["{settings.pair.source}", "{settings.pair.target}"]
pipeline_tag: translation
library_name: transformers
---

# Marian {settings.pair}

{preset.encoder_layers} encoder and {preset.decoder_layers} decoder layers, width {preset.width}, \
feed-forward {preset.feed_forward}, and a joint SentencePiece vocabulary.
The weights (SHA-256 `{weights_hash(settings.out)}`…) are stored in float16; load them as float32.

## Training

    {_command(settings)}

{len(split.train):,} pairs for training, {len(split.validation):,} for validation and \
{len(split.test):,} for test.
{state.step:,} updates ({state.epochs:.1f} epochs) in {state.seconds / 60:.1f} minutes; \
best validation perplexity {state.best_perplexity:.2f}.

## Held-out scores

On {quality.lines:,} test pairs, in float32 with beam {defaults.BEAM}:

| Measure | Score | sacreBLEU signature |
|---|---|---|
| chrF | {quality.chrf:.1f} | `{_cell(quality.chrf_signature)}` |
| BLEU | {quality.bleu:.1f} | `{_cell(quality.bleu_signature)}` |
""",
    )


def _command(settings: TrainingSettings) -> str:
    """With bare file names, since a card is shared and the trainer's paths are not."""
    files = [file.name for file in settings.text.files]
    flags = {
        "pair": settings.pair,
        "backend": "marian",
        **dict(zip(["input"] if len(files) == 1 else ["source", "target"], files, strict=True)),
        "columns": settings.text.columns,
        "split": ",".join(map(str, settings.sizes)),
        "out": settings.out.resolve().name,
        "preset": settings.preset,
        "minutes": settings.minutes and f"{settings.minutes:g}",
        "epochs": settings.epochs,
        "seed": settings.seed,
    }
    given = [f"--{flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value]
    return " ".join(["negprobe train", *given])


def _cell(text: str) -> str:
    return text.replace("|", r"\|")
