"""Taking the sentences out of a file that may have columns."""

import csv
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median_low

from negprobe.corpus import describe, read_lines
from negprobe.errors import NegprobeError

Table = list[list[str]]

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
TITLE_ROWS = 10


def read_sentences(
    path: Path, language: str, column: str | None = None, encoding: str | None = None
) -> list[str]:
    """One sentence for each line or record, blank ones included so that numbering holds."""
    lines = read_lines(path, [language], encoding)
    suffix = path.suffix.lower()
    if suffix in {".jsonl", ".ndjson", ".json"}:
        # The table's header is no line of the file, even if the column isn't chosen by name.
        return _pick(_json_table(lines, path), column, path)[-len(lines) :]
    if suffix == ".csv":
        return _pick(_csv_table(lines, column, path), column, path)
    filled = [line.strip() for line in lines if line.strip()]
    if column or suffix == ".tsv" or 2 * sum("\t" in line for line in filled) > len(filled):
        return _pick(tsv_table(lines), column, path)
    return lines


def _pick(table: Table, column: str | None, path: Path) -> list[str]:
    """The cells of a column given by its header, by its number from 1, or as the only one."""
    start = 0
    if not column:
        used = {i for row in table for i, cell in enumerate(row) if cell.strip()}
        if len(used) > 1:
            raise _no_column(f"{describe(path)} has several columns", table)
        index = min(used, default=0)
    elif found := _find_header(table, column):
        start, index = found[0] + 1, found[1]
    elif column.isdecimal() and 1 <= int(column) <= max(map(len, table)):
        index = int(column) - 1
    else:
        raise _no_column(f"{describe(path)} has no column {column!r}", table)
    return [row[index] if index < len(row) else "" for row in table[start:]]


def _find_header(table: Table, column: str | None) -> tuple[int, int] | None:
    """The row and column of a name. A title may stand above the header."""
    if not column or column.isdecimal():
        return None
    wanted = column.strip().casefold()
    for number, row in enumerate(table[:TITLE_ROWS]):
        names = [cell.strip().casefold() for cell in row]
        if wanted in names:
            return number, names.index(wanted)
    return None


def _no_column(cause: str, table: Table) -> NegprobeError:
    widest = max(table[:TITLE_ROWS], key=lambda row: sum(map(bool, row)))
    cells = ", ".join(f"{i} {cell[:25]!r}" for i, cell in enumerate(widest[:12], 1))
    return NegprobeError(f"{cause}; give --column a header or a number from: {cells}")


def tsv_table(lines: Sequence[str]) -> Table:
    """In corpora a quote is text and may never close, so only plain signs of quoting are undone.

    Those are uneven rows that quoting evens out, a doubled quote inside a quoted cell, and a quoted
    cell in every line.
    """
    table = [line.split("\t") for line in lines]
    with suppress(csv.Error):
        if not _is_even(table) and _is_even(quoted := _parse(lines, "\t")):
            return quoted
    quoting = all(any(map(_QUOTED.fullmatch, row)) for row in table if any(row))

    def unquoted(cell: str) -> str:
        match = _QUOTED.fullmatch(cell)
        return match[1].replace('""', '"') if match and (quoting or '""' in match[1]) else cell

    return [[unquoted(cell) for cell in row] for row in table]


def _csv_table(lines: Sequence[str], column: str | None, path: Path) -> Table:
    """Sentences hold commas and semicolons too, so the header is what shows the delimiter."""
    readings = []
    for delimiter in "\t;,":
        with suppress(csv.Error):
            table = _parse(lines, delimiter)
            header = _find_header(table, column)
            widths = [len(row) for row in table[header[0] if header else 0 :] if any(row)] or [0]
            # With no name to look for, the first row may be a title; the middle one is not.
            width = widths[0] if header else max(widths[0], median_low(widths))
            readings.append((bool(header), width, max(widths) <= width, table))
    if not readings:
        raise NegprobeError(f"{path} is not valid CSV; check its quotes")
    _, _, even, table = max(readings, key=lambda reading: reading[:3])
    if not even:
        raise NegprobeError(
            f"{path} has rows with more cells than its header; put quotes around each sentence"
        )
    return table


def _parse(lines: Sequence[str], delimiter: str) -> Table:
    return list(csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, strict=True))


def _is_even(table: Table) -> bool:
    return len({len(row) for row in table if any(row)}) == 1


def _json_table(lines: Sequence[str], path: Path) -> Table:
    """A header of the fields that hold text, then a row for each line."""
    records = []
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else {}
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise NegprobeError(f"{path}, line {number}: not a JSON object; give one a line")
        records.append({key: value for key, value in record.items() if isinstance(value, str)})
    header = list(dict.fromkeys(key for record in records for key in record))
    # JSON can hold half of an emoji that was cut in two, which no encoding can write.
    cells = ([record.get(key, "") for key in header] for record in records)
    return [header, *([cell.encode(errors="replace").decode() for cell in row] for row in cells)]
