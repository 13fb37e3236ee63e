"""How many of the flags on WMT22's systems are real errors.

`model-labelled-flags.tsv` has a model's reading of each line that was ranked or drawn here. A line
is a real error if its translation loses, adds or reverses a negation in a way that changes the
meaning. Another judge ranks other lines, and those that have no label are counted apart.
"""

import csv
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.detection.audit import Judged
from benchmarks.judge.data import TARGETS, judged, read_systems
from negprobe.judging.lines import ERRORS

_LABELS = Path(__file__).with_name("model-labelled-flags.tsv")
_WORST, _DRAWN = 20, 30


def _real(rows: Sequence[Judged]) -> str:
    with _LABELS.open(encoding="utf-8", newline="") as file:
        labels = {
            (row["pair"], row["system"], int(row["line"])): row["is_error"]
            for row in csv.DictReader(file, delimiter="\t")
        }
    found = [labels.get((row.pair, row.label, row.number)) for row in rows]
    unlabelled = f", {found.count(None)} unlabelled" if None in found else ""
    return f"{found.count('true')} of {len(rows)}{unlabelled}"


def measure(folder: Path, judge: str) -> Iterator[str]:
    """Only the lines that counting flags are read, since no other can score over 0.75."""
    for language in TARGETS:
        counted = judged(list(read_systems(folder, language)), "rules")
        suspects = [row for row, judgement in counted if judgement.verdict in ERRORS]
        found = judged(suspects, judge)
        flags = {row: judgement.score for row, judgement in found if judgement.verdict in ERRORS}
        worst = sorted(flags, key=lambda row: -flags[row])[:_WORST]
        drawn = random.Random(0).sample([row for row, _ in found], _DRAWN)
        data = f"WMT22 systems, {language}"
        yield f"| {data} | counting's flags that stand | {len(flags)} of {len(found)} | | |"
        yield f"| {data} | real errors among the worst | {_real(worst)} | | |"
        kept = [row for row in drawn if row in flags]
        yield f"| {data} | real errors among drawn flags | {_real(kept)} | | |"
