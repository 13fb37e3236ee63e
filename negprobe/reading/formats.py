"""A file's format is told here, and the file is opened as lines or as rows of cells."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from negprobe.errors import NegprobeError, warn
from negprobe.languages import UNSPACED
from negprobe.reading import segments
from negprobe.reading.columns import column_cells
from negprobe.reading.delimited import csv_rows, looks_like_csv, tsv_rows
from negprobe.reading.limits import MAX_DOCUMENT_CHARACTERS, take_block
from negprobe.reading.segments import Bitext, Role
from negprobe.reading.sheets import Sheet, json_array_sheet, json_lines_sheet, looks_like_json
from negprobe.reading.streams import ANY_LANGUAGE, decoded, format_suffix, open_stream
from negprobe.reading.subtitles import Subtitles, in_step
from negprobe.reading.text import lines_of

Expecting = Literal["lines", "table", "either"]
"""This is what a text file is taken for when neither its name nor its markup says."""

_TABLES = {".tsv": "tsv", ".csv": "csv", ".jsonl": "json", ".ndjson": "json", ".json": "json"}

# Each kind of document has its suffixes, and a pattern for how it begins. Those in capitals are
# refused by that name.
_DOCUMENTS = {
    "array": (
        "",
        r'\[\s*+(?:\{\s*"|\[\s*"|(?:null,\s*)*+"(?:[^"\\]|\\.)*+"\s*(?:,|\]\s*$)|\]\s*$)',
    ),
    "po": (".po .pot", r'(?:#[^\r\n]*+\s*+)*+msg(?:id|ctxt)\s+"'),
    "subtitles": (".srt .vtt", r"WEBVTT\b|(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *--> *\d"),
    "sgml": (".sgm .sgml", ""),
    "tmx": (".tmx", ""),
    "xliff": (".xlf .xliff .sdlxliff .mqxliff", ""),
    "HTML": (".html .htm .xhtml", ""),
    "XML": (".xml", ""),
    "RTF": (".rtf", r"\{\\rtf"),
    "LaTeX": (".tex", r"(?:%[^\r\n]*+\s*+)*+\\documentclass"),
    "Markdown": (".md .markdown", ""),
    "SubStation Alpha": (".ass .ssa", r"\[Script Info\]"),
}
_ROOT = re.compile(
    r"(?is)(?P<prolog>(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>\s*)*+)"
    r"<(?P<tag>(?:\w+:)?(?P<name>[a-z_][\w.-]*))[\s/>]"
)
_HTML_ROOTS = re.compile(r"html|head|body|meta|title|div|p|h\d|table|[ou]l|li|section|article")


def sentences_of(
    path: Path, language: str, column: str | None = None, encoding: str | None = None
) -> Iterator[str]:
    """Yield one sentence for each line or record, blank ones included so that numbering holds."""
    with open_text(path, _languages_in(path, language), column, encoding, "either") as text:
        yield from _side(text, language, "source", column, has_flag=True)


@contextmanager
def open_sides(
    files: Sequence[tuple[Path, str, Role]], encoding: str | None
) -> Iterator[list[Iterable[str]]]:
    """Open files that match line for line, each with its language and its role.

    In them a tab is text, unless a file's name says that it is a table.
    """
    with ExitStack() as stack:
        texts = [
            stack.enter_context(open_text(path, _languages_in(path, code), None, encoding, "lines"))
            for path, code, _ in files
        ]
        sides = [
            _side(text, language, role, None, has_flag=False)
            for text, (_, language, role) in zip(texts, files, strict=True)
        ]
        tracks = {i: text for i, text in enumerate(texts) if isinstance(text, Subtitles)}
        if len(tracks) > 1:
            for i, lines in zip(tracks, in_step(list(tracks.values())), strict=True):
                sides[i] = lines
        paths = {path for path, _, _ in files}
        if len(files) > 1 and len(paths) == 1 and isinstance(texts[0], Bitext):
            # One bilingual file was given for every side, so its pairs are wanted.
            units = list(zip(*sides, strict=True))
            kept = [unit for unit in units if unit[0] and unit[1]]
            warn_of_untranslated(texts[0].name, len(kept), len(units))
            sides = [[unit[i] for unit in kept] for i in range(len(files))]
        yield sides


@contextmanager
def open_text(
    path: Path,
    languages: Sequence[str],
    column: str | None,
    encoding: str | None,
    expecting: Expecting,
) -> Iterator[Sheet | Iterator[str]]:
    """Open a table as a sheet, and other text as lines. `column` helps to find the header."""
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
        elif stream.magic.startswith(b"%PDF-"):
            raise _other_markup(stream.name, "PDF")
        else:
            chunks = decoded(stream, languages, encoding)
            start = next(chunks, "").removeprefix("\ufeff")
            suffix = format_suffix(path)
            if kind := _document_kind(start.lstrip(), suffix):
                chunks = itertools.chain([start.lstrip()], chunks)
                text = _document(kind, chunks, stream.name)
            else:
                lines = lines_of(itertools.chain([start], chunks), stream.name)
                text = _lines_or_table(lines, stream.name, _TABLES.get(suffix), column, expecting)
            if (column or expecting == "table") and not isinstance(text, Sheet):
                raise NegprobeError(
                    f"{stream.name} holds one language and has no columns; drop --column, or "
                    "give each side of a parallel text as a file of its own"
                )
            yield text


def warn_of_untranslated(name: str, kept: int, total: int) -> None:
    if not kept:
        raise NegprobeError(f"{name} has no translated segment; give sentences with translations")
    if kept < total:
        warn(f"{name}: {total - kept:,} of {total:,} segments are untranslated and are left out")


def _languages_in(path: Path, language: str) -> list[str]:
    """A table's encoding may be that of the Japanese or Chinese in its other columns."""
    is_mixed = format_suffix(path) in {*_TABLES, ".po"} and language not in UNSPACED
    return [language, ANY_LANGUAGE] if is_mixed else [language]


def _side(
    text: Sheet | Iterator[str], language: str, role: Role, column: str | None, has_flag: bool
) -> Iterable[str]:
    if isinstance(text, Bitext):
        index = text.column(language, role, column)
        return (cells[index] if index < len(cells) else "" for _, cells in text.rows())
    return column_cells(text, language, column, has_flag) if isinstance(text, Sheet) else text


def _document_kind(start: str, suffix: str) -> str | None:
    """Tell a document by how it begins, or else by its name. Text and tables give None."""
    if (root := _ROOT.match(start)) and (kind := _markup_kind(root, start)):
        return kind
    begun = (kind for kind, (_, sign) in _DOCUMENTS.items() if sign and re.match(sign, start))
    named = (kind for kind, (suffixes, _) in _DOCUMENTS.items() if suffix in suffixes.split())
    return next(itertools.chain(begun, named), None) if start else None


def _markup_kind(root: re.Match[str], start: str) -> str | None:
    name = root["name"].lower()
    if name in {"tmx", "xliff"} or (name == "dataset" and "<seg" in start):
        return name
    if name in {"srcset", "refset", "tstset", "mteval", "doc", "seg"} and "<seg" in start.lower():
        return "sgml"
    # A sentence may begin with a tag too, as in "<b>No</b> way" or "<unk> is not here".
    lines = start[:20_000].strip().splitlines()
    is_tagged = 2 * sum(line.lstrip().startswith("<") for line in lines) > len(lines)
    is_closed = start.rstrip().endswith(f"</{root['tag']}>")
    is_document = is_closed or (is_tagged and ("</" in start or "/>" in start))
    is_inline = re.fullmatch(f"{segments.INLINE_TAGS}|g|x|ph|mrk|pc", name)
    if root["prolog"] or name == "html" or (is_document and not is_inline):
        return "HTML" if _HTML_ROOTS.fullmatch(name) else "XML"
    return None


def _document(kind: str, chunks: Iterator[str], name: str) -> Sheet | Iterator[str]:
    if kind in segments.XML_FORMATS:
        return segments.xml_bitext(chunks, name, kind)
    if kind == "sgml":
        return segments.sgml_segments(lines_of(_limited(chunks, name), name), name)
    if kind == "array":
        return json_array_sheet("".join(_limited(chunks, name)), name)
    if kind not in {"po", "subtitles"}:
        raise _other_markup(name, kind)
    text = "".join(f"{line}\n" for line in lines_of(_limited(chunks, name), name))
    return segments.po_bitext(text, name) if kind == "po" else Subtitles(text, name)


def _limited(chunks: Iterator[str], name: str) -> Iterator[str]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise NegprobeError(
                f"{name} is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for its "
                "format; split it, or save it as JSON Lines or TSV"
            )
        yield chunk


def _other_markup(name: str, kind: str) -> NegprobeError:
    return NegprobeError(
        f"{name} is {kind}, and not a format that negprobe reads; "
        "save its sentences as plain text, one a line, or export them as XLIFF or TMX"
    )


def _lines_or_table(
    rest: Iterator[str], name: str, kind: str | None, column: str | None, expecting: Expecting
) -> Sheet | Iterator[str]:
    head = take_block(rest, len)
    lines = itertools.chain(head, rest)
    if kind is None and expecting != "lines":
        kind = _sniff(head, column) or ("tsv" if column or expecting == "table" else None)
    if kind is None:
        return lines
    if kind == "json":
        return json_lines_sheet(lines, name)
    # Excel saves "CSV" with semicolons, and people rename it.
    if kind == "csv" or (not any("\t" in line for line in head) and looks_like_csv(head, column)):
        return Sheet.grid(name, csv_rows(head, rest, column, name), column, True)
    return Sheet.grid(name, tsv_rows(lines), column, delimited=True)


def _sniff(head: Sequence[str], column: str | None) -> str | None:
    if looks_like_json(head):
        return "json"
    filled = [line.strip() for line in head if line.strip()]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return "tsv"
    return "csv" if looks_like_csv(head, column) else None
