"""Taking over a Sockeye folder: its architecture, its vocabularies and its weights."""

import re
import shutil
from pathlib import Path
from typing import Any

import yaml

from negprobe.errors import NegprobeError, first_line
from negprobe.files import write_text
from negprobe.training.base import BaseModel
from negprobe.translators.sockeye.model import WEIGHTS

# The training reads these copies, so it can be moved and its logs name no path of the base.
_COPIES = "training/base"
_VOCABULARIES = {"source-vocab": "vocab.src.0.json", "target-vocab": "vocab.trg.0.json"}
_FOR_EACH_SIDE = {
    "num-layers": "num_layers",
    "transformer-model-size": "model_size",
    "transformer-attention-heads": "attention_heads",
    "transformer-feed-forward-num-hidden": "feed_forward_num_hidden",
    "transformer-activation-type": "act_type",
    "transformer-preprocess": "preprocess_sequence",
    "transformer-postprocess": "postprocess_sequence",
    "transformer-dropout-attention": "dropout_attention",
    "transformer-dropout-act": "dropout_act",
    "transformer-dropout-prepost": "dropout_prepost",
}
_UNSET = {"null", "false", "-1"}


def base_flags(base: BaseModel) -> dict[str, dict[str, Any]]:
    """Give the flags that build the base's network and load it, arranged as a preset's are."""
    config = yaml.load((base.folder / "config").read_bytes(), yaml.BaseLoader)
    try:
        _refuse_extras(config, base.name)
        data, encoder, decoder = (config[f"config_{key}"] for key in ["data", "encoder", "decoder"])
        source, target = config["config_embed_source"], config["config_embed_target"]
        train = {flag: f"{encoder[key]}:{decoder[key]}" for flag, key in _FOR_EACH_SIDE.items()}
        flags = train | {
            "num-embed": f"{source['num_embed']}:{target['num_embed']}",
            "embed-dropout": f"{source['dropout']}:{target['dropout']}",
            "transformer-positional-embedding-type": encoder["positional_embedding_type"],
            "transformer-feed-forward-use-glu": encoder.get("use_glu") == "true",
            "decoder": decoder.get("decoder_type", "transformer"),
            "weight-tying-type": config["weight_tying_type"],
            "params": f"{_COPIES}/{WEIGHTS}",
        }
        # Sockeye adds one for the end token.
        lengths = [int(data[f"max_seq_len_{side}"]) - 1 for side in ["source", "target"]]
    except (KeyError, TypeError, ValueError) as error:
        raise NegprobeError(
            f"the Sockeye model {base.name!r} is damaged ({first_line(error)}); restore its files"
        ) from error
    return {
        "both": {
            "max-seq-len": f"{lengths[0]}:{lengths[1]}",
            "shared-vocab": config["weight_tying_type"].startswith("src_trg"),
        },
        "prepare": {flag: f"{_COPIES}/{name}" for flag, name in _VOCABULARIES.items()},
        "train": flags,
    }


def copy_base(base: BaseModel, out: Path) -> None:
    (out / _COPIES).mkdir()
    for name in [WEIGHTS, "config", *_VOCABULARIES.values()]:
        shutil.copyfile(base.folder / name, out / _COPIES / name)


def restore_config(out: Path) -> None:
    """Put the base's configuration in place of the one that Sockeye wrote.

    Sockeye limits a translation's length by the length ratios of the training text. Those of a
    small, uniform corpus would cut off translations that the base finished.
    """
    config = (out / _COPIES / "config").read_text(encoding="utf-8")
    write_text(out / "config", re.sub(r"(?m)^dtype: .*$", "dtype: float32", config))


def _refuse_extras(config: dict[str, Any], name: str) -> None:
    extras = {
        "int8 weights": "true" if config.get("dtype") == "int8" else "false",
        "LHUC": config.get("lhuc"),
        "a length task": config.get("config_length_task"),
        "neural vocabulary selection": config.get("neural_vocab_selection"),
        "prepended text": config["config_data"].get("eop_id"),
    }
    for extra, value in extras.items():
        if value and str(value) not in _UNSET:
            raise NegprobeError(
                f"the model {name!r} uses {extra}, which negprobe can't train; "
                "fine-tune it with sockeye.train --params"
            )
