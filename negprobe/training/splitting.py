"""Holding parts of a corpus out, in one pass over it."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from negprobe.errors import NegprobeError
from negprobe.languages import Pair
from negprobe.reading.parallel import Example

RANDOM = "random"
HELD_OUT_SHARE = 0.02
MIN_SENTENCES = 10

_COUNT = re.compile(r"(\d{1,12}(?:\.\d+)?)([km]?)")
_UNITS = {"": 1, "k": 1_000, "m": 1_000_000}

Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = ("train", "validation", "test")


@dataclass(frozen=True)
class Split:
    train: list[Example]
    validation: list[Example]
    test: list[Example]


def parse_split(text: str) -> tuple[int, ...]:
    """Read the sizes of the first two or three parts. No sizes mean a random split."""
    if text.strip().lower() == RANDOM:
        return ()
    matches = [_COUNT.fullmatch(part.strip().lower()) for part in text.split(",")]
    sizes = tuple(round(float(match[1]) * _UNITS[match[2]]) if match else 0 for match in matches)
    if len(sizes) not in {2, 3} or not all(sizes):
        raise NegprobeError(
            f"--split is {text!r}; give 'random', or the pairs for training, validation and "
            "optionally test, as in 8M,1M or 10M,2M,2M"
        )
    return sizes


def assign(
    examples: Iterable[Example], pair: Pair, sizes: tuple[int, ...], seed: int, memory: int | None
) -> Iterator[tuple[Part, Example]]:
    """Yield each example with its part, holding no more than `memory` of them at a time."""
    counts: Counter[Part] = Counter()
    parts = _in_order(examples, sizes) if sizes else _at_random(examples, pair, seed, memory)
    for part, example in parts:
        counts[part] += 1
        yield part, example
    if counts.total() < sum(sizes) or not counts["validation"]:
        raise NegprobeError(
            f"the input's {counts.total():,} pairs are too few for the split; change --split"
        )


def split_examples(
    examples: Iterable[Example], pair: Pair, seed: int, sizes: tuple[int, ...] = ()
) -> Split:
    split = Split([], [], [])
    for part, example in assign(examples, pair, sizes, seed, memory=None):
        getattr(split, part).append(example)
    return split


def _in_order(
    examples: Iterable[Example], sizes: tuple[int, ...]
) -> Iterator[tuple[Part, Example]]:
    rest = iter(examples)
    for part, size in itertools.zip_longest(PARTS, sizes):
        for example in itertools.islice(rest, size):
            yield part, example
    # Files of unequal length, and so out of step, show only at their end.
    for _ in rest:
        pass


def _at_random(
    examples: Iterable[Example], pair: Pair, seed: int, memory: int | None
) -> Iterator[tuple[Part, Example]]:
    """Hold out 2% of the sentences for test and 2% for validation, with all their translations.

    The sentence is the English side, or the source where neither side is English. Going by its
    hash makes the split independent of the order of the lines.
    """
    side = 1 if pair.target == "en" else 0
    placed = ((sentence_place(example[side], seed), example) for example in examples)
    head = list(itertools.islice(placed, memory))
    test, validation = HELD_OUT_SHARE, 2 * HELD_OUT_SHARE
    if len(head) != memory:
        # With every sentence in view the shares can be exact, which a small corpus needs.
        order = sorted({place for place, _ in head})
        if len(order) < MIN_SENTENCES:
            raise NegprobeError(
                f"the input has {len(order)} distinct sentences; give at least {MIN_SENTENCES}"
            )
        size = max(1, round(HELD_OUT_SHARE * len(order)))
        test, validation = order[size], order[2 * size]
    for place, example in itertools.chain(head, placed):
        if place < test:
            yield "test", example
        else:
            yield "validation" if place < validation else "train", example


def sentence_place(sentence: str, seed: int) -> float:
    """Hash a sentence to a number from 0 to 1. "I can't." and "I cannot!" get the same one."""
    text = sentence.casefold().replace("’", "'")
    text = text.replace("can't", "can not").replace("won't", "will not").replace("n't", " not")
    key = re.sub(r"\W", "", text)
    return int.from_bytes(hashlib.sha256(f"{seed} {key}".encode()).digest()) / 2**256
