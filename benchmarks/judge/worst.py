"""How many of the flags on WMT22's systems are real errors.

`model-labelled-flags.tsv` has a model's reading of each line that counting flags. A line is a real
error if a negation was lost, alone or with its clause, or added or moved, and the meaning changed.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.detection.audit import Judged
from benchmarks.judge.data import TARGETS, judged, read_systems
from negprobe.judging.lines import ERRORS

_LABELS = Path(__file__).with_name("model-labelled-flags.tsv")
_WORST = 20


def _real(rows: Sequence[Judged]) -> str:
    with _LABELS.open(encoding="utf-8", newline="") as file:
        labels = {
            (row["pair"], row["system"], int(row["line"])): row["is_error"]
            for row in csv.DictReader(file, delimiter="\t")
        }
    found = [labels.get((row.pair, row.label, row.number)) for row in rows]
    unlabelled = f", {found.count(None)} unlabelled" if None in found else ""
    return f"{found.count('true')} of {len(rows)}{unlabelled}"


def _flagged(rows: Sequence[Judged], judge: str) -> list[Judged]:
    """Give the lines that are called errors, the worst first."""
    found = sorted(judged(rows, judge), key=lambda entry: -entry[1].score)
    return [row for row, judgement in found if judgement.verdict in ERRORS]


def measure(folder: Path, judge: str, whole: bool) -> Iterator[str]:
    """Unless `whole` is true, the judge is given only the lines that counting flags."""
    for language in TARGETS:
        rows = list(read_systems(folder, language))
        flags = _flagged(rows if whole else _flagged(rows, "rules"), judge)
        for name, part in [("flags", flags), (f"{_WORST} worst", flags[:_WORST])]:
            halves = [[row for row in part if row.number % 2 == rest] for rest in [1, 0]]
            cells = " | ".join(map(_real, [part, *halves]))
            yield f"| WMT22 systems, {language} | real errors among the {name} | {cells} |"
