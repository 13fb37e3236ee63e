"""Choosing the column that holds the sentences."""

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
_PROSE = re.compile(r"[^\W\d]\W*\s\W*[^\W\d]|[\u3041-\u30fa\u4e00-\u9fff]")


def column_cells(
    sheet: Sheet, language: str, column: str | None, has_flag: bool = True
) -> Iterator[str]:
    """One cell for each row below the header, blank ones included so that numbering holds.

    `has_flag` says whether the command has a `--column` to recommend.
    """
    body = [cells for _, cells in sheet.head]
    used = used_columns(body)
    index = column_named(sheet, column) if column else text_column(sheet.header, body, language)
    filled = [cell.strip() for cells in body for cell in cells if cell.strip()]
    if not column and filled and all(map(NUMBER.fullmatch, filled)):
        raise NegprobeError(f"{sheet.name} holds only numbers; give a file with sentences")
    if index is None:
        cause = f"has no column {column!r}" if column else "has several columns"
        remedy = f"put the header {language!r} over one of"
        if has_flag:
            remedy = "give --column a header or a number from"
        raise NegprobeError(f"{sheet.name} {cause}; {remedy}: {listing(sheet)}")
    # A guess holds only while the rows keep their shape: a stray tab would cut a sentence short.
    alone = not column and used == [index]
    width = None if column or not sheet.delimited else sheet.width
    for number, cells in sheet.rows():
        cell = cells[index] if index < len(cells) else ""
        others = cells[width:] if width else []
        if alone and not (sheet.header and cell.strip()):
            others = cells[:index] + cells[index + 1 :]
        if others and any(map(str.strip, others)):
            raise NegprobeError(
                f"{sheet.name}, line {number:,} has more cells than the other lines; mend it"
                + (", or give --column" if has_flag else "")
            )
        yield cell


def column_named(sheet: Sheet, column: str) -> int | None:
    """The column of a header, or of a number from 1."""
    if not column.strip().isdecimal():
        return position(sheet.header, column)
    widest = max([len(sheet.header), *(len(cells) for _, cells in sheet.head)])
    return int(column) - 1 if len(column) < 9 and 1 <= int(column) <= widest else None


def text_column(header: Sequence[str], body: Table, language: str) -> int | None:
    """The one column that can be meant for text in `language`, if there is one."""
    named = [i for i, name in enumerate(header) if names_language(name, language)]
    if len(named) == 1:
        return named[0]
    used = used_columns(body)
    plain = [i for i, name in enumerate(header) if names_text(name)]
    if len(used) <= 1:
        return plain[0] if len(plain) == 1 else min(used, default=0)
    rows = [row for row in body if any(row)][:_SAMPLE_ROWS]
    columns = {i: [row[i][:500] if i < len(row) else "" for row in rows] for i in named or used}
    fitting = {
        i: cells
        for i, cells in columns.items()
        if (i in plain or _is_prose(cells)) and written_in(cells, language)
    }
    if len(fitting) == 1:
        return next(iter(fitting))
    shares = {i: share_in(cells, language) for i, cells in fitting.items()}
    likely = [i for i, share in shares.items() if 3 * share > max(shares.values())]
    if len(likely) == 1 and shares[likely[0]] >= 0.5:
        return likely[0]
    plain = [i for i in plain if i in (likely or fitting)]
    return plain[0] if len(plain) == 1 else None


def used_columns(body: Table) -> list[int]:
    return sorted({i for row in body for i, cell in enumerate(row) if cell.strip()})


def listing(sheet: Sheet) -> str:
    top = [cells for _, cells in sheet.head[:TITLE_ROWS]]
    row = sheet.header or max(top, key=lambda cells: sum(map(bool, cells)), default=[])
    return ", ".join(f"{i} {cell[:25]!r}" for i, cell in enumerate(row[:12], 1))


def _is_prose(cells: Sequence[str]) -> bool:
    """False of numbers, identifiers, labels, addresses and Tatoeba's credits."""
    filled = [cell for cell in cells if cell.strip() and not cell.startswith("CC-BY")]
    return 3 * sum(bool(_PROSE.search(c)) or ends_sentence(c) for c in filled) > len(filled)
