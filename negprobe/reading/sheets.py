"""Rows of cells, which is what every format with columns is read as."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import median_high

from negprobe.reading.headers import find_header
from negprobe.reading.limits import take_block

Row = tuple[int, list[str]]
"""The number of a line or record, and its cells."""


@dataclass(frozen=True)
class Sheet:
    """A table that can be read once. Its first rows are at hand, to show the layout."""

    name: str
    header: list[str]
    """Empty if there is none."""
    head: list[Row]
    """The first rows below the header."""
    rest: Iterator[Row]
    delimited: bool
    """Whether a stray delimiter in the text can shift the cells."""

    @classmethod
    def named(cls, name: str, header: list[str], rows: Iterator[Row]) -> "Sheet":
        """For a format that keeps its columns' names apart from its rows."""
        return cls(name, header, take_block(rows, _size), rows, delimited=False)

    @classmethod
    def grid(cls, name: str, rows: Iterator[Row], column: str | None, delimited: bool) -> "Sheet":
        """For a format where a header, and a title above it, are rows like any other."""
        head = take_block(rows, _size)
        index = find_header([cells for _, cells in head], column)
        if index is None:
            return cls(name, [], head, rows, delimited)
        return cls(name, head[index][1], head[index + 1 :], rows, delimited)

    @property
    def width(self) -> int:
        widths = [len(cells) for _, cells in self.head if any(map(str.strip, cells))]
        return max(len(self.header), median_high(widths or [0]))

    def rows(self) -> Iterable[Row]:
        return itertools.chain(self.head, self.rest)


def _size(row: Row) -> int:
    return len(row[1]) + sum(map(len, row[1]))
