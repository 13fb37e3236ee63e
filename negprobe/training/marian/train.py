"""From parallel text to a Hugging Face Marian folder with a model card."""

import hashlib
import json
import math
import shlex
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import torch
from transformers import MarianTokenizer

from negprobe import defaults, workfolder
from negprobe.api.evaluate import Evaluation, evaluate
from negprobe.checkpoints import State
from negprobe.errors import NegprobeError, warn
from negprobe.files import write_text
from negprobe.protocols import Progress, silent
from negprobe.training.marian.loop import Trainer, encode
from negprobe.training.marian.model import MAX_POSITIONS, Preset, build_network, train_vocabulary
from negprobe.training.settings import TrainingSettings, make_recipe, read_preset, write_facts
from negprobe.training.splitting import Split, split_examples
from negprobe.translators.devices import choose_device, explaining_full_gpu
from negprobe.translators.model_files import weights_hash

MAX_TEST_PAIRS = 10_000
_PRESETS = Path(__file__).with_name("presets.toml")
_CHECKPOINT = "training/checkpoint.safetensors"


def train_marian(
    settings: TrainingSettings, progress: Progress = silent
) -> tuple[State, Evaluation]:
    """Train a model in `settings.out`, or carry on with the training that was stopped there."""
    preset = Preset(**read_preset(_PRESETS, settings.preset))
    device = choose_device(settings.device)
    split = split_examples(settings.examples, settings.pair, settings.seed, settings.sizes)
    if not split.test:
        raise NegprobeError("--split leaves no pair for the final test; make its parts smaller")
    progress("Preparing the vocabulary", 0, 1)
    _prepare_folder(settings, preset, split)

    tokenizer = MarianTokenizer.from_pretrained(settings.out)
    train, validation = encode(split.train, tokenizer), encode(split.validation, tokenizer)
    if not train or not validation:
        raise NegprobeError(
            f"too few pairs are under {MAX_POSITIONS} tokens; give one sentence a line"
        )
    if left_out := len(split.train) - len(train):
        warn(f"{left_out:,} training pairs of {MAX_POSITIONS} tokens or more are left out")
    torch.manual_seed(settings.seed)
    remedy = "free some or add --device cpu, and the same command resumes at the last checkpoint"
    with workfolder.locked(settings.out), explaining_full_gpu("training", remedy):
        state = Trainer(
            build_network(len(tokenizer), preset).to(device),
            train,
            validation,
            replace(preset, epochs=settings.epochs or preset.epochs),
            settings.minutes,
            settings.seed,
        ).fit(settings.out / _CHECKPOINT, settings.out, progress)
    # CTranslate2 can't use the GPU memory that torch keeps for reuse.
    torch.cuda.empty_cache()

    # The exported files are scored, through the code that a run loads them with.
    stride = math.ceil(len(split.test) / MAX_TEST_PAIRS)
    sources, references = zip(*split.test[::stride], strict=True)
    evaluation = evaluate(
        sources,
        references,
        pair=str(settings.pair),
        model=settings.out,
        device=settings.device,
        progress=progress,
    )
    _write_card(settings, preset, split, state, evaluation)
    return state, evaluation


def _prepare_folder(settings: TrainingSettings, preset: Preset, split: Split) -> None:
    """Give a new folder its vocabulary and held-out sets, or check that an old one matches."""
    recipe = make_recipe(settings, asdict(preset))
    recipe["input"] = hashlib.sha256(json.dumps(split.train).encode()).hexdigest()
    if workfolder.holds_training(settings.out, recipe):
        return
    with workfolder.new_folder(settings.out) as scratch:
        train_vocabulary(split.train, settings.pair, preset, scratch)
        for name, part in [("validation", split.validation), ("test", split.test)]:
            lines = "".join(f"{source}\t{target}\n" for source, target in part)
            write_text(scratch / "training" / f"{name}.tsv", lines)
        lengths = Counter(len(example.source.split()) for example in split.train)
        write_facts(scratch, settings.pair, lengths)
        workfolder.write_recipe(scratch, recipe)


def _write_card(
    settings: TrainingSettings, preset: Preset, split: Split, state: State, quality: Evaluation
) -> None:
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
    """Spell the command out with bare file names, since a card is shared and paths are private."""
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
