"""Muon for the layers' matrices, and AdamW for embeddings, biases and norms."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from transformers import MarianMTModel

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5


def build_optimizers(network: MarianMTModel, weight_decay: float) -> list[torch.optim.Optimizer]:
    embedding = network.lm_head.weight
    weights = [
        weight
        for weight in network.parameters()
        if weight.requires_grad and weight is not embedding
    ]
    vectors = [weight for weight in weights if weight.dim() == 1]
    groups: list[dict[str, Any]] = [{"params": [embedding]}, {"params": vectors, "weight_decay": 0}]
    return [
        Muon([weight for weight in weights if weight.dim() == 2], weight_decay),
        torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True),
    ]


def build_adamw(network: MarianMTModel, weight_decay: float) -> list[torch.optim.Optimizer]:
    """Published checkpoints were trained with Adam, and their usual learning rates are for it."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    return [torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)]


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised (Jordan et al. 2024), at the step size of AdamW.

    torch.optim.Muon computes the same in bfloat16 always, which on a CPU that has to emulate it
    takes as long as the rest of an update.
    """

    def __init__(self, matrices: Sequence[torch.Tensor], weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": same} for same in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            directions = _orthogonalise(torch.stack(list(map(self._ahead, group["params"]))))
            size = 0.2 * max(directions.shape[1:]) ** 0.5
            for matrix, direction in zip(group["params"], directions, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(direction, alpha=group["lr"] * size)

    def _ahead(self, matrix: torch.Tensor) -> torch.Tensor:
        assert matrix.grad is not None
        momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        return matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)


def _orthogonalise(stack: torch.Tensor) -> torch.Tensor:
    """Bring the singular values of each matrix near to 1."""
    if stack.shape[1] > stack.shape[2]:
        return _orthogonalise(stack.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    stack = stack / torch.linalg.matrix_norm(stack, keepdim=True).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = stack @ stack.mT
        stack = stack.baddbmm(
            gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), stack, beta=linear
        )
    return stack
