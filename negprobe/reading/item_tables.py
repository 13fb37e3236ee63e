"""Recognises a table of check items by its header, and reads its cells."""

import math
import os
import re
import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import NamedTuple, cast

import pandas as pd

from negprobe.errors import NegprobeError, recording_warnings, warn
from negprobe.files import user_path
from negprobe.reading.formats import open_text
from negprobe.reading.headers import TITLE_ROWS
from negprobe.reading.inputs import Sentences, is_users_file
from negprobe.reading.sheets import Sheet, frame_sheet
from negprobe.reading.streams import open_stream

_HEADERS = {
    "negative": ("negative", "negated"),
    "affirmative": ("affirmative", "positive"),
    "phenomenon": ("phenomenon", "phenomena"),
    "domain": ("domain",),
}
_HEAD_BYTES = 4096


class ItemRow(NamedTuple):
    number: int
    """The row as an editor or a spreadsheet numbers it."""
    negative: str
    affirmative: str
    phenomenon: str
    domain: str


@dataclass(frozen=True)
class ItemTable:
    name: str
    rows: list[ItemRow]


def read_item_table(source: Sentences, language: str, encoding: str | None) -> ItemTable | None:
    """Give None for any other input. A file is opened more than once, so it can't be a pipe."""
    if isinstance(source, pd.DataFrame):
        is_table = _is_header(map(str, source.columns))
        return _table(frame_sheet(source.map(_text))) if is_table else None
    if not (isinstance(source, os.PathLike) and is_users_file(source)):
        return None
    # What is said of a file that proves to hold sentences is said when those are read.
    with warnings.catch_warnings(action="ignore"), recording_warnings() as messages:
        table = _file_table(user_path(source), language, encoding)
    for message in messages if table else []:
        warn(message)
    return table


def _text(cell: object) -> object:
    """A DataFrame may name phenomena by numbers, or hold a list of them."""
    if pd.api.types.is_list_like(cell):
        return ",".join(map(str, cast(Iterable[object], cell)))
    return f"{cell:g}" if isinstance(cell, Real) and not math.isnan(cell) else cell


def _file_table(path: Path, language: str, encoding: str | None) -> ItemTable | None:
    failure = None
    for name in _HEADERS["negative"]:
        with ExitStack() as stack:
            try:
                sheet = stack.enter_context(open_text(path, [language], name, encoding, "table"))
            except NegprobeError as error:
                failure = failure or error
                continue
            if isinstance(sheet, Sheet) and _is_header(sheet.header):
                return _table(sheet)
    # Read as sentences, the lines of a broken table would give nonsense.
    if any(_is_header(re.split('[\t,;|"]', line)) for line in _first_lines(path)):
        raise failure or NegprobeError(
            f"{path} has the header of a table of items, but not one cell for each column in "
            "every row; put quotes around each sentence, or separate the columns with tabs"
        )
    return None


def _first_lines(path: Path) -> list[str]:
    with open_stream(path) as stream:
        start = stream.read(_HEAD_BYTES).replace(b"\0", b"")
    return start.decode("ascii", "ignore").splitlines()[:TITLE_ROWS]


def _is_header(cells: Iterable[str]) -> bool:
    names = {cell.strip().casefold() for cell in cells}
    return all(names.intersection(_HEADERS[side]) for side in ("negative", "affirmative"))


def _table(sheet: Sheet) -> ItemTable:
    # The rows come first, since a JSON record far down may add to the header.
    rows = list(sheet.rows())
    names = [cell.strip().casefold() for cell in sheet.header]
    columns = []
    for role, spellings in _HEADERS.items():
        places = [place for place, name in enumerate(names) if name in spellings]
        if len(places) > 1:
            raise NegprobeError(f"{sheet.name} has {len(places)} columns for {role}; keep one")
        columns.append(places[0] if places else -1)
    items = []
    for number, cells in rows:
        if sheet.delimited and any(map(str.strip, cells[len(names) :])):
            raise NegprobeError(
                f"{sheet.name}, row {number:,} has more cells than the header; mend it"
            )
        if _is_header(cells):  # Tables that were joined repeat their header.
            cells = []
        by_place = dict(enumerate(cells))
        items.append(ItemRow(number, *(by_place.get(place, "") for place in columns)))
    return ItemTable(sheet.name, items)
