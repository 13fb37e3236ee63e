"""What a Marian folder holds: a joint SentencePiece vocabulary, and a network of a preset size."""

import copy
import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import sentencepiece
from transformers import GenerationConfig, MarianConfig, MarianMTModel, MarianTokenizer

from negprobe.files import scratch_folder
from negprobe.languages import Pair
from negprobe.reading.parallel import Example
from negprobe.training.subwords import learn_subwords
from negprobe.translators.huggingface.transformers import quiet_transformers

MAX_POSITIONS = 256


@dataclass(frozen=True)
class Schedule:
    """How a network is trained, whatever its size."""

    label_smoothing: float
    learning_rate: float
    weight_decay: float
    warmup_steps: int
    batch_tokens: int
    epochs: float
    """Infinite where only the minutes end the training."""
    checkpoint_steps: int


@dataclass(frozen=True)
class Preset(Schedule):
    """A table of presets.toml: the size of a new model, and how it is trained."""

    vocabulary: int
    character_coverage: float
    width: int
    heads: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int
    dropout: float


def train_vocabulary(examples: Sequence[Example], pair: Pair, preset: Preset, out: Path) -> None:
    """Write the tokenizer's files into `out`, laid out as in published Marian checkpoints."""
    size, coverage = preset.vocabulary - 1, preset.character_coverage
    model = learn_subwords(examples, len(examples), size, coverage)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model)
    # Marian keeps <pad> last, where converters expect to find and drop it.
    tokens = [*map(pieces.id_to_piece, range(len(pieces))), "<pad>"]
    with tempfile.TemporaryDirectory() as scratch:
        spm, vocab = Path(scratch, "joint.spm"), Path(scratch, "vocab.json")
        spm.write_bytes(model)
        vocab.write_text(json.dumps({token: i for i, token in enumerate(tokens)}), encoding="utf-8")
        MarianTokenizer(
            str(spm),
            str(spm),
            str(vocab),
            source_lang=pair.source,
            target_lang=pair.target,
            model_max_length=MAX_POSITIONS,
        ).save_pretrained(out)


def build_network(vocabulary: int, preset: Preset) -> MarianMTModel:
    pad = vocabulary - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = MarianConfig(
        vocab_size=vocabulary,
        decoder_vocab_size=vocabulary,
        d_model=preset.width,
        encoder_layers=preset.encoder_layers,
        decoder_layers=preset.decoder_layers,
        encoder_attention_heads=preset.heads,
        decoder_attention_heads=preset.heads,
        encoder_ffn_dim=preset.feed_forward,
        decoder_ffn_dim=preset.feed_forward,
        dropout=preset.dropout,
        activation_function="swish",
        scale_embedding=True,
        max_position_embeddings=MAX_POSITIONS,
        # Scaled embeddings then start at the size of the position signal, not far below it.
        init_std=0.6 * preset.width**-0.5,
        # On short sentences in bfloat16, the fused attention kernel is the slower one.
        attn_implementation="eager",
        **ids,
    )
    network = MarianMTModel(config)
    network.generation_config = GenerationConfig(
        num_beams=4,
        max_length=MAX_POSITIONS,
        bad_words_ids=[[pad]],
        renormalize_logits=True,
        early_stopping=True,
        **ids,
    )
    return network


def export_network(network: MarianMTModel, out: Path, is_fine_tuned: bool) -> None:
    """Write a new network and its configuration into `out`, in float16 to halve the size.

    A fine-tuned one keeps its base's configuration, and float32, since its changes are small.
    """
    with scratch_folder(out) as scratch, quiet_transformers():
        (network if is_fine_tuned else copy.deepcopy(network).half()).save_pretrained(scratch)
        # safetensors makes its files private to their owner.
        shutil.copymode(scratch / "config.json", scratch / "model.safetensors")
        for file in scratch.glob("model.safetensors" if is_fine_tuned else "*"):
            file.replace(out / file.name)
