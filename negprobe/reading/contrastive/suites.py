"""From what the caller passed to contrastive sets."""

import os
from collections.abc import Iterable, Sequence

import pandas as pd

from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair, are_sides_of
from negprobe.reading.contrastive.published import read_published
from negprobe.reading.contrastive.sets import ALL, Suite
from negprobe.reading.contrastive.table import sets_of_table
from negprobe.reading.delimited import tsv_table
from negprobe.reading.headers import Table
from negprobe.reading.text import describe, read_lines

Sets = str | os.PathLike[str] | pd.DataFrame | Iterable[Sequence[str]]


def read_suite(sets: Sets, pair: Pair | None, encoding: str | None) -> Suite:
    if isinstance(sets, str | os.PathLike):
        path = user_path(sets)
        if str(path) != "-" and not os.path.exists(path):  # noqa: PTH110 (pathlib's can raise)
            raise NegprobeError(f"there is no file or folder {path}; check the path")
        if suite := read_published(path, pair, encoding):
            return suite
        pair = _required(pair)
        lines = read_lines(path, [pair.target, pair.source], encoding)
        return _suite(tsv_table(lines), describe(path), pair)
    if encoding:
        raise NegprobeError("--encoding describes a file; give one with --input")
    return _suite(_table(sets), "the input", _required(pair))


def _required(pair: Pair | None) -> Pair:
    if pair is None:
        raise NegprobeError("a table doesn't name its languages; give --pair, as in en-de")
    return pair


def _table(sets: pd.DataFrame | Iterable[Sequence[str]]) -> Table:
    if isinstance(sets, pd.DataFrame):
        cells = sets.astype(object).fillna("").astype(str).to_numpy().tolist()
        return [list(map(str, sets.columns)), *cells]
    rows = list(sets)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple) or not all(isinstance(cell, str) for cell in row):
            raise NegprobeError(
                f"item {number} of the input is not a tuple of strings; "
                "pass (source, correct, wrong, ...)"
            )
    return [list(row) for row in rows]


def _suite(table: Table, name: str, pair: Pair) -> Suite:
    sets = sets_of_table(table, name)
    sources = [one.source for one in sets]
    for side in [0, -1]:
        if not are_sides_of(sources, [one.targets[side] for one in sets], pair):
            raise NegprobeError(
                f"{name} is not {pair}; check --pair, and that the columns are "
                "source, correct and wrong"
            )
    if {one.category for one in sets} > {ALL}:
        raise NegprobeError(f"{name} has a category {ALL!r}, which names the total; rename it")
    return Suite(name, pair, sets)
