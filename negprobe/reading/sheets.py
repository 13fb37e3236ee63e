"""Every format with columns is read as a sheet of rows. JSON and DataFrames become one here."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError, first_line
from negprobe.reading.headers import find_header
from negprobe.reading.limits import is_too_long, take_block, too_long

if TYPE_CHECKING:
    import pandas as pd

NESTED = "translation"
"""Hugging Face's parallel corpora keep one text for each language under this field."""

Row = tuple[int, list[str]]
"""A row is the number of a line or record, and its cells."""


@dataclass(frozen=True)
class Sheet:
    """A sheet can be read once. Its first rows are at hand, to show the layout."""

    name: str
    header: list[str]
    """The header is empty if the table has none."""
    head: list[Row]
    """The head is the first few thousand rows below the header."""
    rest: Iterator[Row]
    delimited: bool
    """In a delimited sheet, a stray delimiter in the text can shift the cells."""

    @classmethod
    def named(cls, name: str, header: list[str], rows: Iterator[Row]) -> "Sheet":
        """Make the sheet of a format that keeps its columns' names apart from its rows."""
        return cls(name, header, take_block(rows, _size), rows, delimited=False)

    @classmethod
    def grid(cls, name: str, rows: Iterator[Row], column: str | None, delimited: bool) -> "Sheet":
        """Make the sheet of a format whose header, and any title, are rows like the others."""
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


def json_lines_sheet(lines: Iterable[str], name: str) -> Sheet:
    def records() -> Iterator[object]:
        for number, line in enumerate(lines, 1):
            record = _json_object(line) if line.strip() else {}
            if record is None:
                raise NegprobeError(
                    f"{name}, line {number}: not a JSON object; "
                    "give one JSON array, or JSON Lines with one object a line"
                )
            yield record

    return _records_sheet(records(), name)


def json_array_sheet(text: str, name: str) -> Sheet:
    try:
        return _records_sheet(json.loads(text, strict=False), name)
    except (ValueError, RecursionError) as error:
        raise NegprobeError(f"{name} is not valid JSON ({first_line(error)}); mend it") from error


def looks_like_json(head: Sequence[str]) -> bool:
    filled = [line for line in head[:100] if line.strip()]
    return bool(filled) and all(_json_object(line) for line in filled)


def frame_sheet(frame: "pd.DataFrame") -> Sheet:
    rows = (
        [cell if isinstance(cell, str) else "" for cell in row]
        for row in frame.itertuples(index=False, name=None)
    )
    return Sheet.named("DataFrame", list(map(str, frame.columns)), enumerate(rows, 1))


def _records_sheet(records: Iterable[object], name: str) -> Sheet:
    """The columns are the fields that hold text, in the order that they are first seen."""
    header: list[str] = []

    def rows() -> Iterator[Row]:
        known: set[str] = set()
        for number, texts in enumerate(map(_texts, records), 1):
            if any(map(is_too_long, texts.values())):
                raise too_long(f"{name}, record {number:,}")
            if not known.issuperset(texts):
                header.extend(key for key in texts if key not in known)
                known.update(texts)
            # JSON can hold half of an emoji that was cut in two, which no encoding can write.
            yield number, [texts.get(key, "").encode(errors="replace").decode() for key in header]

    return Sheet.named(name, header, rows())


def _json_object(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _texts(record: object) -> dict[str, str]:
    """An array's fields are named by their numbers, and a lone string is the field `text`."""
    if isinstance(record, list):
        record = {str(number): cell for number, cell in enumerate(record, 1)}
    fields = record if isinstance(record, dict) else {"text": record}
    if isinstance(nested := fields.get(NESTED), dict):
        fields = {**fields, **{key: nested[key] for key in nested if key not in fields}}
    return {key: value for key, value in fields.items() if isinstance(value, str)}


def _size(row: Row) -> int:
    return len(row[1]) + sum(map(len, row[1]))
