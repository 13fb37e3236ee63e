"""Token ids in batches of about equal cost."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from transformers import MarianTokenizer

from negprobe.reading.parallel import Example
from negprobe.training.marian.vocabulary import MAX_POSITIONS

Encoded = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Batch:
    source: torch.Tensor
    target: torch.Tensor


def encode(examples: Sequence[Example], tokenizer: MarianTokenizer) -> list[Encoded]:
    """Ids of the examples that fit the model's positions."""
    end = [tokenizer.eos_token_id]
    # The vocabulary's ids are SentencePiece's own, which is far faster than the tokenizer.
    sources = tokenizer.spm_source.encode([example.source for example in examples])
    targets = tokenizer.spm_target.encode([example.target for example in examples])
    return [
        (source + end, target + end)
        for source, target in zip(sources, targets, strict=True)
        if max(len(source), len(target)) < MAX_POSITIONS
    ]


def group(examples: Sequence[Encoded], tokens: int, seed: str) -> list[list[Encoded]]:
    """Shuffled groups of similar length, each at most `tokens` a side once padded.

    The number of groups is the same for every seed.
    """
    rng = random.Random(seed)
    ordered = rng.sample(list(examples), len(examples))
    ordered.sort(key=lambda example: (_longer_side(example), len(example[1]), len(example[0])))
    groups: list[list[Encoded]] = [[]]
    for example in ordered:
        if groups[-1] and (len(groups[-1]) + 1) * _longer_side(example) > tokens:
            groups.append([])
        groups[-1].append(example)
    rng.shuffle(groups)
    return groups


def pad(examples: Sequence[Encoded], pad_id: int, device: torch.device) -> Batch:
    def padded(rows: Sequence[list[int]]) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [pad_id] * (width - len(row)) for row in rows], device=device)

    sources, targets = zip(*examples, strict=True)
    return Batch(padded(sources), padded(targets))


def _longer_side(example: Encoded) -> int:
    return max(len(example[0]), len(example[1]))
