"""`negprobe audit` against people's judgements of negation in MT output."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import negprobe
from benchmarks.detection.scores import Score


@dataclass(frozen=True)
class Judged:
    number: int
    pair: str
    source: str
    translation: str
    label: str
    """dropped, correct, or other: another error, or no judgement."""


def read_tang(path: Path, pair: str) -> Iterator[Judged]:
    """A line has a score for each negation: 1 correct, 0 rephrased, -3 dropped."""
    with path.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t"), 1):
            scores = set(re.findall(r"-?\d", row["score"] or ""))
            correct = scores and scores <= {"0", "1"}
            label = "dropped" if "-3" in scores else "correct" if correct else "other"
            yield Judged(number, pair, row["source"], row["translation"], label)


def read_hossain(path: Path) -> Iterator[Judged]:
    """The kind of an error isn't given, so only the correct lines are of use."""
    with path.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t"), 1):
            label = "correct" if row["f_neg_error"] == "0" else "other"
            yield Judged(number, "de-en", row["c_source_sent"], row["e_system_output"], label)


def verdicts(data: Path) -> list[tuple[Judged, str]]:
    folder = data / "error-labels"
    found: list[tuple[Judged, str]] = []
    for lines in [
        list(read_tang(folder / "eval.ende.txt", "en-de")),
        list(read_tang(folder / "eval.zhen.txt", "zh-en")),
        list(read_hossain(folder / "wmt19.de-en.tsv")),
    ]:
        sources = [line.source for line in lines]
        translations = [line.translation for line in lines]
        result = negprobe.audit(sources, translations, pair=lines[0].pair)
        found += zip(lines, result.lines.verdict, strict=True)
    return found


def measure(data: Path) -> Iterator[Score]:
    found = verdicts(data)
    parts = {
        pair: [(line, verdict) for line, verdict in found if line.pair == pair]
        for pair in ["en-de", "zh-en", "de-en"]
    }
    even_half = [(line, verdict) for line, verdict in found if line.number % 2 == 0]
    parts |= {"all": found, "all, even half": even_half}
    for part, judged in parts.items():
        for measure_name, label, flags in [
            ("dropped negations found", "dropped", {"dropped"}),
            ("correct lines called dropped", "correct", {"dropped"}),
            ("correct lines called dropped or added", "correct", {"dropped", "added"}),
        ]:
            flagged = [verdict in flags for line, verdict in judged if line.label == label]
            if flagged:
                share = sum(flagged) / len(flagged)
                yield Score("audit", f"error-labels {part}", measure_name, share, len(flagged))
