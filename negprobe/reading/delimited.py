"""Splits the lines of TSV and CSV files into cells."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median_low

from negprobe.errors import NegprobeError
from negprobe.reading.headers import NUMBER, Table, find_header
from negprobe.reading.limits import MAX_LINE_BYTES, take_block
from negprobe.reading.sheets import Row

_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
_LINES_IN_A_CELL = 100


@dataclass(frozen=True)
class _Layout:
    """A layout is how the first lines of a CSV file read with one delimiter."""

    delimiter: str
    header: int | None
    rows: Table
    """These are the filled rows, from the header on."""
    width: int


def tsv_rows(lines: Iterator[str]) -> Iterator[Row]:
    """Yield the numbered rows of a TSV file of any size."""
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
    """Yield the numbered rows of a CSV file, whose delimiter is told from the lines in `head`."""
    more = list(itertools.islice(rest, 1))
    layout = _csv_layout(head, bool(more), column, name)
    start, width = layout.header or 0, layout.width
    number = 1
    try:
        for index, cells in enumerate(_parse(itertools.chain(head, more, rest), layout.delimiter)):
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
    return any(
        layout.header is not None
        and len(layout.rows) > 1
        and layout.width > 1
        and _is_even(layout.rows)
        and not _is_prose(layout.rows)
        for layout in _layouts(head[:200], ";,", len(head) > 200, column)
    )


def _tsv_block(lines: Sequence[str], always_quoted: bool) -> tuple[Table, bool]:
    """Return the cells of some lines, and whether every line so far has had a quoted cell.

    In corpora a quote is text and may never close, so only plain signs of quoting are undone.
    Those are uneven rows that quoting evens out, a doubled quote inside a quoted cell, a quoted
    cell in every line, and Excel's quotes around every cell that has a comma.
    """
    table = [line.split("\t") for line in lines]
    if not any('"' in line for line in lines):
        return table, always_quoted and not any(map(any, table))
    always_quoted = always_quoted and _quoted_in_every_row(table)
    if not _is_even(table):
        with suppress(csv.Error):
            quoted = list(_parse(lines, "\t"))
            if _is_even(quoted) or (_is_even(_untitled(quoted)) and not _is_even(_untitled(table))):
                return quoted, always_quoted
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


def _csv_layout(head: Sequence[str], cut: bool, column: str | None, name: str) -> _Layout:
    """Choose the delimiter, and refuse a file whose commas may as well be punctuation."""
    layouts = list(_layouts(head, "\t;,", cut, column))
    if not layouts:
        raise NegprobeError(f"{name} is not valid CSV; check its quotes")
    best = max(layouts, key=_rank)
    is_guess = best.header is None and not column and best.width > 1 and best.delimiter != "\t"
    if is_guess and (_is_prose(best.rows) or not _is_even(_untitled(best.rows))):
        raise NegprobeError(
            f"{name} has no header to show whether {best.delimiter!r} separates columns; "
            "add one, give --column, or name the file .txt if each line is a sentence"
        )
    return best


def _rank(layout: _Layout) -> tuple[bool, int, bool]:
    """The best layout has a header, then the most columns, and then no row that sticks out."""
    return layout.header is not None, layout.width, max(map(len, layout.rows)) <= layout.width


def _layouts(
    head: Sequence[str], delimiters: str, cut: bool, column: str | None
) -> Iterator[_Layout]:
    """Yield a layout for each delimiter with which the lines are valid CSV.

    Lines that were `cut` from a longer file may end inside a quoted cell.
    """
    for delimiter in delimiters:
        table: Table = []
        unread = iter(head)
        try:
            for row in _parse(unread, delimiter):
                table.append(row)
        except csv.Error:
            if not cut or next(unread, None) is not None:
                continue
        header = find_header(table, column)
        rows = [row for row in table[header or 0 :] if any(row)] or [[]]
        widths = [len(row) for row in rows]
        if header is not None:
            yield _Layout(delimiter, header, rows, widths[0])
        # Prose that only some lines' commas would cut is no table.
        elif delimiter == "\t" or min(widths) != 1 or not _is_prose(rows):
            # The first row may be a title; the middle one is not.
            yield _Layout(delimiter, None, rows, max(widths[0], median_low(widths)))


def _is_prose(rows: Table) -> bool:
    """Tell whether the delimiters look like punctuation: after a word and before a space."""
    cuts = [pair for row in rows for pair in itertools.pairwise(row)]
    spaced = sum(after[:1] == " " and not NUMBER.fullmatch(before) for before, after in cuts)
    return 2 * spaced > len(cuts)


def _parse(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=True)


def _untitled(table: Table) -> Table:
    """Drop the rows of one cell at the top, which may be a title."""
    return list(itertools.dropwhile(lambda row: len(row) < 2, table))


def _is_even(table: Table) -> bool:
    return len({len(row) for row in table if any(row)}) == 1
