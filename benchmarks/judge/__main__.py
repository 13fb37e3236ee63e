"""python -m benchmarks.judge --data FOLDER [--judge NAME] [PART ...]

The model's answers are cached, so a run that is stopped carries on where it was.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.detection.audit import (
    Judged,
    read_hossain,
    read_planted,
    read_references,
    read_tang,
)
from benchmarks.judge import worst
from benchmarks.judge.data import (
    TARGETS,
    judged,
    lines_of,
    read_demetr,
    read_hossain_errors,
    read_ntrex,
    read_paragraphs,
    read_systems,
    sampled,
)
from negprobe.judging import open_judge
from negprobe.judging.lines import ERRORS
from negprobe.languages import Pair
from negprobe.protocols import Judgement

PARTS = [
    *("labels", "no-detector", "demetr", "antonyms", "planted"),
    *("wmt22", "wmt24", "ntrex", "all-lines", "worst", "time"),
]
_MEASURES = {
    "dropped": "dropped negations found",
    "wrong": "errors found",
    "correct": "correct lines flagged",
}
_TIMED_LINES = 2000
_SAMPLES = {"antonyms": 150, "wmt24": 200, "ntrex": 200, "planted": 60, "all-lines": 50}
"""These parts take so many lines or items of each set, unless --whole is given."""


def shares(data: str, found: Sequence[tuple[Judged, Judgement]]) -> Iterator[str]:
    """A dropped negation counts as found only if it is called `dropped`."""
    for label, measure in _MEASURES.items():
        flags = ["dropped"] if label == "dropped" else ERRORS
        cells = []
        for remainders in [(0, 1), (1,), (0,)]:
            hits = [
                judgement.verdict in flags
                for row, judgement in found
                if row.label == label and row.number % 2 in remainders
            ]
            cells.append(f"{sum(hits)} of {len(hits):,} ({sum(hits) / max(1, len(hits)):.1%})")
        if any(row.label == label for row, _ in found):
            yield f"| {data} | {measure} | {' | '.join(cells)} |"


def by_pair(data: str, found: Sequence[tuple[Judged, Judgement]]) -> Iterator[str]:
    yield from shares(data, found)
    for pair in sorted({row.pair for row, _ in found}):
        yield from shares(f"{data}, {pair}", [entry for entry in found if entry[0].pair == pair])


def timed(folder: Path, judge: str) -> Iterator[str]:
    """Both times include loading the model, and neither uses the cache."""
    pair = Pair("en", "de")
    lines = lines_of(list(read_systems(folder, pair.target))[:_TIMED_LINES], pair)
    for all_lines in [False, True]:
        start = time.perf_counter()
        with open_judge(judge, pair, all_lines=all_lines, no_cache=True) as opened:
            opened.judge(lines)
        seconds = time.perf_counter() - start
        measure = "with all_lines" if all_lines else "by default"
        yield f"| {len(lines):,} lines of WMT22, {pair} | time {measure} | {seconds:.0f} s | | |"


def measure(part: str, data: Path, judge: str, whole: bool) -> Iterator[str]:
    labels, demetr = data / "error-labels", data / "demetr/dev.tsv"
    size = None if whole else _SAMPLES.get(part)
    match part:
        case "labels":
            rows = [
                *read_tang(labels / "eval.ende.txt", "en-de"),
                *read_tang(labels / "eval.zhen.txt", "zh-en"),
                *read_hossain(labels / "wmt19.de-en.tsv"),
            ]
            yield from by_pair("Judged MT output", judged(rows, judge))
        case "no-detector":
            rows = [
                *read_hossain_errors(labels / "wmt18.tr-en.tsv", "tr-en"),
                *read_hossain_errors(labels / "wmt19.fi-en.tsv", "fi-en"),
            ]
            yield from by_pair("Judged MT output, no source detector", judged(rows, judge))
        case "demetr":
            rows = list(read_demetr(demetr, "negation"))
            yield from by_pair("DEMETR negation", judged(rows, judge))
        case "antonyms":
            rows = sampled(list(read_demetr(demetr, "antonym")), size)
            yield from shares("DEMETR antonyms, all lines", judged(rows, judge, all_lines=True))
        case "planted":
            for pair in ["en-de", "en-zh"]:
                rows = sampled(list(read_planted(data / f"contrastive-{pair}")), size)
                yield from shares(f"Contrastive sets, {pair}", judged(rows, judge))
        case "wmt22":
            for language in TARGETS:
                rows = list(read_references(data / "wmt22", language))
                yield from shares(f"WMT22 references, {language}", judged(rows, judge))
        case "wmt24":
            for language in TARGETS:
                rows = list(read_paragraphs(data / "wmt24", language))
                rows = sampled(rows, size)
                yield from shares(f"WMT24 references, {language}", judged(rows, judge))
        case "ntrex":
            for language in ["es", "ru", "ko"]:
                rows = sampled(list(read_ntrex(data / "ntrex", language)), size)
                yield from shares(f"NTREX references, {language}", judged(rows, judge))
        case "all-lines":
            rows = [row for name in TARGETS for row in read_references(data / "wmt22", name)]
            found = judged(sampled(rows, size), judge, all_lines=True)
            yield from shares("WMT22 references, all lines", found)
        case "worst":
            yield from worst.measure(data / "wmt22", judge, whole)
        case "time":
            yield from timed(data / "wmt22", judge)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score a judge on public data.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--judge", default="auto", help="auto, rules, or a model's name or folder")
    parser.add_argument("--whole", action="store_true", help="take no samples of the larger sets")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}")
    print("| Data | Measure | All | Odd lines | Even lines |\n|---|---|---|---|---|")
    for part in arguments.parts:
        for row in measure(part, arguments.data, arguments.judge, arguments.whole):
            print(row, flush=True)


if __name__ == "__main__":
    main()
