"""Everything that a stopped training needs to carry on, in one safetensors file."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from negprobe.errors import NegprobeError
from negprobe.files import whole_file


@dataclass
class State:
    step: int = 0
    epochs: float = 0.0
    seconds: float = 0.0
    validations: list[dict[str, float]] = field(default_factory=list)
    """One entry a checkpoint: step, seconds and perplexity."""

    @property
    def best_perplexity(self) -> float:
        return min((entry["perplexity"] for entry in self.validations), default=float("inf"))


def save_checkpoint(
    path: Path, network: torch.nn.Module, optimizers: Sequence[torch.optim.Optimizer], state: State
) -> None:
    tensors = {}
    kept = _optimizer_states(optimizers)
    for name, weight in network.named_parameters():
        tensors[f"{name}/weight"] = weight.detach()
        tensors |= {f"{name}/{key}": value for key, value in kept.get(weight, {}).items()}
    with whole_file(path) as scratch:
        save_file(tensors, scratch, metadata={"state": json.dumps(asdict(state))})


def load_checkpoint(
    path: Path, network: torch.nn.Module, optimizers: Sequence[torch.optim.Optimizer]
) -> State:
    weights = dict(network.named_parameters())
    kept = _optimizer_states(optimizers)
    try:
        opened = safe_open(path, framework="pt")
    except SafetensorError as error:
        raise NegprobeError(f"{path} is damaged; restore it, or remove it to start over") from error
    with opened as file:
        for entry in file.keys():  # noqa: SIM118 (not a dict)
            name, key = entry.split("/")
            tensor = file.get_tensor(entry).to(weights[name].device, copy=True)
            if key == "weight":
                weights[name].data.copy_(tensor)
            else:
                kept[weights[name]][key] = tensor
        return State(**json.loads(file.metadata()["state"]))


def _optimizer_states(
    optimizers: Sequence[torch.optim.Optimizer],
) -> dict[torch.Tensor, dict[str, torch.Tensor]]:
    return {
        weight: optimizer.state[weight]
        for optimizer in optimizers
        for group in optimizer.param_groups
        for weight in group["params"]
    }
