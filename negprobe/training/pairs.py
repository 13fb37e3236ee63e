"""The text that a caller gives `train`: files, or pairs in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from negprobe.errors import NegprobeError
from negprobe.languages import Pair, are_sides_of
from negprobe.reading.parallel import Line, ParallelText, parallel_text

Pairs = str | os.PathLike[str] | Iterable[Sequence[str]] | pd.DataFrame

_SAMPLE_PAIRS = 1_000


@dataclass(frozen=True)
class PairsInMemory(ParallelText):
    """Parallel text without files, which is checked and cleaned as that of two files is."""

    rows: Sequence[tuple[str, str]] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        return "the input"

    def _two_files(self) -> Iterator[Line]:
        head = self.rows[:_SAMPLE_PAIRS]
        if not are_sides_of([row[0] for row in head], [row[1] for row in head], self.pair):
            raise NegprobeError(f"the pairs are not {self.pair}; check `pair` and their order")
        for number, (source, target) in enumerate(self.rows, 1):
            yield number, source, target


def training_text(
    pairs: Pairs | None,
    sides: Sequence[str | os.PathLike[str] | None],
    pair: Pair,
    columns: str | None,
    encoding: str | None,
    detokenise: bool,
) -> ParallelText:
    if not all(isinstance(side, str | os.PathLike | None) for side in sides):
        raise NegprobeError("`source` and `target` are files; give two lists as zip(one, other)")
    if pairs is None or isinstance(pairs, str | os.PathLike):
        table, *files = (None if path is None else Path(path) for path in [pairs, *sides])
        return parallel_text(table, files, pair, columns, encoding, detokenise)
    if any(sides) or columns or encoding:
        raise NegprobeError(
            "`source`, `target`, `columns` and `encoding` describe files; drop them, or the pairs"
        )
    rows = _frame_rows(pairs, pair) if isinstance(pairs, pd.DataFrame) else pairs
    checked = [_checked(row, number) for number, row in enumerate(rows, 1)]
    return PairsInMemory((), pair, detokenise=detokenise, rows=checked)


def _frame_rows(frame: pd.DataFrame, pair: Pair) -> Iterable[Sequence[str]]:
    """Take the columns that are named for the two sides, or else all of them."""
    for names in [[pair.source, pair.target], ["source", "target"]]:
        if set(names) <= set(frame.columns):
            frame = frame[names]
    return frame.fillna("").itertuples(index=False, name=None)


def _checked(row: object, number: int) -> tuple[str, str]:
    match row:
        case [str(source), str(target)]:
            return source, target
    raise NegprobeError(f"pair {number:,} is not two texts; give a source and its translation")
