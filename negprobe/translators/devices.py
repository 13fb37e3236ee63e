"""Where torch computes."""

import torch

from negprobe.errors import NegprobeError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise NegprobeError("--device cuda was asked for, but torch sees no GPU; use --device cpu")
    return torch.device(name)
