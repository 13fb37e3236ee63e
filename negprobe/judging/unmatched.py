"""Telling from an inference model's hidden states that a premise lacks a hypothesis's negation.

The model's own answer is about a whole clause: it overlooks a negation in a long one, and doubts a
clause for many other reasons. Its states at each token show more. A logistic regression on them,
the *head*, needs no detector, and carries over to languages that it was not fitted on.
`benchmarks/judge/fit_head.py` fits it.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor

HEAD = Path(__file__).with_name("unmatched.json")


@dataclass(frozen=True)
class Head:
    model_weights: str
    """The hash of the one model whose states the head can read."""
    layers: list[int]
    bias: float
    weights: list[float]

    def share(self, states: "Tensor") -> float:
        """Give the probability of the token that is likeliest to be an unmatched negation."""
        if not len(states):
            return 0.0
        return float((states @ states.new_tensor(self.weights) + self.bias).max().sigmoid())


def head_for(model_weights: str) -> Head | None:
    head = Head(**json.loads(HEAD.read_bytes()))
    return head if head.model_weights == model_weights else None


def hypothesis_states(
    hidden: Sequence["Tensor"], layers: Sequence[int], row: int, segments: Sequence[int | None]
) -> "Tensor":
    """Give a row for each token of a hypothesis, with its states in `layers` side by side.

    `row` is the question's place in its batch, and `segments` has 1 at the hypothesis's tokens.
    """
    import torch

    places = [place for place, segment in enumerate(segments) if segment == 1]
    return torch.cat([hidden[layer][row, places] for layer in layers], dim=-1)
