"""How much of a file may be in memory at a time."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from negprobe.errors import NegprobeError

MAX_LINE_BYTES = 1_000_000
"""In UTF-8. Far above any sentence, so that a stray document on one line is only skipped."""

BLOCK_ITEMS = 5_000
_BLOCK_CHARACTERS = 4_000_000

Item = TypeVar("Item")


def take_block(items: Iterator[Item], size: Callable[[Item], int]) -> list[Item]:
    """The next few thousand items, or fewer if they are long. The first block shows the layout."""
    block: list[Item] = []
    total = 0
    # A few at a time is faster than one, and overshoots by little.
    while total <= _BLOCK_CHARACTERS and (
        few := list(islice(items, min(20, BLOCK_ITEMS - len(block))))
    ):
        block += few
        total += sum(map(size, few))
    return block


def is_too_long(text: str, limit: int = MAX_LINE_BYTES) -> bool:
    return 4 * len(text) > limit and len(text.encode(errors="replace")) > limit


def too_long(place: str, limit: int = MAX_LINE_BYTES) -> NegprobeError:
    return NegprobeError(f"{place} is over the limit of {limit:,} bytes; give one sentence a line")
