"""Scores that were computed elsewhere: one a line, in the order of the translations."""

import math
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.reading.contrastive.published import TANG_CATEGORIES
from negprobe.reading.contrastive.sets import ContrastSet, Suite
from negprobe.reading.text import describe, read_lines


@dataclass(frozen=True)
class StoredScores:
    by_set: dict[int, list[float]]
    """By the set's number."""
    is_tang: bool
    """Whether they are named and signed as Tang et al.'s are: score.add and score.del, costs."""


def read_scores(path: Path, suite: Suite, encoding: str | None) -> StoredScores:
    """`path` is a file or, for Tang et al.'s sets, the folder of score.add and score.del."""
    names = {category: f"score.{kind}" for kind, category in TANG_CATEGORIES.items()}
    files: dict[Path, list[ContrastSet]] = {}
    is_folder = path.is_dir()
    if is_folder and not suite.is_tang:
        raise NegprobeError(f"--scores is the folder {path}; give a file with one score a line")
    for one in suite.sets:
        files.setdefault(path / names[one.category] if is_folder else path, []).append(one)
    by_set: dict[int, list[float]] = {}
    for file, sets in files.items():
        values = _values(file, [suite.pair.target], encoding)
        if len(values) != (needed := sum(len(one.targets) for one in sets)):
            raise NegprobeError(
                f"{describe(file)} has {len(values):,} scores but the sets have {needed:,} "
                "translations; give one a line, each set's correct translation first"
            )
        rest = iter(values)
        by_set |= {one.number: list(islice(rest, len(one.targets))) for one in sets}
    is_named = suite.is_tang and all(file.name in names.values() for file in files)
    return StoredScores(by_set, is_named and min(map(min, by_set.values())) >= 0)


def _values(file: Path, languages: list[str], encoding: str | None) -> list[float]:
    lines = read_lines(file, languages, encoding)
    while not lines[-1].strip():
        lines.pop()
    values = []
    for number, line in enumerate(lines, 1):
        # Sockeye writes the translation after a tab.
        cell = line.partition("\t")[0]
        try:
            value = float(cell)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise NegprobeError(
                f"{describe(file)}, line {number}: {cell[:25]!r} is not a score; "
                "give one finite number a line, such as -2.5"
            )
        values.append(value)
    return values
