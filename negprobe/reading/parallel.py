"""Reading parallel text of any size, from a table or from two files."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import Pair, are_sides_of
from negprobe.reading.alignment import Line, aligned_stream
from negprobe.reading.columns import column_named, listing, text_column, used_columns
from negprobe.reading.formats import open_text, sentences_of
from negprobe.reading.headers import NUMBER, SIDES, Table, names_language
from negprobe.reading.limits import take_block
from negprobe.reading.sheets import Sheet
from negprobe.reading.testsets import named_set, set_files
from negprobe.reading.text import describe, normalise
from negprobe.reading.tokenised import JOINED, detokenised


class Example(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class ParallelText:
    """A table, or the source's file and the target's."""

    files: tuple[Path, ...]
    pair: Pair
    columns: str | None = None
    encoding: str | None = None
    detokenise: bool = True
    noisy: bool = False
    """Whether a few stretches may be out of step, as they are in most training corpora."""

    def __iter__(self) -> Iterator[Example]:
        lines = self._table(self.files[0]) if len(self.files) == 1 else self._two_files()
        pairs = aligned_stream(lines, self.name, self.noisy)
        if self.detokenise:
            # A model must be trained and scored on sources as a run will give them.
            one, other = itertools.tee(pairs)
            sources = detokenised((source for source, _ in one), self.pair.source, JOINED)
            pairs = zip(sources, (target for _, target in other), strict=True)
        yield from examples_of(pairs, self.name)

    @property
    def name(self) -> str:
        return " and ".join(map(describe, self.files))

    def _two_files(self) -> Iterator[Line]:
        languages = [self.pair.source, self.pair.target]
        sides = (
            sentences_of(file, language, encoding=self.encoding, aligned=True)
            for file, language in zip(self.files, languages, strict=True)
        )
        lines = itertools.zip_longest(*sides, fillvalue="")
        head = take_block(lines, _size)
        if not are_sides_of([one[0] for one in head], [one[1] for one in head], self.pair):
            raise NegprobeError(f"{self.name} are not {self.pair}; check --pair and their order")
        # Blank lines at the end neither spoil a match nor make up for a lost line.
        ends = [0, 0]
        for number, (source, target) in enumerate(itertools.chain(head, lines), 1):
            ends = [number if source.strip() else ends[0], number if target.strip() else ends[1]]
            yield number, source, target
        if ends[0] != ends[1]:
            raise NegprobeError(
                f"{self.name} end at lines {ends[0]:,} and {ends[1]:,}; "
                "give one line for each source line"
            )

    def _table(self, file: Path) -> Iterator[Line]:
        languages = [self.pair.target, self.pair.source]
        name = self.columns.split(",")[0].strip() if self.columns else None
        with open_text(file, languages, name, self.encoding, "table") as sheet:
            assert isinstance(sheet, Sheet)
            body = [cells for _, cells in sheet.head if any(map(str.strip, cells))]
            if not body:
                return
            widths = list(map(len, body))
            usual = max(set(widths), key=widths.count) if sheet.delimited else max(widths)
            width = max(2, usual)
            full = [_padded(row, width) for row in body if len(row) == width or not sheet.delimited]
            first, second = self._layout(sheet, full or [[""] * width])
            for number, cells in sheet.rows():
                if not any(map(str.strip, cells)):
                    continue
                if sheet.delimited and (len(cells) < width or any(map(str.strip, cells[width:]))):
                    raise NegprobeError(
                        f"{sheet.name}, line {number}: expected {width} cells "
                        f"(split at tabs, unless it is CSV) but found {len(cells)}; "
                        "mend or remove the line"
                    )
                cells = _padded(cells, max(first, second) + 1)
                yield number, cells[first], cells[second]

    def _layout(self, sheet: Sheet, body: Table) -> tuple[int, int]:
        """The columns of source and target."""
        sides = [_side_named(cell, self.pair) for cell in sheet.header]
        if self.columns:
            first, second = _chosen(self.columns, sheet, len(body[0]))
        elif sides.count(0) == sides.count(1) == 1:
            first, second = sides.index(0), sides.index(1)
        else:
            first, second = _usual_columns(sheet, body, self.pair)
        rows = [_padded(row, max(first, second) + 1) for row in body]
        sources, targets = ([row[i] for row in rows] for i in [first, second])
        if are_sides_of(sources, targets, self.pair):
            return first, second
        if not self.columns and are_sides_of(targets, sources, self.pair):
            return second, first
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
    """The pairs that have both sides, with the sources spelt as a run will spell them."""
    kept = halves = 0
    for source, target in pairs:
        example = Example(normalise(source), " ".join(target.split()))
        if all(example):
            kept += 1
            yield example
        else:
            halves += any(example)
    if not kept:
        raise NegprobeError(f"{name} is empty; give sentences and their translations")
    if halves:
        warn(f"{name}: {halves:,} of {kept + halves:,} pairs have a blank side and are left out")


def _size(pair: tuple[str, ...]) -> int:
    return len(pair[0]) + len(pair[1])


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _side_named(cell: str, pair: Pair) -> int | None:
    for side, code in enumerate([pair.source, pair.target]):
        if names_language(cell, code) or cell.strip().casefold() in SIDES[side]:
            return side
    return None


def _chosen(columns: str, sheet: Sheet, width: int) -> tuple[int, int]:
    found = [column_named(sheet, name.strip()) for name in columns.split(",")]
    match found:
        case [int(first), int(second)] if first != second:
            return first, second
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
