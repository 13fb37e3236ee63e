"""The Chinese detectors on NegPar, the learner corpus csl-negation and the GSDSimp treebank."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

from negprobe.protocols import Detector
from negprobe.scope import read_annotations
from negprobe_detectors.chinese import ChineseDetector
from negprobe_detectors.trinh2021 import ChineseRules

from .scores import Confusion, Score

Span = tuple[int, int]
Rows = list[list[str]]
NO_CUE = {"", "_", "***"}
# The learner corpus marks these as negation; negprobe doesn't. They are matched by spelling, so
# that the cues left out don't depend on the detector being scored.
DISPUTED = re.compile(r"(\w{1,2})[不没]\1|差不多")


@dataclass(frozen=True)
class Gold:
    number: int
    """Position in its file, from 1. The rules were developed on odd numbers only."""
    text: str
    negations: list[list[Span]]
    """For each negation, where the words of its cue are."""


def measure(data: Path) -> Iterator[Score]:
    negpar = list(read_negpar(data / "negpar" / "dev.zh.tsv"))
    learners = [
        sentence
        for path in sorted((data / "csl-negation").glob("*_conll.txt"))
        for sentence in read_learners(path)
    ]
    treebank = list(read_treebank(data / "ud" / "zh_gsdsimp-ud-dev.conllu"))
    detectors: dict[str, Detector] = {
        "zh default": ChineseDetector(),
        "zh trinh2021": ChineseRules(),
    }
    for name, detector in detectors.items():
        for label, part in _whole_and_unseen("NegPar dev", negpar):
            table = Confusion.of((bool(s.negations), detector.detect(s.text).negated) for s in part)
            yield Score(name, label, "sentence precision", table.precision, len(part))
            yield Score(name, label, "sentence recall", table.recall, len(part))
            yield Score(name, label, "sentence F1", table.f1, len(part))
        for title, sentences in ("csl-negation", learners), ("UD GSDSimp dev", treebank):
            for label, part in _whole_and_unseen(title, sentences):
                found = [hit for sentence in part for hit in cues_found(detector, sentence)]
                yield Score(name, label, "cue recall", sum(found) / len(found), len(found))
        found = [
            hit
            for sentence in learners
            for hit, spans in zip(cues_found(detector, sentence), sentence.negations, strict=True)
            if not _is_disputed(sentence.text, spans)
        ]
        without = "csl-negation without A-not-A and 差不多"
        yield Score(name, without, "cue recall", sum(found) / len(found), len(found))


def cues_found(detector: Detector, gold: Gold) -> list[bool]:
    """For each gold negation, whether a cue that is not an idiom overlaps it."""
    cues = [cue for cue in detector.detect(gold.text).cues if cue.kind != "idiom"]
    return [
        any(cue.start < end and start < cue.end for cue in cues for start, end in spans)
        for spans in gold.negations
    ]


def read_negpar(path: Path) -> Iterator[Gold]:
    for number, rows in enumerate(_sentences(path, header=True), 1):
        yield _from_cue_columns(number, rows)


def read_learners(path: Path) -> Iterator[Gold]:
    for number, sentence in enumerate(read_annotations(path), 1):
        spans = _spans(sentence.words)
        cues = [[spans[at] for at in negation.cue] for negation in sentence.cued_negations]
        yield Gold(number, "".join(sentence.words), cues)


def read_treebank(path: Path) -> Iterator[Gold]:
    for number, rows in enumerate(_sentences(path), 1):
        words = [row[1] for row in rows]
        marked = zip(_spans(words), rows, strict=True)
        yield Gold(number, "".join(words), [[at] for at, row in marked if "Polarity=Neg" in row[5]])


def _is_disputed(text: str, spans: list[Span]) -> bool:
    return any(
        match.start() < end and start < match.end()
        for match in DISPUTED.finditer(text)
        for start, end in spans
    )


def _from_cue_columns(number: int, rows: Rows) -> Gold:
    """NegPar has *SEM's layout, but slips in its scopes that `read_annotations` refuses."""
    words = [row[3] for row in rows]
    negations = [
        [at for at, row in zip(_spans(words), rows, strict=True) if row[column] not in NO_CUE]
        for column in range(7, min(map(len, rows)), 3)
    ]
    return Gold(number, "".join(words), [spans for spans in negations if spans])


def _spans(words: Sequence[str]) -> list[Span]:
    ends = accumulate(map(len, words))
    return [(end - len(word), end) for word, end in zip(words, ends, strict=True)]


def _sentences(path: Path, header: bool = False) -> Iterator[Rows]:
    lines = path.read_text(encoding="utf-8").split("\n")[header:]
    for filled, block in groupby(lines, key=lambda line: bool(line.strip())):
        if filled:
            yield [line.split("\t") for line in block if not line.startswith("#")]


def _whole_and_unseen(title: str, sentences: list[Gold]) -> list[tuple[str, list[Gold]]]:
    return [
        (title, sentences),
        (f"{title}, even half", [s for s in sentences if s.number % 2 == 0]),
    ]
