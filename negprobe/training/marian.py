"""From a parallel TSV to a Hugging Face Marian folder."""

from dataclasses import replace

import torch
from filelock import FileLock, Timeout
from transformers import MarianTokenizer

from negprobe.errors import NegprobeError, warn
from negprobe.progress import Progress, silent
from negprobe.training.batches import encode
from negprobe.training.card import Trained, write_card
from negprobe.training.evaluation import evaluate
from negprobe.training.folder import CHECKPOINT, prepare_folder
from negprobe.training.loop import Trainer
from negprobe.training.network import build_network
from negprobe.training.parallel import read_examples, split_examples
from negprobe.training.presets import load_preset
from negprobe.training.settings import TrainingSettings
from negprobe.training.vocabulary import MAX_POSITIONS
from negprobe.translators.devices import choose_device


def train_marian(settings: TrainingSettings, progress: Progress = silent) -> Trained:
    """Train a model in `settings.out`, or carry on with the training that was stopped there."""
    preset = load_preset(settings.preset)
    device = choose_device(settings.device)
    examples = read_examples(settings.input, settings.pair, settings.encoding)
    split = split_examples(examples, settings.pair, settings.seed)
    progress("Preparing the vocabulary", 0, 1)
    prepare_folder(settings, preset, split)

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
    try:
        with FileLock(settings.out / "training" / "lock", blocking=False):
            state = trainer.fit(settings.out / CHECKPOINT, settings.out, progress)
    except Timeout as error:
        raise NegprobeError(
            f"another process is training in {settings.out}; wait for it"
        ) from error

    evaluation = evaluate(settings.out, settings.pair, split.test, settings.device, progress)
    trained = Trained(settings, preset, split, state, evaluation)
    write_card(trained)
    return trained
