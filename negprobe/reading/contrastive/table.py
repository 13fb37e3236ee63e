"""Contrastive sets from a table: source, correct, wrong, and perhaps more wrong and a category."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from negprobe.errors import NegprobeError, warn
from negprobe.reading.contrastive.sets import ALL, ContrastSet, make_set
from negprobe.reading.headers import TITLE_ROWS
from negprobe.reading.sheets import Row

# What headers call each column, in lower case and without numbers, spaces or punctuation.
_ROLES = {
    "source": "(source|src)",
    "correct": "(tgt|target)?(correct|good|right|reference|ref|target|tgt)",
    "wrong": "(tgt|target)?(wrong|incorrect|bad|contrast|contrastive)",
    "category": "(error)?(category|type|phenomenon)",
}
_UNNAMED, _OTHER = "unnamed", "other"
_ADD_HEADER = "give the columns a header from: source, correct, wrong, category"
_SENTENCE_END = re.compile(r"[.!?。！？…\"”“」]$")


def sets_of_table(table: Sequence[Sequence[str]], name: str) -> list[ContrastSet]:
    rows = [(number, _trimmed(cells)) for number, cells in enumerate(table, 1)]
    rows = [(number, cells) for number, cells in rows if cells]
    if rows and max(len(cells) for _, cells in rows) < 3:
        raise NegprobeError(
            f"{name} has fewer than 3 columns; put tabs between source, correct and wrong"
        )
    # A title may stand above the header.
    header = next((i for i, row in enumerate(rows[:TITLE_ROWS]) if _is_header(row[1])), None)
    if header is None or any(len(cells) >= 3 for _, cells in rows[:header]):
        roles, rows = _without_header(rows, name)
    else:
        roles, rows = _named_roles(rows[header][1], name), rows[header + 1 :]
    if not rows:
        raise NegprobeError(f"{name} has no sets; give rows of source, correct and wrong")
    return [
        _set_of(number, cells, roles, f"{name}, row {row}")
        for number, (row, cells) in enumerate(rows, 1)
    ]


def _set_of(number: int, cells: list[str], roles: list[str], place: str) -> ContrastSet:
    if _is_header(cells):
        raise NegprobeError(f"{place}: a header among the sets; keep one, in the first row")
    filled = [
        (role or _UNNAMED, cell) for role, cell in zip_longest(roles, cells) if cell is not None
    ]
    named = dict(filled)
    correct = named.get("correct", "")
    for column, (role, cell) in enumerate(filled, 1):
        # A note or a number that was scored as a translation would quietly change the accuracy.
        if role == _UNNAMED and cell and correct and not _resembles(cell, correct):
            raise NegprobeError(
                f"{place}: column {column} ({cell[:25]!r}) has no name and is unlike the correct "
                f"translation; {_ADD_HEADER}"
            )
    wrong = [cell for role, cell in filled if cell and role in {"wrong", _UNNAMED}]
    category = (named.get("category") or "none") if "category" in roles else ALL
    return make_set(number, category, [named.get("source", ""), correct, *wrong], place)


def _named_roles(header: list[str], name: str) -> list[str]:
    roles = [_role(cell) for cell in header]
    if "wrong" not in roles or roles.count("category") > 1 or not _has_one_of_each(roles):
        raise NegprobeError(
            f"{name} has the header {', '.join(cell[:25] for cell in header[:12])}; "
            "name one column source, one correct, one or more wrong, and at most one category"
        )
    others = [cell for cell, role in zip(header, roles, strict=True) if role == _OTHER]
    if unused := [repr(cell[:25]) for cell in others if cell]:
        warn(f"{name}: columns that are not read: {', '.join(unused)}")
    # An empty name before the source is the index that pandas writes.
    start = roles.index("source")
    return [role if header[i] or i < start else _UNNAMED for i, role in enumerate(roles)]


def _without_header(rows: list[Row], name: str) -> tuple[list[str], list[Row]]:
    """The roles by position. Rows differ in length, so a category at their end is moved first."""
    roles = ["source", "correct", "wrong"]
    labels = [all(map(_is_label, cells)) for _, cells in rows]
    if labels and labels[0] and len(rows) > 1 and 2 * sum(labels[1:]) < len(rows) - 1:
        raise NegprobeError(
            f"{name}: row {rows[0][0]} is no set and no known header; {_ADD_HEADER}"
        )
    if rows and all(_is_other_table(cells) for _, cells in rows):
        raise NegprobeError(f"{name} doesn't start with three columns of sentences; {_ADD_HEADER}")
    if rows and all(_ends_in_category(cells) for _, cells in rows):
        return ["category", *roles], [(row, [cells[-1], *cells[:-1]]) for row, cells in rows]
    return roles, rows


def _is_other_table(cells: list[str]) -> bool:
    """Parallel text that has numbers before it, or a score or a label after it."""
    if len(cells) < 3 or not all(cells[:3]):
        return False
    is_labelled = _is_label(cells[2]) and not _is_label(cells[1]) and not _resembles(*cells[1:3])
    return is_labelled or not all(any(map(str.isalpha, cell)) for cell in cells[:3])


def _ends_in_category(cells: list[str]) -> bool:
    last = cells[-1]
    return len(cells) > 3 and _is_label(last) and not any(_resembles(last, c) for c in cells[1:3])


def _is_label(cell: str) -> bool:
    is_short = len(cell.split()) <= 3 and len(cell) <= 40
    return is_short and any(map(str.isalpha, cell)) and not _SENTENCE_END.search(cell)


def _resembles(wrong: str, correct: str) -> bool:
    return SequenceMatcher(None, wrong[:200], correct[:200], autojunk=False).ratio() >= 0.5


def _is_header(cells: list[str]) -> bool:
    return len(set(map(_role, cells)) - {_OTHER, "category"}) >= 2


def _has_one_of_each(roles: list[str]) -> bool:
    return roles.count("source") == roles.count("correct") == 1


def _role(cell: str) -> str:
    word = re.sub(r"[\W\d_]|translation|sentence|text", "", cell.casefold())
    is_sentence = _SENTENCE_END.search(cell)  # "Right." and "Wrong!" are translations
    roles = (role for role, names in _ROLES.items() if re.fullmatch(names, word))
    return _OTHER if is_sentence else next(roles, _OTHER)


def _trimmed(cells: Sequence[str]) -> list[str]:
    row = [" ".join(cell.split()) for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row
