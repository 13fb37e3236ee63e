"""Finding a table's header, and what its names say about the columns."""

import re
from collections.abc import Sequence

from negprobe.languages import NAMES, language_named

Table = list[list[str]]

TITLE_ROWS = 10
"""How far down a header is looked for."""

NUMBER = re.compile(r"-?\d+([.,]\d+)?(e-?\d+)?")
SIDES = [{"source", "src"}, {"target", "tgt", "trg", "translation", "reference", "ref"}]
_TEXT = {"text", "texts", "sentence", "sentences", "sent", "segment", "utterance", "content"}
_TEXT |= {"satz", "texte", "phrase", "文", "本文", "原文", "テキスト", "句子", "文本"}
_OTHER = {"id", "idx", "index", "label", "score", "line", "input", "original", "output"}
_SENTENCE_END = re.compile(r"[.?!。？！][\"'”’」』)]*\s*$")
# The region or script in en-US, zh_Hans and eng_Latn.
_REGION = re.compile(r"(?i)(?<=\w\w)[-_](?:[a-z]{2}|latn|han[st]|jpan)$")


def find_header(table: Table, column: str | None = None) -> int | None:
    """The header's row: one that holds the name `column`, or else one that plainly is a header."""
    filled = [index for index, row in enumerate(table) if any(map(str.strip, row))]
    top, plain = filled[:TITLE_ROWS], _plain_header(table, filled[: 5 * TITLE_ROWS])
    if column and not column.isdecimal():
        rows = top if plain is None else [plain, *top]
        return next((i for i in rows if position(table[i], column) is not None), None)
    return plain


def position(header: Sequence[str], name: str) -> int | None:
    names, wanted = [_plain(cell) for cell in header], _plain(name)
    return names.index(wanted) if wanted in names else None


def names_language(cell: str, language: str) -> bool:
    """True of `en`, `English`, `en-US`, `text_en` and `English sentence`, but not of `en_id`."""
    spellings = [cell] if "id" in _words(cell) else [cell, _REGION.sub("", cell.strip())]
    for spelling in spellings:
        words = _words(spelling) - _TEXT - SIDES[0] - SIDES[1]
        if {language_named(word) for word in words} == {language}:
            return True
    return False


def names_text(cell: str) -> bool:
    words = _words(cell)
    return bool(words & _TEXT) and words <= _TEXT | SIDES[0]


def ends_sentence(cell: str) -> bool:
    return bool(_SENTENCE_END.search(cell[-20:]))


def _plain_header(table: Table, filled: list[int]) -> int | None:
    """Taking a sentence for a header would lose it and those above, so the signs must be clear."""
    counts = sorted(sum(bool(cell.strip()) for cell in table[i]) for i in filled)
    width = counts[len(counts) // 2] if counts else 0
    punctuated = 4 * sum(any(map(ends_sentence, table[i])) for i in filled) > len(filled)
    best, most = None, 1
    for place, index in enumerate(filled[:TITLE_ROWS]):
        row, below = table[index], [table[i] for i in filled[place + 1 :]]
        cells = [cell.strip() for cell in row if cell.strip()]
        # "No." heads a column of numbers.
        if any(map(ends_sentence, (cell for cell in cells if cell != "No." or width < 2))):
            is_title = len(cells) < width or (
                width == 1 and place == 0 and len(filled) > 2 and filled[1] > index + 1
            )
            if not is_title:
                break
        elif not any(map(NUMBER.fullmatch, cells)):
            signs = sum(_heads(cell, i, below) for i, cell in enumerate(row[:100]))
            # Of two rows the first wins, unless the second is wider or has more signs.
            if signs and (rank := 1000 * signs + len(cells)) > most:
                best, most = index, rank
        # Without full stops, as in subtitles, only its width tells a title from a sentence.
        if len(cells) >= width and not punctuated:
            break
    return best


def _heads(cell: str, index: int, below: Table) -> bool:
    under = [row[index].strip() for row in below if index < len(row) and row[index].strip()]
    # Tatoeba has "eng" in every row.
    if not cell.strip() or len(cell) > 40 or under.count(cell.strip()) > 1:
        return False
    words = _words(cell)
    if words and words <= _TEXT | _OTHER | SIDES[0] | SIDES[1]:
        return True
    if any(names_language(cell, code) for code in NAMES):
        return not any(names_language(other, code) for other in under[:1] for code in NAMES)
    return bool(under) and all(map(NUMBER.fullmatch, under))


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", cell[:100].casefold()))


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
