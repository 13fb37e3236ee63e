"""A team's own items. The team is trusted, unless a row plainly isn't one negation apart."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from negprobe.checks.collecting import (
    Collection,
    firm_negations,
    is_too_long,
    optional_negations,
    source_detector,
)
from negprobe.checks.items import FREE_NPI, CheckItem, ItemSet
from negprobe.checks.suite import phenomenon_meanings
from negprobe.errors import NegprobeError, warn
from negprobe.languages import written_in
from negprobe.plugins import load_item_maker
from negprobe.protocols import Detection, ItemMaker
from negprobe.reading.inputs import read_corpus
from negprobe.reading.item_tables import ItemRow, ItemTable
from negprobe.reading.text import normalise
from negprobe.reading.tokenised import JOINED

_TWO_NEGATIONS = "two-negations"
_UNSORTED = ("other",)
_UNSEEN = "unseen"
_REVERSED = "reversed_sides"
# What a warning says of the rows that have each fault. Only those of the last are checked.
_FAULTS = {
    "unlike_sides": "left out, since the two sides are different sentences",
    "not_one_negation": "left out, since the two sides don't differ by one negation",
    _REVERSED: "left out, since the affirmative side is the negative side with something added",
    _UNSEEN: "checked as given, though the detector finds no negation that sets the sides apart",
}
_LEAST_LIKENESS = 0.5
_ROWS_NAMED = 5


class _Spellings:
    """Takes "Free NPI" and "free_npi" for one name, which is spelt as it was first."""

    def __init__(self, known: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        for name in known:
            self.first(name)

    def first(self, name: str) -> str:
        return self._names.setdefault(re.sub(r"[\s_-]+", " ", name.casefold()), name)


def table_items(table: ItemTable, language: str, keep_tokens: bool) -> ItemSet:
    maker, detector = load_item_maker(language), source_detector(language)
    collection = Collection(table.name)
    faults: dict[str, list[int]] = {}
    rows = _cleaned(table, language, keep_tokens)
    if not written_in((row.negative for row in rows), language):
        raise NegprobeError(
            f"most of {table.name} is not in the script of {language!r}; check --pair"
        )
    if not detector:
        _require_headers_in_order([row for row in rows if row.negative], table.name)
    names, domains = _Spellings(phenomenon_meanings()), _Spellings(())
    for record, row in enumerate(rows, 1):
        sides = row.negative, row.affirmative
        if not any(row[1:]) or any(map(is_too_long, sides)):
            collection.skip("too_long" if any(sides) else "blank", record, row.negative)
            continue
        place = f"{table.name}, row {row.number:,}"
        _require_two_sentences(row, place)
        phenomena = _phenomena(row, names, maker)
        kept, fault = Detection((), 0), None
        if detector:
            negative, kept = map(detector.detect, sides)
            _require_in_order(row, negative, kept, place)
            fault = _counting_fault(negative, kept, phenomena)
        elif _is_reversed(row) and FREE_NPI not in phenomena:
            fault = _REVERSED
        fault = fault if _are_alike(*sides) else "unlike_sides"
        if fault:
            faults.setdefault(fault, []).append(row.number)
        others = max(firm_negations(kept), int(_TWO_NEGATIONS in phenomena))
        # The negation that the team says must stay may be an affix.
        optional = max(0, optional_negations(kept) + firm_negations(kept) - others)
        item = CheckItem(record, *sides, phenomena, domains.first(row.domain), others, optional)
        if fault and fault != _UNSEEN:
            collection.skip(fault, record, " | ".join(sides))
        elif not collection.add(item):
            collection.skip("duplicate", record, " | ".join(sides))
    items = collection.item_set(len(rows), "give rows of two sentences that differ by one negation")
    for fault, numbers in faults.items():
        warn(f"{table.name}, {_listing(numbers)}: {_FAULTS[fault]}")
    return items


def _cleaned(table: ItemTable, language: str, keep_tokens: bool) -> list[ItemRow]:
    cells = [side for row in table.rows for side in (row.negative, row.affirmative)]
    corpus = read_corpus(cells, language, detokenise=not keep_tokens, notice=JOINED)
    sides = map(normalise, corpus.sentences)
    return [
        ItemRow(row.number, next(sides), next(sides), *map(normalise, (row.phenomenon, row.domain)))
        for row in table.rows
    ]


def _phenomena(row: ItemRow, names: _Spellings, maker: ItemMaker | None) -> tuple[str, ...]:
    cells = filter(None, map(str.strip, re.split("[,;，；、]", row.phenomenon)))
    named = tuple(map(names.first, cells))
    found = maker.phenomena(row.negative, row.affirmative) if maker else ()
    # An item with no negation would always fail, so it is `free-npi` whatever the team calls it.
    if maker and FREE_NPI in (found or maker.phenomena(row.affirmative, row.negative)):
        named += (FREE_NPI,)
    return tuple(dict.fromkeys(named)) or found or _UNSORTED


def _require_two_sentences(row: ItemRow, place: str) -> None:
    for side, sentence in [("negative", row.negative), ("affirmative", row.affirmative)]:
        if not any(map(str.isalpha, sentence)):
            raise NegprobeError(
                f"{place} has no {side} sentence; fill it in or delete the row, "
                "or give --column if this is no table of items"
            )
    if _letters(row.negative) == _letters(row.affirmative):
        raise NegprobeError(
            f"{place} has the same sentence on both sides ({row.negative[:60]!r}); "
            "make them differ by one negation"
        )


def _require_in_order(
    row: ItemRow, negative: Detection, affirmative: Detection, place: str
) -> None:
    # An idiom on the negative side may be a negation that the detector has misread.
    if sum(cue.kind != "idiom" for cue in affirmative.cues) > len(negative.cues):
        raise NegprobeError(
            f"{place} has the negation on its affirmative side ({row.affirmative[:60]!r}); "
            "swap the two sentences, or the headers if every row is so"
        )


def _require_headers_in_order(rows: list[ItemRow], name: str) -> None:
    """With no detector, the sign of swapped sides is that a negation adds to its sentence."""
    if 2 * sum(map(_is_reversed, rows)) > len(rows):
        raise NegprobeError(
            f"in most rows of {name}, the affirmative side is the negative side with "
            "something added; swap the two headers"
        )
    # A right table may be so too: Spanish "nadie" is shorter than "alguien".
    if 2 * sum(len(row.affirmative) > len(row.negative) for row in rows) > len(rows):
        warn(
            f"in most rows of {name}, the affirmative side is the longer; "
            "check that the two headers aren't swapped"
        )


def _counting_fault(
    negative: Detection, affirmative: Detection, phenomena: tuple[str, ...]
) -> str | None:
    firm = firm_negations(negative) - firm_negations(affirmative)
    if FREE_NPI in phenomena:
        return "not_one_negation" if firm else None
    if firm > 1 or (_TWO_NEGATIONS in phenomena and not affirmative.cues):
        return "not_one_negation"
    if negative.count > affirmative.count or len(negative.cues) > len(affirmative.cues) or firm:
        return None
    are_both_negated = firm_negations(affirmative) and _TWO_NEGATIONS not in phenomena
    return "not_one_negation" if are_both_negated else _UNSEEN


def _is_reversed(row: ItemRow) -> bool:
    """Say whether the affirmative side is the negative side with letters added."""
    negative, affirmative = _letters(row.negative), _letters(row.affirmative)
    letters = iter(affirmative)
    return 0 < len(negative) < len(affirmative) and all(letter in letters for letter in negative)


def _are_alike(negative: str, affirmative: str) -> bool:
    """Say whether about half of the shorter side, or more, is also in the longer."""
    shorter, longer = sorted([_letters(negative)[:300], _letters(affirmative)[:300]], key=len)
    blocks = SequenceMatcher(None, shorter, longer, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _LEAST_LIKENESS * len(shorter) - 1


def _letters(sentence: str) -> str:
    return re.sub(r"[\s.,!?。、，！？]", "", sentence.casefold())


def _listing(numbers: list[int]) -> str:
    named = ", ".join(map(str, numbers[:_ROWS_NAMED]))
    more = f" and {len(numbers) - _ROWS_NAMED:,} more" if len(numbers) > _ROWS_NAMED else ""
    return f"{'row' if len(numbers) == 1 else 'rows'} {named}{more}"
