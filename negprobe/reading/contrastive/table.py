"""Reads contrastive sets from a table of source, correct, wrong, and perhaps a category."""

from difflib import SequenceMatcher
from itertools import zip_longest

from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair, are_sides_of
from negprobe.reading.contrastive.sets import ALL, ContrastSet, Suite, make_set
from negprobe.reading.headers import contrastive_role, ends_sentence, is_contrastive_header
from negprobe.reading.sheets import Row, Sheet

# An unnamed column holds further wrong translations. One with an unknown name is not read.
_UNNAMED, _UNREAD = "unnamed", "unread"
_ADD_HEADER = "give the columns a header from: source, correct, wrong, category"


def suite_of_sheet(sheet: Sheet, pair: Pair) -> Suite:
    """Make a set of each row, and refuse a table whose columns could be misread."""
    name = sheet.name
    # The rows come first, since a JSON record far down may add to the header.
    rows = [(number, cells) for number, row in sheet.rows() if (cells := _trimmed(row))]
    header = _trimmed(sheet.header)
    if not rows:
        raise NegprobeError(f"{name} has no sets; give rows of source, correct and wrong")
    if len(header) < 3 and all(len(cells) < 3 for _, cells in rows):
        raise NegprobeError(
            f"{name} has fewer than 3 columns of text; give source, correct and wrong a column each"
        )
    roles, rows = (_named_roles(header, name), rows) if header else _without_header(rows, name)
    sets = [
        _set_of(number, cells, roles, f"{name}, row {row}")
        for number, (row, cells) in enumerate(rows, 1)
    ]
    sources = [contrast_set.source for contrast_set in sets]
    correct = [contrast_set.targets[0] for contrast_set in sets]
    wrong = [contrast_set.targets[-1] for contrast_set in sets]
    if not (are_sides_of(sources, correct, pair) and are_sides_of(sources, wrong, pair)):
        raise NegprobeError(
            f"{name} is not {pair}; check --pair, and that the columns are "
            "source, correct and wrong"
        )
    categories = {contrast_set.category for contrast_set in sets}
    if ALL in categories and len(categories) > 1:
        raise NegprobeError(f"{name} has a category {ALL!r}, which names the total; rename it")
    return Suite(name, pair, sets)


def _set_of(number: int, cells: list[str], roles: list[str], place: str) -> ContrastSet:
    if is_contrastive_header(cells):
        raise NegprobeError(f"{place}: a header among the sets; keep one, in the first row")
    columns = [(role or _UNNAMED, cell or "") for role, cell in zip_longest(roles, cells)]
    by_role = dict(columns)
    correct = by_role["correct"]
    for column, (role, cell) in enumerate(columns, 1):
        # A note or a number that was scored as a translation would quietly change the accuracy.
        if role == _UNNAMED and cell and correct and not _resembles(cell, correct):
            raise NegprobeError(
                f"{place}: column {column} ({cell[:25]!r}) has no name and is unlike the correct "
                f"translation; {_ADD_HEADER}"
            )
    wrong = [cell for role, cell in columns if cell and role in {"wrong", _UNNAMED}]
    category = by_role.get("category", ALL) or "none"
    return make_set(number, category, [by_role["source"], correct, *wrong], place)


def _named_roles(header: list[str], name: str) -> list[str]:
    roles = [contrastive_role(cell) or _UNREAD for cell in header]
    has_one_of_each = roles.count("source") == 1 and roles.count("correct") == 1
    if not has_one_of_each or "wrong" not in roles or roles.count("category") > 1:
        raise NegprobeError(
            f"{name} has no known header ({', '.join(cell[:25] for cell in header[:12])}); "
            "name one column source, one correct, one or more wrong, and at most one category"
        )
    if unread := [repr(cell[:25]) for cell in header if cell and not contrastive_role(cell)]:
        warn(f"{name}: columns that are not read: {', '.join(unread)}")
    # An empty name before the source is the index that pandas writes.
    source = roles.index("source")
    return [role if header[i] or i < source else _UNNAMED for i, role in enumerate(roles)]


def _without_header(rows: list[Row], name: str) -> tuple[list[str], list[Row]]:
    """Give the roles by position. Rows differ in length, so a final category is moved first."""
    roles = ["source", "correct", "wrong"]
    starts_with_labels, *are_labels = [all(map(_is_label, cells)) for _, cells in rows]
    if starts_with_labels and sum(are_labels) < len(are_labels) / 2:
        raise NegprobeError(
            f"{name}: row {rows[0][0]} is no set and no known header; {_ADD_HEADER}"
        )
    if all(_is_parallel_text(cells) for _, cells in rows):
        raise NegprobeError(f"{name} doesn't start with three columns of sentences; {_ADD_HEADER}")
    if all(_ends_in_category(cells) for _, cells in rows):
        return ["category", *roles], [(row, [cells[-1], *cells[:-1]]) for row, cells in rows]
    return roles, rows


def _is_parallel_text(cells: list[str]) -> bool:
    """Recognise a sentence pair that has a number before it, or a score or a label after it."""
    if len(cells) < 3 or not all(cells[:3]):
        return False
    _, correct, wrong = cells[:3]
    is_labelled = _is_label(wrong) and not _is_label(correct) and not _resembles(correct, wrong)
    return is_labelled or not all(map(_has_letters, cells[:3]))


def _ends_in_category(cells: list[str]) -> bool:
    if len(cells) <= 3 or not _is_label(cells[-1]):
        return False
    return not any(_resembles(cells[-1], translation) for translation in cells[1:3])


def _is_label(cell: str) -> bool:
    is_short = len(cell.split()) <= 3 and len(cell) <= 40
    is_sentence = ends_sentence(cell) or cell.endswith(tuple('…"”“」'))
    return is_short and _has_letters(cell) and not is_sentence


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _resembles(wrong: str, correct: str) -> bool:
    return SequenceMatcher(None, wrong[:200], correct[:200], autojunk=False).ratio() >= 0.5


def _trimmed(cells: list[str]) -> list[str]:
    row = [" ".join(cell.split()) for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row
