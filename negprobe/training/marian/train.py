"""From parallel text to a Hugging Face Marian folder with a model card."""

import hashlib
import json
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import MarianMTModel, MarianTokenizer

from negprobe import workfolder
from negprobe.api.evaluate import Evaluation
from negprobe.errors import NegprobeError, warn
from negprobe.files import write_text
from negprobe.protocols import Progress, silent
from negprobe.training.card import write_card
from negprobe.training.marian.finetuning import copy_setup, load_base, require_vocabulary
from negprobe.training.marian.loop import Encoded, Trainer, count_batches, encode
from negprobe.training.marian.model import Preset, Schedule, build_network, train_vocabulary
from negprobe.training.recipe import choose_preset, is_from_0_2, make_recipe, require_same_input
from negprobe.training.result import Training, evenly_spaced, score_model
from negprobe.training.settings import TrainingSettings, suit_epochs, suit_rate, write_facts
from negprobe.training.splitting import PARTS, Split, split_examples
from negprobe.training.twins import find_twinned
from negprobe.translators.backends import make_spec
from negprobe.translators.devices import choose_device, explaining_full_gpu
from negprobe.translators.huggingface.families import Marian, Plain
from negprobe.translators.model_files import weights_hash
from negprobe.translators.options import ModelOptions

MAX_TEST_PAIRS = 10_000
# A fine-tuning is short, and its validation and two tests must not outlast it.
MAX_FINE_TUNING_HELD_OUT = 1_000
_PRESETS = Path(__file__).with_name("presets.toml")
_CHECKPOINT = "training/checkpoint.safetensors"


def train_marian(settings: TrainingSettings, progress: Progress = silent) -> Training:
    """Train a model in `settings.out`, or carry on with the training that was stopped there."""
    preset, base = choose_preset(_PRESETS, settings), settings.base
    device = choose_device(settings.device)
    loaded = load_base(base, settings.pair, settings.prefix) if base else None
    progress("Reading", 0, 1)
    split = split_examples(settings.examples, settings.pair, settings.seed, settings.sizes)
    if not split.test:
        raise NegprobeError("--split leaves no pair for the final test; make its parts smaller")
    fair = split if is_from_0_2(settings.out) else _without_twins(split, settings)
    # Checkpoints have to be compared on something, even if that figure can't be reported.
    used = replace(fair, validation=fair.validation or split.validation)
    progress("Preparing the vocabulary", 0, 1)
    if loaded:
        trainer = make_trainer(loaded.network, loaded.codec, preset, used, settings)
        require_vocabulary(loaded, trainer.train)
        # An empty prefix says that a model with language tokens is given none.
        _prepare_folder(settings, preset, fair, loaded.codec.prefix or settings.prefix)
    else:
        _prepare_folder(settings, preset, fair, None)
        trainer = make_trainer(*_new_model(settings, preset), preset, used, settings)

    remedy = "free some or add --device cpu, and the same command resumes at the last checkpoint"
    with workfolder.locked(settings.out), explaining_full_gpu("training", remedy):
        trainer.network.to(device)
        state = trainer.fit(settings.out / _CHECKPOINT, settings.out, progress)
    # CTranslate2 can't use the GPU memory that torch holds, or keeps for reuse.
    trainer.network.cpu()
    torch.cuda.empty_cache()

    test = evenly_spaced(fair.test, MAX_FINE_TUNING_HELD_OUT if base else MAX_TEST_PAIRS)

    def score(model: Path) -> Evaluation | None:
        if not test:
            return None
        return score_model(test, settings, progress, model=model, prefix=settings.prefix)

    pairs = {part: len(getattr(fair, part)) for part in PARTS}
    training = Training(
        settings.out,
        state.step,
        state.epochs,
        state.seconds / 60,
        state.best_perplexity if fair.validation else None,
        score(settings.out),
        score(base.folder) if base else None,
        twinned=len(split.validation) + len(split.test) - pairs["validation"] - pairs["test"],
    )
    weights = weights_hash(settings.out)
    write_card(settings, training, weights, _description(trainer, settings, weights), pairs)
    return training


def make_trainer(
    network: MarianMTModel,
    codec: Plain,
    preset: dict[str, Any],
    split: Split,
    settings: TrainingSettings,
) -> Trainer:
    is_fine_tuning, positions = settings.base is not None, network.config.max_position_embeddings
    most = MAX_FINE_TUNING_HELD_OUT if is_fine_tuning else len(split.validation)
    train = encode(split.train, codec, positions)
    validation = encode(evenly_spaced(split.validation, most), codec, positions)
    if not train or not validation:
        raise NegprobeError(f"too few pairs are under {positions} tokens; give one sentence a line")
    if left_out := len(split.train) - len(train):
        warn(f"{left_out:,} training pairs of {positions} tokens or more are left out")
    schedule = (
        _fine_tuning(preset, network, train, settings) if is_fine_tuning else Preset(**preset)
    )
    schedule = replace(
        schedule,
        epochs=settings.epochs or schedule.epochs,
        learning_rate=settings.learning_rate or schedule.learning_rate,
    )
    return Trainer(
        network,
        train,
        validation,
        schedule,
        settings.minutes,
        settings.seed,
        settings.updates,
        is_fine_tuning,
    )


def _without_twins(split: Split, settings: TrainingSettings) -> Split:
    twinned = find_twinned(lambda: split.train, [*split.validation, *split.test], settings)
    return Split(
        split.train,
        [example for example in split.validation if example not in twinned],
        [example for example in split.test if example not in twinned],
    )


def _fine_tuning(
    preset: dict[str, Any],
    network: MarianMTModel,
    train: list[Encoded],
    settings: TrainingSettings,
) -> Schedule:
    values = dict(preset)
    usual_width = values.pop("learning_rate_width")
    values["learning_rate"] = suit_rate(
        values["learning_rate"], usual_width, network.config.d_model
    )
    batches = count_batches(train, values["batch_tokens"])
    values["epochs"] = suit_epochs(values["epochs"], batches)
    if settings.minutes and not settings.epochs:
        # A small file is soon learnt by heart, so the weights from before that must compete.
        usual_updates = values["epochs"] * batches
        for name in ["warmup_steps", "checkpoint_steps"]:
            values[name] = min(values[name], usual_updates)
        values["epochs"] = math.inf
    return Schedule(**values)


def _new_model(settings: TrainingSettings, preset: dict[str, Any]) -> tuple[MarianMTModel, Plain]:
    tokenizer = MarianTokenizer.from_pretrained(settings.out)
    torch.manual_seed(settings.seed)
    network = build_network(len(tokenizer), Preset(**preset))
    spec = make_spec(settings.out.name, settings.out, settings.pair, ModelOptions(prefix=""))
    return network, Marian(spec, tokenizer, network)


def _prepare_folder(
    settings: TrainingSettings, preset: dict[str, Any], split: Split, prefix: str | None
) -> None:
    """Give a new folder its vocabulary and held-out sets, or check that an old one matches."""
    recipe = make_recipe(settings, preset) | {"prefix": prefix}
    digest = hashlib.sha256(json.dumps(split.train).encode()).hexdigest()
    if workfolder.holds_training(settings.out, recipe):
        require_same_input(settings.out, digest, set(map(hash, split.validation)))
        return
    with workfolder.new_folder(settings.out) as scratch:
        if settings.base:
            copy_setup(settings.base, scratch)
        else:
            train_vocabulary(split.train, settings.pair, Preset(**preset), scratch)
        for name, part in [("validation", split.validation), ("test", split.test)]:
            lines = "".join(f"{source}\t{target}\n" for source, target in part)
            write_text(scratch / "training" / f"{name}.tsv", lines)
        lengths = Counter(len(example.source.split()) for example in split.train)
        write_facts(scratch, settings, lengths, prefix=prefix)
        workfolder.write_recipe(scratch, recipe | {"input": digest, "preset_name": settings.preset})


def _description(trainer: Trainer, settings: TrainingSettings, weights: str) -> str:
    config = trainer.network.config
    vocabulary = "its base's" if settings.base else "a joint SentencePiece"
    stored = "float32" if settings.base else "float16; load them as float32"
    return (
        f"{config.encoder_layers} encoder and {config.decoder_layers} decoder layers, width "
        f"{config.d_model}, feed-forward {config.encoder_ffn_dim}, and {vocabulary} vocabulary.\n"
        f"The weights (SHA-256 `{weights}`…) are stored in {stored}.\n"
        f"The learning rate's peak was set to {trainer.preset.learning_rate:.3g}."
    )
