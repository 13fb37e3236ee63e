"""A contrastive set is one source, its correct translation, and wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from negprobe.errors import NegprobeError
from negprobe.languages import Pair

ALL = "all"
"""This is the category of the total, and of sets whose input has no categories."""

Scores = list[float] | None
"""A set has a score for each translation, or None if any of them is too long for the model."""


@dataclass(frozen=True)
class ContrastSet:
    number: int
    """Sets are numbered from 1, in the order of the input."""
    category: str
    source: str
    targets: tuple[str, ...]
    """The correct translation comes first."""


@dataclass(frozen=True)
class Suite:
    name: str
    pair: Pair
    sets: list[ContrastSet]
    is_tang: bool = False
    """This is true of files laid out as Tang et al.'s, whose scores have rules of their own."""


def make_set(number: int, category: str, texts: Sequence[str], place: str) -> ContrastSet:
    """`texts` are the source and its translations. `place` says where they were found."""
    cells = [" ".join(text.split()) for text in texts]
    if len(cells) < 3 or not all(cells):
        raise NegprobeError(
            f"{place}: a set needs a source, a correct and a wrong translation; mend or remove it"
        )
    return ContrastSet(number, category, cells[0], tuple(cells[1:]))
