"""From parallel text to a Hugging Face Marian folder."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, replace

import torch
from transformers import MarianTokenizer

from negprobe import workfolder
from negprobe.api.evaluate import evaluate
from negprobe.errors import NegprobeError, warn
from negprobe.files import write_text
from negprobe.protocols import Progress, silent
from negprobe.training.marian.batches import encode
from negprobe.training.marian.card import Trained, write_card
from negprobe.training.marian.loop import Trainer
from negprobe.training.marian.network import build_network
from negprobe.training.marian.presets import Preset, load_preset
from negprobe.training.marian.vocabulary import MAX_POSITIONS, train_vocabulary
from negprobe.training.settings import TrainingSettings, make_recipe, write_facts
from negprobe.training.splitting import Split, split_examples
from negprobe.translators.devices import choose_device

MAX_TEST_PAIRS = 10_000
_CHECKPOINT = "training/checkpoint.safetensors"


def train_marian(settings: TrainingSettings, progress: Progress = silent) -> Trained:
    """Train a model in `settings.out`, or carry on with the training that was stopped there."""
    preset = load_preset(settings.preset)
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
    trainer = Trainer(
        build_network(len(tokenizer), preset).to(device),
        train,
        validation,
        replace(preset, epochs=settings.epochs or preset.epochs),
        settings.minutes,
        settings.seed,
    )
    with workfolder.locked(settings.out):
        state = trainer.fit(settings.out / _CHECKPOINT, settings.out, progress)

    # The exported files are scored, through the code that a run loads them with.
    sources, references = zip(*split.test[:: -(-len(split.test) // MAX_TEST_PAIRS)], strict=True)
    evaluation = evaluate(
        sources,
        references,
        pair=str(settings.pair),
        model=settings.out,
        device=settings.device,
        progress=progress,
    )
    trained = Trained(settings, preset, split, state, evaluation)
    write_card(trained)
    return trained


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
