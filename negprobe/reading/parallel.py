"""Parallel text of any size is read here, from a table, a bilingual file or two files."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import Pair, are_sides_of
from negprobe.reading.columns import column_named, listing, text_column, used_columns
from negprobe.reading.formats import open_sides, open_text
from negprobe.reading.headers import NUMBER, SIDES, Table, names_language
from negprobe.reading.limits import held, take_block
from negprobe.reading.segments import Bitext, Role
from negprobe.reading.sheets import Sheet
from negprobe.reading.testsets import named_set, set_files
from negprobe.reading.text import cleaned, describe, normalise
from negprobe.reading.tokenised import JOINED, detokenised, join_subwords

Line = tuple[int, str, str]
"""A line is its number in the file, its source and its translation."""


class Example(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class ParallelText:
    """The files are one table or bilingual file, or else the source's and the target's."""

    files: tuple[Path, ...]
    pair: Pair
    columns: str | None = None
    encoding: str | None = None
    detokenise: bool = True
    noisy: bool = False
    """In a noisy text a few stretches may be out of step, as in most training corpora."""

    def __iter__(self) -> Iterator[Example]:
        # SciPy is slow to load, and every command imports this module.
        from negprobe.reading.alignment import aligned_stream

        lines = self._table_lines() if len(self.files) == 1 else self._two_files()
        pairs = aligned_stream(lines, self.name, self.noisy)
        if self.detokenise:
            # A model must be trained and scored on sources as a run will give them.
            for_sources, for_targets = itertools.tee(pairs)
            sources = detokenised((source for source, _ in for_sources), self.pair.source, JOINED)
            pairs = zip(sources, (join_subwords(target) for _, target in for_targets), strict=True)
        yield from examples_of(pairs, self.name)

    @property
    def name(self) -> str:
        return " and ".join(map(describe, self.files))

    def system_outputs(self) -> tuple[list[Sequence[str]], bool]:
        """Read a table's sources and then each system's translations, as they stand.

        The second value says whether it is a bilingual file. There an untranslated unit is no
        answer of a system's, as a table's blank cell is.
        """
        width = max(2, len((self.columns or "").split(",")))
        with self._open_table() as sheet:
            rows = self._rows(sheet, "translation")
            cells = held(cell for _, texts in rows for cell in texts)
        sides = [held(itertools.islice(cells, place, None, width)) for place in range(width)]
        return sides, isinstance(sheet, Bitext)

    def _two_files(self) -> Iterator[Line]:
        sides: list[tuple[Path, str, Role]] = [
            (self.files[0], self.pair.source, "source"),
            (self.files[1], self.pair.target, "reference"),
        ]
        with open_sides(sides, self.encoding) as (sources, targets):
            lines = itertools.zip_longest(sources, targets, fillvalue="")
            head = take_block(lines, lambda line: len(line[0]) + len(line[1]))
            if not are_sides_of([line[0] for line in head], [line[1] for line in head], self.pair):
                raise NegprobeError(
                    f"{self.name} are not {self.pair}; check --pair and their order"
                )
            # Blank lines at the end neither spoil a match nor make up for a lost line.
            source_end = target_end = 0
            for number, (source, target) in enumerate(itertools.chain(head, lines), 1):
                source_end = number if source.strip() else source_end
                target_end = number if target.strip() else target_end
                yield number, source, target
        if source_end != target_end:
            raise NegprobeError(
                f"{self.name} end at lines {source_end:,} and {target_end:,}; "
                "give one line for each source line"
            )

    def _table_lines(self) -> Iterator[Line]:
        with self._open_table() as sheet:
            for number, (source, target) in self._rows(sheet, "reference"):
                if source.strip() or target.strip():
                    yield number, source, target

    @contextmanager
    def _open_table(self) -> Iterator[Sheet]:
        languages = [self.pair.target, self.pair.source]
        name = self.columns.split(",")[0].strip() if self.columns else None
        with open_text(self.files[0], languages, name, self.encoding, "table") as sheet:
            assert isinstance(sheet, Sheet)
            yield sheet

    def _rows(self, sheet: Sheet, role: Role) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's number, and its source followed by its translations."""
        body = [cells for _, cells in sheet.head if any(map(str.strip, cells))]
        if not body:
            return
        widths = list(map(len, body))
        width = max(2, max(set(widths), key=widths.count) if sheet.delimited else max(widths))
        full = [_padded(row, width) for row in body if len(row) == width or not sheet.delimited]
        places = self._layout(sheet, full or [[""] * width], role)
        for number, cells in sheet.rows():
            is_uneven = len(cells) < width or any(map(str.strip, cells[width:]))
            if sheet.delimited and is_uneven and any(map(str.strip, cells)):
                raise NegprobeError(
                    f"{sheet.name}, line {number}: expected {width} cells "
                    f"(split at tabs, unless it is CSV) but found {len(cells)}; "
                    "mend or remove the line"
                )
            cells = _padded(cells, max(places) + 1)
            yield number, [cells[place] for place in places]

    def _layout(self, sheet: Sheet, body: Table, role: Role) -> tuple[int, ...]:
        """Find the columns of the source and the target. Only systems may be several targets."""
        sides = [_side_named(cell, self.pair) for cell in sheet.header]
        is_named = sides.count(0) == sides.count(1) == 1
        if self.columns:
            first, second, *more = _chosen(self.columns, sheet, len(body[0]), role)
            if more:
                return first, second, *more
        elif isinstance(sheet, Bitext):
            return sheet.column(self.pair.source, "source"), sheet.column(self.pair.target, role)
        elif is_named:
            first, second = sides.index(0), sides.index(1)
        else:
            first, second = _usual_columns(sheet, body, self.pair)
        rows = [_padded(row, max(first, second) + 1) for row in body]
        sources, targets = ([row[i] for row in rows] for i in [first, second])
        if are_sides_of(sources, targets, self.pair):
            return first, second
        if not self.columns and are_sides_of(targets, sources, self.pair):
            return second, first
        # A system's output may be rubbish, which is for the audit to report.
        if role == "translation" and (self.columns or is_named):
            return first, second
        raise NegprobeError(
            f"{self.name}: columns {first + 1} and {second + 1} are not {self.pair}; "
            "check --pair and --columns"
        )


def parallel_text(
    table: Path | None,
    sides: Sequence[Path | None],
    pair: Pair,
    columns: str | None = None,
    encoding: str | None = None,
    detokenise: bool = True,
) -> ParallelText:
    """`table` may also be the stem of two files that end in the language codes, or a test set."""
    files = tuple(user_path(file) for file in ([table, *sides]) if file)
    if len(files) != (1 if table else 2):
        raise NegprobeError("give parallel text either as --input or as two files; see --help")
    twins = tuple(Path(f"{files[0]}.{code}") for code in [pair.source, pair.target])
    if table and not files[0].exists() and all(twin.exists() for twin in twins):
        files = twins
    elif table and (name := named_set(files[0])):
        files = set_files(name, pair)
    if columns and len(files) == 2:
        raise NegprobeError("--columns describes a table, but two files were given; drop it")
    return ParallelText(files, pair, columns, encoding, detokenise)


def examples_of(pairs: Iterable[tuple[str, str]], name: str) -> Iterator[Example]:
    """Clean the pairs that have both sides, and spell their sources as a run will."""
    kept = halves = 0
    for source, target in pairs:
        example = Example(normalise(source), " ".join(cleaned(target).split()))
        if all(example):
            kept += 1
            yield example
        else:
            halves += any(example)
    if not kept:
        raise NegprobeError(f"{name} is empty; give sentences and their translations")
    if halves:
        warn(f"{name}: {halves:,} of {kept + halves:,} pairs have a blank side and are left out")


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _side_named(cell: str, pair: Pair) -> int | None:
    for side, code in enumerate([pair.source, pair.target]):
        if names_language(cell, code) or cell.strip().casefold() in SIDES[side]:
            return side
    return None


def _chosen(columns: str, sheet: Sheet, width: int, role: Role) -> list[int]:
    found = [column_named(sheet, name.strip()) for name in columns.split(",")]
    places = [place for place in dict.fromkeys(found) if place is not None]
    if places == found and (len(places) == 2 or (len(places) > 2 and role == "translation")):
        return places
    raise NegprobeError(
        f"--columns is {columns!r}; give the source's and the target's header, or number "
        f"from 1 to {width}, as in 2,1"
    )


def _usual_columns(sheet: Sheet, body: Table, pair: Pair) -> tuple[int, int]:
    used = used_columns(body)
    # JParaCrawl: one or two domains, a score, and the two sentences.
    is_crawl = len(used) in {4, 5} and all(NUMBER.fullmatch(row[used[-3]]) for row in body)
    if len(used) == 2 or is_crawl:
        return used[-2], used[-1]
    # Tatoeba as manythings.org has it: two sentences and their credit.
    if len(used) < 2 or all(row[used[2]].startswith("CC-BY") for row in body):
        return 0, 1
    first, second = (text_column(sheet.header, body, code) for code in [pair.source, pair.target])
    if first is not None and second is not None and first != second:
        return first, second
    raise NegprobeError(
        f"{sheet.name} has several columns; give --columns SOURCE,TARGET from: {listing(sheet)}"
    )
