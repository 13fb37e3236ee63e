"""Reading parallel text of any size, from a table or from two files."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from negprobe.corpus import describe, normalise, stream_lines
from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import NAMES, Pair, are_sides_of, language_code
from negprobe.tables import TITLE_ROWS, tsv_table

# The lines that are in memory at a time. The first block shows the layout.
_BLOCK = 5_000
_SCORE = re.compile(r"-?\d+([.,]\d+)?(e-?\d+)?")
# What headers call a language besides its code and English name, and what they call a side.
_OTHER_NAMES = {
    "de": ["deu", "ger", "deutsch"],
    "en": ["eng", "englisch", "anglais", "英語", "英文"],
    "fr": ["fra", "fre", "français"],
    "ja": ["jpn", "日本語"],
    "ro": ["ron", "rum", "română"],
    "zh": ["zho", "cmn", "chi", "中文"],
}
_SIDES = [["source", "src"], ["target", "tgt", "trg", "translation", "reference", "ref"]]

Row = tuple[int, list[str]]
"""A line's number and its cells."""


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

    def __iter__(self) -> Iterator[Example]:
        if len(self.files) == 1:
            return examples_of(self._table(self.files[0]), self.name)
        return examples_of(self._two_files(), self.name)

    @property
    def name(self) -> str:
        return " and ".join(map(describe, self.files))

    def _two_files(self) -> Iterator[tuple[str, str]]:
        languages = [self.pair.source, self.pair.target]
        sides = (
            stream_lines(file, [language], self.encoding)
            for file, language in zip(self.files, languages, strict=True)
        )
        lines = itertools.zip_longest(*sides, fillvalue="")
        head = list(itertools.islice(lines, _BLOCK))
        if not are_sides_of([one[0] for one in head], [one[1] for one in head], self.pair):
            raise NegprobeError(f"{self.name} are not {self.pair}; check --pair and their order")
        # Blank lines at the end neither spoil a match nor make up for a lost line.
        ends = [0, 0]
        for number, (source, target) in enumerate(itertools.chain(head, lines), 1):
            ends = [number if source.strip() else ends[0], number if target.strip() else ends[1]]
            yield source, target
        if ends[0] != ends[1]:
            raise NegprobeError(
                f"{self.name} end at lines {ends[0]:,} and {ends[1]:,}; "
                "give one line for each source line"
            )

    def _table(self, file: Path) -> Iterator[tuple[str, str]]:
        rows = _rows(stream_lines(file, [self.pair.target, self.pair.source], self.encoding))
        head = list(itertools.islice(rows, _BLOCK))
        if not head:
            return
        # A title may stand above a header.
        for index, (_, cells) in enumerate(head[:TITLE_ROWS]):
            if {_side_named(cell, self.pair) for cell in cells} >= {0, 1}:
                head = head[index:]
                break
        widths = [len(cells) for _, cells in head]
        width = max(2, max(set(widths), key=widths.count))
        full = [cells for _, cells in head if len(cells) == width]
        first, second, has_header = self._layout(full or [[""] * width])
        for number, cells in itertools.chain(head[has_header:], rows):
            if len(cells) < width or any(cell.strip() for cell in cells[width:]):
                raise NegprobeError(
                    f"{describe(file)}, line {number}: expected {width} cells with tabs between "
                    f"them but found {len(cells)}; mend or remove the line"
                )
            yield cells[first], cells[second]

    def _layout(self, table: Sequence[list[str]]) -> tuple[int, int, bool]:
        """The columns of source and target, and whether the first row names them."""
        sides = [_side_named(cell, self.pair) for cell in table[0]]
        if self.columns:
            first, second = _chosen(self.columns, len(table[0]))
        elif sides.count(0) == sides.count(1) == 1:
            first, second = sides.index(0), sides.index(1)
        else:
            first, second = _usual_columns(table, self.name)
        has_header = {sides[first], sides[second]} == {0, 1}
        sources, targets = ([row[i] for row in table[has_header:]] for i in [first, second])
        if are_sides_of(sources, targets, self.pair):
            return first, second, has_header
        if not self.columns and are_sides_of(targets, sources, self.pair):
            return second, first, has_header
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
) -> ParallelText:
    """`table` may also be the stem of two files that end in the language codes."""
    files = tuple(user_path(file) for file in ([table, *sides]) if file)
    if len(files) != (1 if table else 2):
        raise NegprobeError("give parallel text either as --input or as two files; see --help")
    twins = tuple(Path(f"{files[0]}.{code}") for code in [pair.source, pair.target])
    if table and not files[0].exists() and all(twin.exists() for twin in twins):
        files = twins
    if columns and len(files) == 2:
        raise NegprobeError("--columns describes a table, but two files were given; drop it")
    return ParallelText(files, pair, columns, encoding)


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


def _rows(lines: Iterator[str]) -> Iterator[Row]:
    start = 1
    while block := list(itertools.islice(lines, _BLOCK)):
        rows = enumerate(tsv_table(block), start)
        yield from ((number, cells) for number, cells in rows if any(map(str.strip, cells)))
        start += len(block)


def _side_named(cell: str, pair: Pair) -> int | None:
    name = language_code(re.sub(r"(?<=^\w\w)[-_]\w{2,4}$", "", cell.strip()))
    for side, code in enumerate([pair.source, pair.target]):
        if name in [
            code,
            NAMES.get(code, code).lower(),
            *_OTHER_NAMES.get(code, []),
            *_SIDES[side],
        ]:
            return side
    return None


def _chosen(columns: str, width: int) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,4})\s*,\s*(\d{1,4})\s*", columns)
    first, second = map(int, match.groups()) if match else (0, 0)
    if first == second or not (1 <= first <= width and 1 <= second <= width):
        raise NegprobeError(
            f"--columns is {columns!r}; give the source's and the target's number "
            f"from 1 to {width}, as in 2,1"
        )
    return first - 1, second - 1


def _usual_columns(table: Sequence[list[str]], name: str) -> tuple[int, int]:
    used = [i for i in range(len(table[0])) if any(row[i].strip() for row in table)]
    # JParaCrawl: one or two domains, a score, and the two sentences.
    is_crawl = len(used) in {4, 5} and all(_SCORE.fullmatch(row[used[-3]]) for row in table)
    if len(used) == 2 or is_crawl:
        return used[-2], used[-1]
    # Tatoeba as manythings.org has it: two sentences and their credit.
    if len(used) < 2 or all(row[used[2]].startswith("CC-BY") for row in table):
        return 0, 1
    cells = ", ".join(f"{i} {cell[:25]!r}" for i, cell in enumerate(table[0][:12], 1))
    raise NegprobeError(f"{name} has several columns; give --columns SOURCE,TARGET from: {cells}")
