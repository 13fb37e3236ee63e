"""Reading the public data, and judging it as `audit` does."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.detection.audit import Judged
from benchmarks.screening import NTREX
from negprobe.judging import Line, open_judge
from negprobe.languages import Pair
from negprobe.plugins import detect_all, detectors_by_language, load_detector
from negprobe.protocols import Detection, Judgement
from negprobe.reading.text import cleaned, read_lines
from negprobe.reading.tokenised import detokenised

TARGETS = ("ja", "zh", "de")


def read_hossain_errors(path: Path, pair: str) -> Iterator[Judged]:
    """Many sentences begin with a quotation mark, which is not CSV's."""
    with path.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(
            csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), 1
        ):
            label = {"0": "correct", "1": "wrong"}.get(row["f_neg_error"], "other")
            yield Judged(number, pair, row["c_source_sent"], row["e_system_output"], label)


def read_demetr(path: Path, kind: str) -> Iterator[Judged]:
    """Give both translations of each item of this kind, `negation` or `antonym`."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        for number, row in enumerate(rows, 1):
            for label in ["correct", "wrong"] if row["kind"] == kind else []:
                yield Judged(number, f"{row['lang']}-en", row["source"], row[label], label)


def read_paragraphs(folder: Path, language: str) -> Iterator[Judged]:
    """The first line of WMT24's files is a marker."""
    sources = read_lines(folder / "source.en", ["en"])
    references = read_lines(folder / f"refA.{language}", [language])
    for number, (source, reference) in enumerate(zip(sources, references, strict=True), 1):
        if number > 1:
            yield Judged(number, f"en-{language}", source, reference, "correct")


def read_ntrex(folder: Path, language: str) -> Iterator[Judged]:
    sources = read_lines(folder / "newstest2019-src.eng.txt", ["en"])
    references = read_lines(folder / f"newstest2019-ref.{NTREX[language]}.txt", [language])
    for number, (source, reference) in enumerate(zip(sources, references, strict=True), 1):
        yield Judged(number, f"en-{language}", source, reference, "correct")


def read_systems(folder: Path, language: str) -> Iterator[Judged]:
    """Give the output of WMT22's systems. A line's label is the name of its system."""
    stem = f"generaltest2022.en-{language}"
    sources = list(read_lines(folder / f"{stem}.src.en", ["en"]))
    for path in sorted(folder.glob(f"{stem}.hyp.*")):
        outputs = read_lines(path, [language])
        for number, (source, output) in enumerate(zip(sources, outputs, strict=True), 1):
            yield Judged(number, f"en-{language}", source, output, path.name.split(".")[3])


def sampled(rows: Sequence[Judged], size: int | None) -> list[Judged]:
    """Keep the rows of `size` line numbers. A larger sample holds every smaller one."""
    numbers = sorted({row.number for row in rows})
    random.Random(0).shuffle(numbers)
    kept = set(numbers[:size])
    return [row for row in rows if row.number in kept]


def lines_of(rows: Sequence[Judged], pair: Pair) -> list[Line]:
    sides = [([row.source for row in rows], pair.source)]
    sides.append(([row.translation for row in rows], pair.target))
    texts = []
    detections: list[Sequence[Detection | None]] = []
    for raw, language in sides:
        texts.append(list(map(cleaned, detokenised(raw, language))))
        if language in detectors_by_language():
            detections.append(list(detect_all(load_detector("default", language), texts[-1])))
        else:
            detections.append([None] * len(raw))
    return [Line(*parts) for parts in zip(*texts, *detections, strict=True)]


def judged(
    rows: Sequence[Judged], judge: str, all_lines: bool = False
) -> list[tuple[Judged, Judgement]]:
    by_pair = defaultdict(list)
    for row in rows:
        by_pair[Pair.parse(row.pair)].append(row)
    found = []
    for pair, part in by_pair.items():
        lines = lines_of(part, pair)
        wanted = [place for place, row in enumerate(part) if row.label != "other"]
        with open_judge(judge, pair, all_lines=all_lines) as opened:
            judgements = opened.judge([lines[place] for place in wanted])
        for place, judgement in zip(wanted, judgements, strict=True):
            line = lines[place]
            row = replace(part[place], source=line.source, translation=line.translation)
            found.append((row, judgement))
    return found
