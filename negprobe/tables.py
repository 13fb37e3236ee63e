"""Taking the sentences out of a file that may have columns."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from negprobe.corpus import describe, read_lines
from negprobe.errors import NegprobeError

Table = list[list[str]]


def read_sentences(
    path: Path, language: str, column: str | None = None, encoding: str | None = None
) -> list[str]:
    """One sentence for each line or record, blank ones included so that numbering holds."""
    lines = read_lines(path, [language], encoding)
    suffix = path.suffix.lower()
    if suffix in {".jsonl", ".ndjson", ".json"}:
        return _pick(_json_table(lines, path), column, path)[-len(lines) :]
    if suffix == ".csv":
        return _pick(_csv_table(lines, path), column, path)
    filled = [line.strip() for line in lines if line.strip()]
    if column or suffix == ".tsv" or 2 * sum("\t" in line for line in filled) > len(filled):
        # No quoting: in corpora, a quote that opens a cell is text and may never close.
        return _pick([line.split("\t") for line in lines], column, path)
    return lines


def _pick(table: Table, column: str | None, path: Path) -> list[str]:
    """The cells of a column given by its header, by its number from 1, or as the only one."""
    start = 0
    if not column:
        used = {i for row in table for i, cell in enumerate(row) if cell.strip()}
        if len(used) > 1:
            raise _no_column(f"{describe(path)} has several columns", table)
        index = min(used, default=0)
    elif column.isdecimal() and 1 <= int(column) <= max(map(len, table)):
        index = int(column) - 1
    elif found := _find_header(table, column):
        start, index = found
    else:
        raise _no_column(f"{describe(path)} has no column {column!r}", table)
    return [row[index] if index < len(row) else "" for row in table[start:]]


def _find_header(table: Table, column: str) -> tuple[int, int] | None:
    """The row after the header, and the column. A title may stand above the header."""
    wanted = column.strip().casefold()
    for number, row in enumerate(table[:10], 1):
        names = [cell.strip().casefold() for cell in row]
        if wanted in names:
            return number, names.index(wanted)
    return None


def _no_column(cause: str, table: Table) -> NegprobeError:
    widest = max(table[:10], key=lambda row: sum(map(bool, row)))
    cells = ", ".join(f"{i} {cell[:25]!r}" for i, cell in enumerate(widest[:12], 1))
    return NegprobeError(f"{cause}; give --column a header or a number from: {cells}")


def _csv_table(lines: Sequence[str], path: Path) -> Table:
    # The delimiter is the one that splits the most lines near the top.
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in lines[:20]))
    try:
        return list(csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, strict=True))
    except csv.Error as error:
        raise NegprobeError(f"{path} is not valid CSV ({error}); check its quotes") from error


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
    return [header, *([record.get(key, "") for key in header] for record in records)]
