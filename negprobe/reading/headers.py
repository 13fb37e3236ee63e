"""Finds a table's header, and tells what its names say about the columns."""

import re
from collections.abc import Iterator, Sequence
from statistics import median_high

from negprobe.languages import NAMES, language_named

Table = list[list[str]]

TITLE_ROWS = 10
"""A header is looked for in this many rows at the top."""

NUMBER = re.compile(r"-?\d+([.,]\d+)?(e-?\d+)?")
SIDES = [{"source", "src"}, {"target", "tgt", "trg", "translation", "reference", "ref"}]
_SOURCE_WORDS, _TARGET_WORDS = SIDES
_TEXT_WORDS = {"text", "texts", "sentence", "sentences", "sent", "segment", "utterance", "content"}
_TEXT_WORDS |= {"satz", "texte", "phrase", "文", "本文", "原文", "テキスト", "句子", "文本"}
_HEADER_WORDS = {"id", "idx", "index", "label", "score", "line", "input", "original", "output"}
_HEADER_WORDS |= _TEXT_WORDS | _SOURCE_WORDS | _TARGET_WORDS
# The columns of contrastive sets, in lower case and without numbers, spaces or punctuation.
_ROLES = {
    "source": re.compile("source|src"),
    "correct": re.compile("(tgt|target)?(correct|good|right|reference|ref|target|tgt)"),
    "wrong": re.compile("(tgt|target)?(wrong|incorrect|bad|contrast|contrastive)"),
    "category": re.compile("(error)?(category|type|phenomenon)"),
}
_SENTENCE_END = re.compile(r"[.?!。？！][\"'”’」』)]*\s*$")
# The region or script in en-US, zh_Hans and eng_Latn.
_REGION = re.compile(r"(?i)(?<=\w\w)[-_](?:[a-z]{2}|latn|han[st]|jpan)$")


def find_header(table: Table, column: str | None = None) -> int | None:
    """Return the index of the row that holds the name `column`, or else of a plain header.

    Taking a sentence for a header would lose it and those above it, so the signs must be clear.
    """
    filled = [i for i, row in enumerate(table) if any(map(str.strip, row))][: 5 * TITLE_ROWS]
    # The row with the most signs wins, then the widest, and then the first.
    ranks = {}
    for index in _rows_above_the_data(table, filled):
        if signs := _header_signs(table[index], [table[i] for i in filled if i > index]):
            ranks[index] = (signs, len(_filled_cells(table[index])))
    header = max(ranks, key=ranks.__getitem__, default=None)
    if not column or column.isdecimal():
        return header
    rows = filled[:TITLE_ROWS] if header is None else [header, *filled[:TITLE_ROWS]]
    return next((index for index in rows if position(table[index], column) is not None), None)


def position(header: Sequence[str], name: str) -> int | None:
    """Return the index of the column called `name`, whatever its case and spacing."""
    names, wanted = [cell.casefold().split() for cell in header], name.casefold().split()
    return names.index(wanted) if wanted in names else None


def names_language(cell: str, language: str) -> bool:
    """This is true of `en`, `English`, `en-US`, `text_en` and `English sentence`, not `en_id`."""
    spellings = [cell] if "id" in _words(cell) else [cell, _REGION.sub("", cell.strip())]
    for spelling in spellings:
        words = _words(spelling) - _TEXT_WORDS - _SOURCE_WORDS - _TARGET_WORDS
        if {language_named(word) for word in words} == {language}:
            return True
    return False


def names_text(cell: str) -> bool:
    """This is true of `sentence` and `source_text`, but not of `target_text`."""
    words = _words(cell)
    return bool(words & _TEXT_WORDS) and words <= _TEXT_WORDS | _SOURCE_WORDS


def contrastive_role(cell: str) -> str | None:
    """Return what a name such as `Wrong translation 2` heads: source, correct, wrong, category."""
    # "Right." and "Wrong!" are translations.
    if len(cell) > 40 or ends_sentence(cell):
        return None
    name = re.sub(r"[\W\d_]|translation|sentence|text", "", cell.casefold())
    return next((role for role, names in _ROLES.items() if names.fullmatch(name)), None)


def is_contrastive_header(row: Sequence[str]) -> bool:
    """A row must name two of source, correct and wrong, since "Right" alone may be a subtitle."""
    return len({"source", "correct", "wrong"}.intersection(map(contrastive_role, row))) >= 2


def ends_sentence(cell: str) -> bool:
    return bool(_SENTENCE_END.search(cell[-20:]))


def _rows_above_the_data(table: Table, filled: list[int]) -> Iterator[int]:
    """Yield those of the `filled` rows that could be the header, and pass over titles."""
    width = median_high([len(_filled_cells(table[index])) for index in filled] or [0])
    is_punctuated = sum(any(map(ends_sentence, table[index])) for index in filled) > len(filled) / 4
    # In a single column, only the blank row under it tells a title from a sentence.
    has_title_apart = width == 1 and len(filled) > 2 and filled[1] > filled[0] + 1
    for index in filled[:TITLE_ROWS]:
        cells = _filled_cells(table[index])
        is_full = len(cells) >= width
        # Beside other columns, "No." heads the numbers.
        if not any(ends_sentence(cell) for cell in cells if cell != "No." or width == 1):
            yield index
        elif is_full and not (has_title_apart and index == filled[0]):
            return
        # Without full stops, as in subtitles, any full row may be data.
        if is_full and not is_punctuated:
            return


def _header_signs(row: list[str], below: Table) -> int:
    """Count the cells of a row that look like the name of the column below them."""
    if any(map(NUMBER.fullmatch, _filled_cells(row))):
        return 0
    columns = ([cells[i] for cells in below if i < len(cells)] for i in range(100))
    signs = sum(map(_is_name_of, row, map(_filled_cells, columns)))
    return signs or int(is_contrastive_header(row))


def _is_name_of(cell: str, column: list[str]) -> bool:
    """A column's name is a usual word of headers, a language, or any text above numbers."""
    # Tatoeba has "eng" in every row.
    if not cell.strip() or len(cell) > 40 or column.count(cell.strip()) > 1:
        return False
    words = _words(cell)
    if words and words <= _HEADER_WORDS:
        return True
    if _names_any_language(cell):
        return not (column and _names_any_language(column[0]))
    return bool(column) and all(map(NUMBER.fullmatch, column))


def _names_any_language(cell: str) -> bool:
    return any(names_language(cell, code) for code in NAMES)


def _filled_cells(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", cell[:100].casefold()))
