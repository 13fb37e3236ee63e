"""The items of a check, wherever they come from, and the even draw of --limit."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import pandas as pd

from negprobe.errors import NegprobeError
from negprobe.files import text_hash

FREE_NPI = "free-npi"
"""The one phenomenon whose two sides have the same number of negations."""
SIDES = ("negative", "affirmative")
OTHER_SIDE = {"negative": "affirmative", "affirmative": "negative"}


@dataclass(frozen=True)
class CheckItem:
    """Two sentences, and how many negations their translations must have."""

    sentence_id: int
    """The line that it is from. Items of one line are not independent."""
    negative: str
    affirmative: str
    phenomena: tuple[str, ...]
    """At least one name. No name has a comma."""
    domain: str = ""
    other_negations: int = 0
    """Those that both sides have, and that both translations must keep."""
    optional_negations: int = 0
    """Words on both sides that a translation may negate or not, such as "refuse" or "wireless"."""


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int
    examples: list[tuple[int, str]]
    """The first few lines, with their numbers."""


@dataclass(frozen=True)
class ItemSet:
    name: str
    """What the report calls the items' source."""
    items: Sequence[CheckItem]
    read: int
    """How many lines were read."""
    skipped: Sequence[Skipped] = field(default_factory=list)
    """The lines that gave no item, by reason."""
    version: str | None = None
    """Only the built-in suite has one."""

    @property
    def phenomena(self) -> list[str]:
        return list(dict.fromkeys(name for item in self.items for name in item.phenomena))

    def content_hash(self) -> str:
        fields = (
            (item.negative, item.affirmative, item.phenomena, item.other_negations)
            for item in self.items
        )
        return text_hash(repr(list(fields)))

    def drawn(self, limit: int | None, seed: int) -> "ItemSet":
        """Take a random item of each phenomenon in turn, until there are `limit`."""
        if limit is None:
            return self
        if limit < 1:
            raise NegprobeError(f"--limit is {limit}; give a number from 1")
        order = list(range(len(self.items)))
        random.Random(seed).shuffle(order)
        queues: dict[str, list[int]] = {}
        for place in order:
            for name in self.items[place].phenomena:
                queues.setdefault(name, []).append(place)
        turns = (place for turn in zip_longest(*queues.values()) for place in turn)
        places = [place for place in dict.fromkeys(turns) if place is not None]
        return replace(self, items=[self.items[place] for place in sorted(places[:limit])])

    def sentences(self) -> list[str]:
        sides = (side for item in self.items for side in (item.negative, item.affirmative))
        return list(dict.fromkeys(sides))


def item_table(items: Iterable[CheckItem]) -> pd.DataFrame:
    """Give a row for each item, with its phenomena joined by commas."""
    return pd.DataFrame(vars(item) | {"phenomena": ",".join(item.phenomena)} for item in items)
