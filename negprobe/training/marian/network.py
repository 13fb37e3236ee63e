"""The Marian network: building it, scoring a batch with it, and exporting it."""

import copy
import shutil
import tempfile
from pathlib import Path

import torch
from transformers import GenerationConfig, MarianConfig, MarianMTModel

from negprobe.training.marian.batches import Batch
from negprobe.training.marian.presets import Preset
from negprobe.training.marian.vocabulary import MAX_POSITIONS
from negprobe.translators.transformers import quiet_transformers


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


def predict(network: MarianMTModel, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
    """Logits for each real target token, and those tokens.

    <pad> is left out of the output layer, so it gets no gradient and its embedding stays at
    zero: Marian starts decoding from a zero vector, and CTranslate2's converter relies on that.
    """
    pad = network.config.pad_token_id
    states = network.model(
        input_ids=batch.source,
        attention_mask=batch.source != pad,
        decoder_input_ids=network.prepare_decoder_input_ids_from_labels(batch.target),
        use_cache=False,
    ).last_hidden_state
    real = batch.target != pad
    return torch.nn.functional.linear(states[real], network.lm_head.weight[:-1]), batch.target[real]


def export_network(network: MarianMTModel, out: Path) -> None:
    """Write weights and configuration into `out`, in float16 to halve their size."""
    with tempfile.TemporaryDirectory(dir=out, prefix=".") as scratch, quiet_transformers():
        copy.deepcopy(network).half().save_pretrained(scratch)
        # safetensors makes its files private to their owner.
        shutil.copymode(Path(scratch, "config.json"), Path(scratch, "model.safetensors"))
        for file in Path(scratch).iterdir():
            file.replace(out / file.name)
