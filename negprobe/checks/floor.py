"""How many of a check's outcomes are chance: a sample of its items is translated a second time."""

import random
from collections.abc import Sequence

import pandas as pd
from typing_extensions import TypedDict

from negprobe.checks.items import SIDES, CheckItem

SAMPLE = 100


class Flips(TypedDict):
    """All of these count items. They are all 0 if the translator failed when it was asked again."""

    sample: int
    reworded: int
    """At least one side got another translation."""
    broke: int
    mended: int


NOT_MEASURED = Flips(sample=0, reworded=0, broke=0, mended=0)


def draw_items(items: Sequence[CheckItem], seed: int) -> list[int]:
    """Give the places of the items that are to be translated again."""
    return random.Random(f"again {seed}").sample(range(len(items)), min(SAMPLE, len(items)))


def count_flips(first: pd.DataFrame, second: pd.DataFrame) -> Flips:
    """Compare the rows of the same items, in the same order, from two askings."""
    columns = [f"{side}_translation" for side in SIDES]
    before, after = ((rows.outcome == "passed").to_numpy() for rows in [first, second])
    return {
        "sample": len(first),
        "reworded": int((first[columns].to_numpy() != second[columns].to_numpy()).any(1).sum()),
        "broke": int((before & ~after).sum()),
        "mended": int((~before & after).sum()),
    }
