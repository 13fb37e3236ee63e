"""Where the polarity items of a list stand in a sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Occurrence:
    item: str
    start: int
    end: int


def find_items(text: str, items: Sequence[str]) -> list[Occurrence]:
    """From left to right; of two that start together, "any longer" comes before "any"."""
    found = [
        Occurrence(item, *match.span()) for item in items for match in _pattern(item).finditer(text)
    ]
    return sorted(found, key=lambda occurrence: (occurrence.start, -occurrence.end))


@lru_cache(maxsize=1024)
def _pattern(item: str) -> re.Pattern[str]:
    # Not inside a compound: "ever-changing" holds no item.
    return re.compile(rf"(?<!\w)(?<!\w-){re.escape(item)}(?!-?\w)", re.IGNORECASE)
