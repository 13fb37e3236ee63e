"""`negprobe audit` on lines that are known to be right, or to have a wrong negation."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import negprobe
from benchmarks.detection.scores import Score
from negprobe.plugins import detectors_by_language
from negprobe.reading.contrastive import read_suite
from negprobe.reading.text import read_lines

ERRORS = {"dropped", "added"}
MEASURES = {
    "dropped": ("dropped negations found", {"dropped"}),
    "wrong": ("negation errors found", ERRORS),
    "correct": ("correct lines flagged", ERRORS),
}
"""Each label has the name of its measure, and the verdicts that count towards it."""


@dataclass(frozen=True)
class Judged:
    number: int
    pair: str
    source: str
    translation: str
    label: str
    """This is a key of `MEASURES`, or `other` for another error or no judgement."""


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


def read_demetr(path: Path) -> Iterator[Judged]:
    """Give the negation items of the languages with a detector, and all their correct lines."""
    languages = detectors_by_language()
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        for number, row in enumerate(rows, 1):
            if row["lang"] in languages:
                pair = f"{row['lang']}-en"
                yield Judged(number, pair, row["source"], row["correct"], "correct")
                if row["kind"] == "negation":
                    yield Judged(number, pair, row["source"], row["wrong"], "wrong")


def read_references(folder: Path, language: str) -> Iterator[Judged]:
    """People's translations are taken to be correct."""
    stem = f"generaltest2022.en-{language}"
    sources = read_lines(folder / f"{stem}.src.en", ["en"])
    references = read_lines(folder / f"{stem}.ref.A.{language}", [language])
    for number, (source, reference) in enumerate(zip(sources, references, strict=True), 1):
        yield Judged(number, f"en-{language}", source, reference, "correct")


def read_planted(folder: Path) -> Iterator[Judged]:
    """Give the wrong translations of contrastive sets, whose negation was deleted or inserted."""
    suite = read_suite(folder, None, None)
    for contrast_set in suite.sets:
        for wrong in contrast_set.targets[1:]:
            yield Judged(contrast_set.number, str(suite.pair), contrast_set.source, wrong, "wrong")


def verdicts(lines: list[Judged]) -> list[tuple[Judged, str]]:
    by_pair = defaultdict(list)
    for line in lines:
        by_pair[line.pair].append(line)
    found: list[tuple[Judged, str]] = []
    for pair, part in by_pair.items():
        sources = [line.source for line in part]
        result = negprobe.audit(
            sources, [line.translation for line in part], pair=pair, judge="rules"
        )
        found += zip(part, result.lines.verdict, strict=True)
    return found


def scores(data: str, found: list[tuple[Judged, str]]) -> Iterator[Score]:
    halves = {data: (0, 1), f"{data}, odd half": (1,), f"{data}, even half": (0,)}
    for label, (name, flags) in MEASURES.items():
        for half, remainders in halves.items():
            flagged = [
                verdict in flags
                for line, verdict in found
                if line.label == label and line.number % 2 in remainders
            ]
            if flagged:
                yield Score("audit", half, name, sum(flagged) / len(flagged), len(flagged))


def measure(data: Path) -> Iterator[Score]:
    folder = data / "error-labels"
    labelled = verdicts(
        [
            *read_tang(folder / "eval.ende.txt", "en-de"),
            *read_tang(folder / "eval.zhen.txt", "zh-en"),
            *read_hossain(folder / "wmt19.de-en.tsv"),
        ]
    )
    for pair in ["en-de", "zh-en", "de-en"]:
        yield from scores(f"error-labels {pair}", [row for row in labelled if row[0].pair == pair])
    yield from scores("error-labels all", labelled)
    yield from scores("DEMETR dev", verdicts(list(read_demetr(data / "demetr/dev.tsv"))))
    for language in ["ja", "zh", "de"]:
        references = list(read_references(data / "wmt22", language))
        yield from scores(f"WMT22 references {language}", verdicts(references))
    for pair in ["en-de", "en-zh"]:
        planted = list(read_planted(data / f"contrastive-{pair}"))
        yield from scores(f"contrastive {pair}", verdicts(planted))
