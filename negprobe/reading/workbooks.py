"""An Excel workbook is read as a sheet."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from negprobe.errors import NegprobeError, warn
from negprobe.reading.limits import MAX_LINE_BYTES, is_too_long, too_long
from negprobe.reading.sheets import Row, Sheet
from negprobe.reading.streams import damaged
from negprobe.reading.text import empty

# openpyxl streams the sheets, but loads the other parts whole, the shared strings among them.
MAX_STRINGS_BYTES = 200_000_000
_MAX_OTHER_BYTES = 30_000_000
# XML may spell one byte as six.
_MAX_ROW_BYTES = 8 * MAX_LINE_BYTES


def workbook_sheet(file: IO[bytes], name: str, column: str | None) -> Sheet:
    """Take the only visible sheet with anything in it, or else the only one with a header."""
    with _explaining(name), warnings.catch_warnings():
        # They are about styles and extensions, which don't bear on the text.
        warnings.simplefilter("ignore")
        _check_sizes(file, name)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    sheets = {
        tab.title: sheet
        for tab in book.worksheets
        if tab.sheet_state == "visible"
        and (sheet := Sheet.grid(name, _rows(tab, name), column, delimited=False)).head
    }
    if not sheets:
        raise empty(name)
    titles = [title for title, sheet in sheets.items() if sheet.header or len(sheets) == 1]
    if len(titles) != 1:
        raise NegprobeError(
            f"{name} has several sheets ({', '.join(map(repr, sheets))}); "
            "hide or delete all but the one with the sentences"
        )
    if len(sheets) > 1:
        warn(f"{name} has several sheets; only {titles[0]!r} was read")
    return sheets[titles[0]]


def _rows(tab: Any, name: str) -> Iterator[Row]:
    # Some programs write a wrong size, at which openpyxl would silently stop.
    tab.reset_dimensions()
    done = 0
    with _explaining(name):
        for number, values in enumerate(tab.iter_rows(values_only=True), 1):
            cells = ["" if value is None else unescape(str(value)) for value in values]
            if any(map(is_too_long, cells)):
                raise too_long(f"{name}, row {number:,}")
            # Formatting leaves empty rows below the data, and those are no records.
            if any(cells):
                yield from ((blank, []) for blank in range(done + 1, number))
                yield number, cells
                done = number


def _check_sizes(file: IO[bytes], name: str) -> None:
    """A small archive can unpack to a cell of any size, which the XML parser would hold whole."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise NegprobeError(f"{name} is an archive but no xlsx workbook; unpack or convert it")
        for part in archive.infolist():
            if part.file_size <= _MAX_ROW_BYTES or not part.filename.endswith((".xml", ".rels")):
                continue
            is_sheet, is_strings = (key in part.filename for key in ["worksheets/", "Strings"])
            if is_sheet or is_strings:
                with archive.open(part) as xml:
                    while len(chunk := xml.read(_MAX_ROW_BYTES)) == _MAX_ROW_BYTES:
                        if (b"row" if is_sheet else b"si") + b">" not in chunk:
                            raise too_long(f"a row of {name}")
            limit = MAX_STRINGS_BYTES if is_strings else _MAX_OTHER_BYTES
            if not is_sheet and part.file_size > limit:
                raise NegprobeError(f"{name} unpacks to over {limit:,} bytes; save it as CSV")


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except NegprobeError:
        raise
    # A broken workbook fails in the zip, XML or schema layer, which share no exception.
    except Exception as error:
        raise damaged(name, error) from error
