"""A Marian of the published checkpoints' size, with random weights."""

import json
import shutil
from pathlib import Path

import torch
from transformers import MarianConfig, MarianMTModel

from negprobe.translators.catalogue import builtin_models

_VOCABULARY = 65_001


def write_model(pair: str, out: Path) -> Path:
    """It seldom ends a sentence, so nearly every output runs to the length limit."""
    small = builtin_models()[pair]
    out.mkdir()
    for name in ["source.spm", "target.spm"]:
        shutil.copy(small / name, out)
    *pieces, pad = json.loads((small / "vocab.json").read_bytes())
    pieces += [f"▁{number}号" for number in range(_VOCABULARY - 1 - len(pieces))]
    (out / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate([*pieces, pad])}))
    last = _VOCABULARY - 1
    config = MarianConfig(
        vocab_size=_VOCABULARY,
        d_model=512,
        activation_function="swish",
        scale_embedding=True,
        max_position_embeddings=512,
        pad_token_id=last,
        decoder_start_token_id=last,
        forced_eos_token_id=None,
        **{
            f"{side}_{name}": size
            for side in ["encoder", "decoder"]
            for name, size in [("layers", 6), ("attention_heads", 8), ("ffn_dim", 2048)]
        },
    )
    torch.manual_seed(0)
    MarianMTModel(config).save_pretrained(out)
    return out
