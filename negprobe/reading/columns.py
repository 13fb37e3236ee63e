"""Chooses the column of a table that holds the sentences."""

import re
from collections.abc import Iterator, Sequence

from negprobe.errors import NegprobeError
from negprobe.languages import share_in, written_in
from negprobe.reading.headers import (
    NUMBER,
    TITLE_ROWS,
    Table,
    ends_sentence,
    names_language,
    names_text,
    position,
)
from negprobe.reading.sheets import Sheet

_SAMPLE_ROWS = 500
# Prose has two words, or any Japanese or Chinese.
_PROSE = re.compile(r"[^\W\d]\W*\s\W*[^\W\d]|[\u3041-\u30fa\u4e00-\u9fff]")


def column_cells(
    sheet: Sheet, language: str, column: str | None, has_flag: bool = True
) -> Iterator[str]:
    """Yield a cell for each row below the header, blank ones included so that numbering holds.

    `has_flag` says whether the command has a `--column` to recommend.
    """
    body = [cells for _, cells in sheet.head]
    filled = [cell.strip() for cells in body for cell in cells if cell.strip()]
    if not column and filled and all(map(NUMBER.fullmatch, filled)):
        raise NegprobeError(f"{sheet.name} holds only numbers; give a file with sentences")
    index = column_named(sheet, column) if column else text_column(sheet.header, body, language)
    if index is None:
        cause = f"has no column {column!r}" if column else "has several columns"
        remedy = f"put the header {language!r} over one of"
        if has_flag:
            remedy = "give --column a header or a number from"
        raise NegprobeError(f"{sheet.name} {cause}; {remedy}: {listing(sheet)}")
    is_only_column, width = used_columns(body) == [index], sheet.width
    for number, cells in sheet.rows():
        cell = cells[index] if index < len(cells) else ""
        if is_only_column and not (sheet.header and cell.strip()):
            strays = cells[:index] + cells[index + 1 :]
        else:
            strays = cells[width:] if sheet.delimited and width else []
        # A guess holds only while the rows keep their shape: a stray tab would cut a sentence.
        if not column and any(map(str.strip, strays)):
            raise NegprobeError(
                f"{sheet.name}, line {number:,} has more cells than the other lines; mend it"
                + (", or give --column" if has_flag else "")
            )
        yield cell


def column_named(sheet: Sheet, column: str) -> int | None:
    """Return the index of the column that has this header, or this number counted from 1."""
    if not column.strip().isdecimal():
        return position(sheet.header, column)
    widest = max([len(sheet.header), *(len(cells) for _, cells in sheet.head)])
    return int(column) - 1 if len(column) < 9 and 1 <= int(column) <= widest else None


def text_column(header: Sequence[str], body: Table, language: str) -> int | None:
    """Return the index of the column that is meant for `language`, or None if several may be.

    A header that names the language decides, then the cells' language, then a header like `text`.
    """
    named = [i for i, name in enumerate(header) if names_language(name, language)]
    if len(named) == 1:
        return named[0]
    used = used_columns(body)
    called_text = [i for i, name in enumerate(header) if names_text(name)]
    if len(used) <= 1:
        return called_text[0] if len(called_text) == 1 else min(used, default=0)
    rows = [row for row in body if any(row)][:_SAMPLE_ROWS]
    shares = {}
    for index in named or used:
        cells = [row[index][:500] if index < len(row) else "" for row in rows]
        if (index in called_text or _is_prose(cells)) and written_in(cells, language):
            shares[index] = share_in(cells, language)
    if len(shares) == 1:
        return next(iter(shares))
    likely = [index for index, share in shares.items() if 3 * share > max(shares.values())]
    if len(likely) == 1 and shares[likely[0]] >= 0.5:
        return likely[0]
    remaining = [index for index in likely or shares if index in called_text]
    return remaining[0] if len(remaining) == 1 else None


def used_columns(body: Table) -> list[int]:
    return sorted({i for row in body for i, cell in enumerate(row) if cell.strip()})


def listing(sheet: Sheet) -> str:
    """List the columns for a message, as in `1 'id', 2 'text'`."""
    top = [cells for _, cells in sheet.head[:TITLE_ROWS]]
    row = sheet.header or max(top, key=lambda cells: sum(map(bool, cells)), default=[])
    return ", ".join(f"{i} {cell[:25]!r}" for i, cell in enumerate(row[:12], 1))


def _is_prose(cells: Sequence[str]) -> bool:
    """Tell sentences from numbers, identifiers, labels, addresses and Tatoeba's credits."""
    filled = [cell for cell in cells if cell.strip() and not cell.startswith("CC-BY")]
    prose = [cell for cell in filled if _PROSE.search(cell) or ends_sentence(cell)]
    return len(prose) > len(filled) / 3
