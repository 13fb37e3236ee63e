"""A corpus is written again here, without the pairs that an audit doubts."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice, repeat
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from negprobe.audits.lines import FAILURES
from negprobe.audits.texts import Texts
from negprobe.errors import NegprobeError
from negprobe.files import unwritable, whole_file
from negprobe.reading.formats import open_text
from negprobe.reading.limits import held
from negprobe.reading.sheets import Sheet
from negprobe.reading.streams import format_suffix, open_stream

_TABBED = ("", ".tsv", ".txt")
_OF_LINES = (".csv", ".jsonl", ".ndjson")
_COMPRESSORS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_BYTES = "latin-1"
"""This encoding turns any bytes into text and back, so that a spool can hold them."""
_CHUNK_BYTES = 1 << 20


class Filtered(NamedTuple):
    path: Path
    kept: int
    removed: int


@dataclass(frozen=True)
class CorpusCopy:
    """A copy holds each pair's bytes while the corpus is judged, and then writes those to keep."""

    path: Path
    head: bytes
    """This is what stands above the first pair, such as a header."""
    pairs: Sequence[str]

    def write(self, measures: pd.DataFrame) -> Filtered:
        """`measures` has a row for each pair."""
        is_kept = ~measures.verdict.isin(FAILURES)
        opener = _COMPRESSORS.get(self.path.suffix.lower(), open)
        try:
            with whole_file(self.path) as scratch, opener(scratch, "wb") as file:
                file.write(self.head)
                file.writelines(pair.encode(_BYTES) for pair in compress(self.pairs, is_kept))
        except OSError as error:
            raise unwritable(self.path, "--filtered", error) from error
        return Filtered(self.path, int(is_kept.sum()), int((~is_kept).sum()))


def copy_corpus(texts: Texts, path: Path, columns: str | None, encoding: str | None) -> CorpusCopy:
    """Take a text table's own lines if `path` is named for its format, and otherwise make a TSV."""
    table, suffix = texts.table, format_suffix(path)
    if table and table.is_file() and (suffix in _TABBED or suffix == format_suffix(table)):
        languages = [texts.pair.target, texts.pair.source]
        column = columns.split(",")[0].strip() if columns else None
        with open_text(table, languages, column, encoding, "table") as sheet:
            assert isinstance(sheet, Sheet)
            is_tabbed = sheet.delimited and format_suffix(table) != ".csv"
            is_alike = suffix in _OF_LINES or (suffix in _TABBED and is_tabbed)
            if is_alike and (copy := _of_lines(table, sheet, path)):
                return copy
    if suffix not in _TABBED:
        raise NegprobeError(
            f"this input's pairs can be written only as TSV; end --filtered in .tsv, not {suffix}"
        )
    [output] = texts.systems.values()
    pairs = zip(texts.source.sentences, output.sentences, strict=True)
    lines = map(_tabbed, compress(pairs, texts.is_translated or repeat(1)))
    head = f"{texts.pair.source}\t{texts.pair.target}\n".encode()
    return CorpusCopy(path, head, held(lines))


def _of_lines(table: Path, sheet: Sheet, path: Path) -> CorpusCopy | None:
    """Give None unless the file's lines of bytes are its rows, as they are not in UTF-16."""
    with open_stream(table) as stream:
        if b"\0" in stream.magic or stream.magic.startswith((b"\xff\xfe", b"\xfe\xff")):
            return None
        lines = _byte_lines(stream)  # type: ignore[arg-type]
        head = "".join(islice(lines, sheet.head[0][0] - 1))
        # A quoted cell may hold line breaks.
        heights = (
            1 + "".join(cells).count("\n") if sheet.delimited else 1 for _, cells in sheet.rows()
        )
        rows = held("".join(islice(lines, height)) for height in heights)
        if not rows[-1] or next(lines, None) is not None:
            return None
    return CorpusCopy(path, head.encode(_BYTES), rows)


def _byte_lines(stream: IO[bytes]) -> Iterator[str]:
    rest = ""
    while chunk := stream.read(_CHUNK_BYTES):
        *lines, rest = (rest + chunk.decode(_BYTES)).split("\n")
        yield from (f"{line}\n" for line in lines)
    if rest:
        yield rest


def _tabbed(pair: tuple[str, str]) -> str:
    line = "\t".join(re.sub(r"[\t\r\n]", " ", side) for side in pair) + "\n"
    return line.encode(errors="replace").decode(_BYTES)
