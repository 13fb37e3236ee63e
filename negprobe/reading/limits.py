"""How much of a file may be in memory at a time."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from negprobe.errors import NegprobeError

MAX_LINE_BYTES = 1_000_000
"""In UTF-8. Far above any sentence, so that a stray document on one line is only skipped."""

BLOCK_ITEMS = 5_000
_BLOCK_CHARACTERS = 4_000_000

Item = TypeVar("Item")


def take_block(items: Iterator[Item], size: Callable[[Item], int]) -> list[Item]:
    """The next few thousand items, or fewer if they are long. The first block shows the layout."""
    block, total = [], 0
    for item in items:
        block.append(item)
        total += size(item)
        if len(block) == BLOCK_ITEMS or total > _BLOCK_CHARACTERS:
            break
    return block


def is_too_long(text: str, limit: int = MAX_LINE_BYTES) -> bool:
    return 4 * len(text) > limit and len(text.encode(errors="replace")) > limit


def too_long(place: str, limit: int = MAX_LINE_BYTES) -> NegprobeError:
    return NegprobeError(f"{place} is over the limit of {limit:,} bytes; give one sentence a line")
