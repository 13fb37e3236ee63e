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
from negprobe.languages import NAMES, Pair, language_code, written_in
from negprobe.tables import tsv_table

# The lines that are in memory at a time. The first block shows the layout.
_BLOCK = 5_000
_SCORE = re.compile(r"-?\d+([.,]\d+)?(e-?\d+)?")
_SIDES = {"source": 0, "src": 0, "target": 1, "tgt": 1, "trg": 1, "translation": 1, "reference": 1}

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
        sides = []
        for file, language in zip(self.files, [self.pair.source, self.pair.target], strict=True):
            lines = stream_lines(file, [language], self.encoding)
            head = list(itertools.islice(lines, _BLOCK))
            if not written_in(head, language):
                raise NegprobeError(
                    f"{file} is not in the script of {language!r}; check --pair and the order"
                )
            sides.append(itertools.chain(head, lines))
        for count, (source, target) in enumerate(itertools.zip_longest(*sides)):
            if source is not None and target is not None:
                yield source, target
            elif (source or target or "").strip():
                short, long = self.files if source is None else self.files[::-1]
                raise NegprobeError(
                    f"{short} ends before line {count + 1:,} of {long}; "
                    "give one line for each source line"
                )

    def _table(self, file: Path) -> Iterator[tuple[str, str]]:
        rows = _rows(stream_lines(file, [self.pair.target, self.pair.source], self.encoding))
        head = list(itertools.islice(rows, _BLOCK))
        if not head:
            return
        widths = [len(cells) for _, cells in head]
        width = max(2, max(set(widths), key=widths.count))
        full = [cells for _, cells in head if len(cells) == width]
        first, second, has_header = self._layout(full or [[""] * width])
        # A title may stand above a header.
        body = head[widths.index(width) + 1 :] if has_header else head
        for number, cells in itertools.chain(body, rows):
            if len(cells) < width or any(cell.strip() for cell in cells[width:]):
                raise NegprobeError(
                    f"{describe(file)}, line {number}: expected {width} cells with tabs between "
                    f"them but found {len(cells)}; mend or remove the line"
                )
            yield cells[first], cells[second]

    def _layout(self, table: Sequence[list[str]]) -> tuple[int, int, bool]:
        """The columns of source and target, and whether the first row names them."""
        sides = [_side_named(cell, self.pair) for cell in table[0]]
        has_header = sides.count(0) == sides.count(1) == 1
        if self.columns:
            first, second = _chosen(self.columns, len(table[0]))
        elif has_header:
            first, second = sides.index(0), sides.index(1)
        else:
            first, second = _usual_columns(table, self.name)

        def fits(source: int, target: int) -> bool:
            chosen = [(source, self.pair.source), (target, self.pair.target)]
            body = table[has_header:]
            return all(written_in((row[i] for row in body), code) for i, code in chosen)

        if fits(first, second):
            return first, second, has_header
        if not self.columns and fits(second, first):
            return second, first, has_header
        raise NegprobeError(
            f"{self.name}: columns {first + 1} and {second + 1} are not in the scripts of "
            f"{self.pair}; check --pair and --columns"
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
    names = {**_SIDES, pair.source: 0, pair.target: 1}
    names |= {NAMES[code].lower(): side for code, side in names.items() if code in NAMES}
    return names.get(language_code(cell))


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
