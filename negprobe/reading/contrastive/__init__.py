"""Reads what `contrast` is given: contrastive sets, and perhaps scores computed elsewhere."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.reading.contrastive.published import TANG_CATEGORIES, read_published
from negprobe.reading.contrastive.sets import ContrastSet, Suite
from negprobe.reading.contrastive.table import suite_of_sheet
from negprobe.reading.formats import open_text
from negprobe.reading.sheets import Sheet
from negprobe.reading.text import describe, read_lines

Sets = str | os.PathLike[str] | pd.DataFrame | Iterable[Sequence[str]]


@dataclass(frozen=True)
class StoredScores:
    by_set: dict[int, list[float]]
    """The key is the set's number."""
    is_tang: bool
    """This is true of costs in files named as Tang et al.'s are: score.add and score.del."""


def read_suite(sets: Sets, pair: Pair | None, encoding: str | None) -> Suite:
    """Read the sets of a published folder, a table in a file, a DataFrame or a list of tuples."""
    if not isinstance(sets, str | os.PathLike):
        if encoding:
            raise NegprobeError("--encoding describes a file; give one with --input")
        return suite_of_sheet(_sheet_in_memory(sets), _required(pair))
    path = user_path(sets)
    if str(path) != "-" and not os.path.exists(path):  # noqa: PTH110 (pathlib's can raise)
        raise NegprobeError(f"there is no file or folder {path}; check the path")
    if suite := read_published(path, pair, encoding):
        return suite
    pair = _required(pair)
    with open_text(path, [pair.target, pair.source], None, encoding, "table") as sheet:
        if not isinstance(sheet, Sheet):
            raise NegprobeError(f"{describe(path)} is no table; give source, correct and wrong")
        return suite_of_sheet(sheet, pair)


def read_scores(path: Path, suite: Suite, encoding: str | None) -> StoredScores:
    """Read a file of one score a line or, for Tang et al.'s sets, the folder of their scores."""
    tang_names = {category: f"score.{kind}" for kind, category in TANG_CATEGORIES.items()}
    is_folder = path.is_dir()
    if is_folder and not suite.is_tang:
        raise NegprobeError(f"--scores is the folder {path}; give a file with one score a line")
    files: dict[Path, list[ContrastSet]] = {}
    for contrast_set in suite.sets:
        file = path / tang_names[contrast_set.category] if is_folder else path
        files.setdefault(file, []).append(contrast_set)
    by_set = {}
    for file, sets in files.items():
        scores = _numbers(file, suite.pair.target, encoding)
        needed = sum(len(contrast_set.targets) for contrast_set in sets)
        if len(scores) != needed:
            raise NegprobeError(
                f"{describe(file)} has {len(scores):,} scores but the sets have {needed:,} "
                "translations; give one a line, each set's correct translation first"
            )
        unread = iter(scores)
        for contrast_set in sets:
            by_set[contrast_set.number] = list(islice(unread, len(contrast_set.targets)))
    has_tang_names = suite.is_tang and all(file.name in tang_names.values() for file in files)
    are_costs = min(map(min, by_set.values())) >= 0
    return StoredScores(by_set, has_tang_names and are_costs)


def _required(pair: Pair | None) -> Pair:
    if pair is None:
        raise NegprobeError("a table doesn't name its languages; give --pair, as in en-de")
    return pair


def _sheet_in_memory(sets: pd.DataFrame | Iterable[Sequence[str]]) -> Sheet:
    rows: list[Sequence[str]]
    if isinstance(sets, pd.DataFrame):
        rows = sets.astype(object).fillna("").astype(str).to_numpy().tolist()
        # Columns that pandas has numbered have no names.
        if not pd.api.types.is_integer_dtype(sets.columns):
            rows.insert(0, list(map(str, sets.columns)))
    else:
        rows = list(sets)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple) or not all(isinstance(cell, str) for cell in row):
            raise NegprobeError(
                f"item {number} of the input is not a tuple of strings; "
                "pass (source, correct, wrong, ...)"
            )
    return Sheet.grid("the input", enumerate(map(list, rows), 1), None, delimited=False)


def _numbers(file: Path, language: str, encoding: str | None) -> list[float]:
    lines = read_lines(file, [language], encoding)
    while not lines[-1].strip():
        lines.pop()
    scores = []
    for number, line in enumerate(lines, 1):
        # Sockeye writes the translation after a tab.
        cell = line.partition("\t")[0]
        try:
            score = float(cell)
        except ValueError:
            score = math.nan
        if not math.isfinite(score):
            raise NegprobeError(
                f"{describe(file)}, line {number}: {cell[:25]!r} is not a score; "
                "give one finite number a line, such as -2.5"
            )
        scores.append(score)
    return scores
