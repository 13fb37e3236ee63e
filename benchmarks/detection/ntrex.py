"""The detectors against NTREX, whose references translate English news line by line.

NTREX has no labels for negation. A line's gold is what the English detector finds in its source,
so a translator's rephrasing counts as an error, and German, French and Romanian show how much
agreement there can be.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.detection.scores import Confusion, Score
from negprobe.analysis.verdicts import Side, verdict_by_counting
from negprobe.plugins import load_detector
from negprobe.reading.text import cleaned, read_lines

FILES = {
    "en": "src.eng",
    "es": "ref.spa",
    "it": "ref.ita",
    "pt": "ref.por",
    "ru": "ref.rus",
    "de": "ref.deu",
    "fr": "ref.fra",
    "ro": "ref.ron",
}


def read_sides(data: Path, language: str) -> list[Side]:
    detector = load_detector("default", language)
    lines = read_lines(data / "ntrex" / f"newstest2019-{FILES[language]}.txt", [language])
    return [Side(text, language, detector.detect(text)) for text in map(cleaned, lines)]


def _has(side: Side, kind: str) -> bool:
    return any(cue.kind == kind for cue in side.detection.cues)


def _score(language: str, data: str, lines: list[tuple[Side, Side]]) -> Iterator[Score]:
    found = Confusion.of((a.detection.negated, b.detection.negated) for a, b in lines)
    yield Score(language, data, "recall", found.recall, found.hits + found.misses)
    yield Score(language, data, "precision", found.precision, found.hits + found.false_alarms)
    shares = {
        "same count, where both are negated": [
            a.detection.count == b.detection.count
            for a, b in lines
            if a.detection.negated and b.detection.negated
        ],
        "negated, where the English has only an affix": [
            b.detection.negated for a, b in lines if _has(a, "affixal") and not _has(a, "clausal")
        ],
        "flagged by counting": [
            verdict_by_counting(a, b) in ("dropped", "added") for a, b in lines
        ],
    }
    for name, answers in shares.items():
        yield Score(language, data, name, sum(answers) / len(answers), len(answers))


def measure(data: Path) -> Iterator[Score]:
    english = read_sides(data, "en")
    for language in list(FILES)[1:]:
        lines = list(zip(english, read_sides(data, language), strict=True))
        yield from _score(language, "NTREX, odd lines", lines[::2])
        # The language files were written without sight of the second, fourth, sixth … lines.
        yield from _score(language, "NTREX, even lines", lines[1::2])
