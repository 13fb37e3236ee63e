"""Telling a file's format, and opening it as lines or as rows of cells."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from negprobe.errors import NegprobeError
from negprobe.languages import UNSPACED
from negprobe.reading.columns import column_cells
from negprobe.reading.delimited import csv_rows, looks_like_csv, tsv_rows
from negprobe.reading.limits import take_block
from negprobe.reading.records import json_sheet, looks_like_json
from negprobe.reading.sheets import Sheet
from negprobe.reading.streams import Stream, format_suffix, open_stream
from negprobe.reading.text import lines_of

_SUFFIXES = {".tsv": "tsv", ".csv": "csv", ".jsonl": "json", ".ndjson": "json", ".json": "json"}

Expecting = Literal["lines", "table", "either"]
"""What a text file is taken for when its name doesn't say."""


def sentences_of(
    path: Path,
    language: str,
    column: str | None = None,
    encoding: str | None = None,
    aligned: bool = False,
) -> Iterator[str]:
    """One sentence for each line or record, blank ones included so that numbering holds.

    In an `aligned` file, a tab is text unless the file's name says that it is a table.
    """
    # A table's encoding may be that of the Japanese or Chinese in its other columns.
    is_mixed = format_suffix(path) in _SUFFIXES and language not in UNSPACED
    languages = [language, *(sorted(UNSPACED) if is_mixed else [])]
    with open_text(path, languages, column, encoding, "lines" if aligned else "either") as text:
        if isinstance(text, Sheet):
            text = column_cells(text, language, column, has_flag=not aligned)
        yield from text


@contextmanager
def open_text(
    path: Path,
    languages: Sequence[str],
    column: str | None,
    encoding: str | None,
    expecting: Expecting,
) -> Iterator[Sheet | Iterator[str]]:
    """The rows of a table, or the lines of plain text. `column` helps to find the header."""
    with open_stream(path) as stream:
        if stream.magic.startswith(b"PK\3\4"):
            from negprobe.reading.workbooks import workbook_sheet

            with stream.whole() as file:
                yield workbook_sheet(file, stream.name, column)
        elif stream.magic.startswith(b"PAR1\x15"):
            from negprobe.reading.parquet import parquet_sheet

            with stream.whole() as file:
                yield parquet_sheet(file, stream.name)
        elif stream.magic.startswith(b"\xd0\xcf\x11\xe0"):
            raise NegprobeError(
                f"{stream.name} is an old or password-protected Office file; save it as xlsx or CSV"
            )
        else:
            lines = lines_of(stream, languages, encoding)
            yield _parsed(stream, lines, _SUFFIXES.get(format_suffix(path)), column, expecting)


def _parsed(
    stream: Stream, rest: Iterator[str], kind: str | None, column: str | None, expecting: Expecting
) -> Sheet | Iterator[str]:
    head = take_block(rest, len)
    lines = itertools.chain(head, rest)
    if kind is None and expecting != "lines":
        kind = _sniff(head, column) or ("tsv" if column or expecting == "table" else None)
    if kind is None:
        return lines
    if kind == "json":
        return json_sheet(lines, stream.name)
    # Excel saves "CSV" with semicolons, and people rename it.
    if kind == "csv" or (not any("\t" in line for line in head) and looks_like_csv(head, column)):
        return Sheet.grid(stream.name, csv_rows(head, rest, column, stream.name), column, True)
    return Sheet.grid(stream.name, tsv_rows(lines), column, delimited=True)


def _sniff(head: Sequence[str], column: str | None) -> str | None:
    if looks_like_json(head):
        return "json"
    filled = [line.strip() for line in head if line.strip()]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return "tsv"
    return "csv" if looks_like_csv(head, column) else None
