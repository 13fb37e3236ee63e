"""TSV and CSV."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from statistics import median_low

from negprobe.errors import NegprobeError
from negprobe.reading.headers import NUMBER, Table, find_header
from negprobe.reading.limits import MAX_LINE_BYTES, take_block
from negprobe.reading.sheets import Row

_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
_LINES_IN_A_CELL = 100


def tsv_table(lines: Sequence[str]) -> Table:
    """In corpora a quote is text and may never close, so only plain signs of quoting are undone.

    Those are uneven rows that quoting evens out, a doubled quote inside a quoted cell, a quoted
    cell in every line, and Excel's quotes around every cell that has a comma.
    """
    return _tsv_block(lines, always_quoted=True)[0]


def tsv_rows(lines: Iterator[str]) -> Iterator[Row]:
    start, always_quoted = 1, True
    while block := take_block(lines, len):
        # A block must not end inside a quoted cell.
        tabs = median_low(line.count("\t") for line in block)
        for _ in range(_LINES_IN_A_CELL):
            if block[-1].count("\t") >= tabs and block[-1].count('"') % 2 == 0:
                break
            block += itertools.islice(lines, 1)
        table, always_quoted = _tsv_block(block, always_quoted)
        yield from enumerate(table, start)
        start += len(block)


def csv_rows(head: list[str], rest: Iterator[str], column: str | None, name: str) -> Iterator[Row]:
    more = list(itertools.islice(rest, 1))
    delimiter, start, width = _csv_layout(head, bool(more), column, name)
    number = 1
    try:
        for index, cells in enumerate(_parse(itertools.chain(head, more, rest), delimiter)):
            if len(cells) > width and index >= start and any(map(str.strip, cells[width:])):
                raise NegprobeError(
                    f"{name}, line {number:,} has more cells than its header; "
                    "put quotes around each sentence"
                )
            yield number, cells
            number += 1 + "".join(cells).count("\n")
    except csv.Error as error:
        raise NegprobeError(
            f"{name}, line {number:,} is not valid CSV; check its quotes"
        ) from error


def looks_like_csv(head: Sequence[str], column: str | None) -> bool:
    """With no file name to go by, it takes a header and rows as wide as the header."""
    for delimiter in ";,":
        with suppress(csv.Error):
            table = _parse_head(head[:200], delimiter, cut=len(head) > 200)
            if (start := find_header(table, column)) is not None:
                rows = [row for row in table[start:] if any(row)]
                if len(rows) > 1 and len(rows[0]) > 1 and _is_even(rows) and not _is_prose(rows):
                    return True
    return False


def _tsv_block(lines: Sequence[str], always_quoted: bool) -> tuple[Table, bool]:
    table = [line.split("\t") for line in lines]
    if not any('"' in line for line in lines):
        return table, always_quoted and not any(map(any, table))
    if not _is_even(table):
        with suppress(csv.Error):
            quoted = list(_parse(lines, "\t"))
            if _is_even(quoted) or (_is_even(_untitled(quoted)) and not _is_even(_untitled(table))):
                return quoted, always_quoted and _quoted_in_every_row(table)
    always_quoted = always_quoted and _quoted_in_every_row(table)
    with_commas = [cell for row in table for cell in row if "," in cell]
    commas_quoted = len(with_commas) > 1 and all(map(_QUOTED.fullmatch, with_commas))

    def unquoted(cell: str) -> str:
        match = _QUOTED.fullmatch(cell) if cell.startswith('"') else None
        if match and (always_quoted or '""' in match[1] or (commas_quoted and "," in cell)):
            return match[1].replace('""', '"')
        return cell

    rows = zip(lines, table, strict=True)
    return [list(map(unquoted, row)) if '"' in line else row for line, row in rows], always_quoted


def _quoted_in_every_row(table: Table) -> bool:
    return all(any(map(_QUOTED.fullmatch, row)) for row in _untitled(table) or table if any(row))


def _csv_layout(
    head: Sequence[str], cut: bool, column: str | None, name: str
) -> tuple[str, int, int]:
    """The delimiter, the header's row and the width.

    Sentences hold commas and semicolons too, so the header is what shows the delimiter.
    """
    readings = []
    for delimiter in "\t;,":
        with suppress(csv.Error):
            table = _parse_head(head, delimiter, cut)
            header = find_header(table, column)
            rows = [row for row in table[header or 0 :] if any(row)] or [[]]
            widths = [len(row) for row in rows]
            # With no header, the first row may be a title; the middle one is not.
            width = max(widths[0], median_low(widths)) if header is None else widths[0]
            if header is None and delimiter != "\t" and min(widths) == 1 and _is_prose(rows):
                continue
            rank = (header is not None, width, max(widths) <= width)
            readings.append((rank, delimiter, header, rows))
    if not readings:
        raise NegprobeError(f"{name} is not valid CSV; check its quotes")
    (_, width, _), delimiter, header, rows = max(readings, key=lambda reading: reading[0])
    guessing = header is None and not column and width > 1 and delimiter != "\t"
    if guessing and (_is_prose(rows) or not _is_even(_untitled(rows))):
        raise NegprobeError(
            f"{name} has no header to show whether {delimiter!r} separates columns; "
            "add one, give --column, or name the file .txt if each line is a sentence"
        )
    return delimiter, header or 0, width


def _is_prose(rows: Table) -> bool:
    """Whether the delimiters look like punctuation: after a word and before a space."""
    cuts = [pair for row in rows for pair in itertools.pairwise(row)]
    spaced = sum(after[:1] == " " and not NUMBER.fullmatch(before) for before, after in cuts)
    return 2 * spaced > len(cuts)


def _parse(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=True)


def _parse_head(lines: Sequence[str], delimiter: str, cut: bool) -> Table:
    """If the lines were `cut` from a longer file, they may end inside a quoted cell."""
    table: Table = []
    unread = iter(lines)
    try:
        for row in _parse(unread, delimiter):
            table.append(row)
    except csv.Error:
        if not cut or next(unread, None) is not None:
            raise
    return table


def _untitled(table: Table) -> Table:
    return list(itertools.dropwhile(lambda row: len(row) < 2, table))


def _is_even(table: Table) -> bool:
    return len({len(row) for row in table if any(row)}) == 1
