"""German, French and Romanian against the negation features of Universal Dependencies.

UD marks word forms, and the detectors judge meaning, so each figure is given raw and adjusted.
The adjustments read the treebank's own words, never the detector's rules.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.detection.scores import Confusion, Score
from negprobe.protocols import Detection, Detector
from negprobe_detectors.french import FrenchDetector
from negprobe_detectors.german import GermanDetector
from negprobe_detectors.romanian import RomanianDetector


@dataclass(frozen=True)
class Treebank:
    language: str
    name: str
    detector: type[Detector]
    unmarked: frozenset[str]
    """Negators to which the treebank never gives a feature."""
    only: frozenset[str]
    """After a negator these make `not only`."""


TREEBANKS = [
    Treebank(
        "de",
        "de_gsd",
        GermanDetector,
        frozenset({"nie", "niemals", "weder", "ohne"}),
        frozenset({"nur"}),
    ),
    Treebank("fr", "fr_gsd", FrenchDetector, frozenset({"sans", "ni"}), frozenset({"seulement"})),
    Treebank("ro", "ro_rrt", RomanianDetector, frozenset({"fără"}), frozenset({"numai", "doar"})),
]
# The halves of French ne … que and Romanian nu … decât, which mean only.
_NE = frozenset({"ne", "n'", "nu", "n-"})
_THAN = frozenset({"que", "qu'", "decât"})


@dataclass(frozen=True)
class Word:
    form: str
    marked: bool
    """It has `Polarity=Neg` or `PronType=Neg`."""


@dataclass(frozen=True)
class GoldSentence:
    text: str
    words: tuple[Word, ...]

    @property
    def marked(self) -> bool:
        return any(word.marked for word in self.words)

    def has_any(self, forms: frozenset[str]) -> bool:
        return any(word.form in forms for word in self.words)

    def marks_a_negation(self, treebank: Treebank) -> bool:
        """Whether a marked word is left once those that may mean `only` are set aside."""
        forms = [word.form for word in self.words]
        for index, word in enumerate(self.words):
            later = forms[index + 1 :]
            not_only = not treebank.only.isdisjoint(later[:1])
            restrictive = word.form in _THAN or (word.form in _NE and not _THAN.isdisjoint(later))
            if word.marked and not not_only and not restrictive:
                return True
        return False


def read_treebank(path: Path) -> Iterator[GoldSentence]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line for line in lines if line.startswith("# text = "))
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        words = (
            Word(row[1].lower(), bool({"Polarity=Neg", "PronType=Neg"} & set(row[5].split("|"))))
            for row in rows
            if row[0].isdigit()
        )
        yield GoldSentence(text.removeprefix("# text = "), tuple(words))


def _has_negative_word(detection: Detection) -> bool:
    return any(cue.kind == "clausal" for cue in detection.cues)


def _score(
    treebank: Treebank, data: str, results: Sequence[tuple[GoldSentence, Detection]]
) -> Iterator[Score]:
    raw = Confusion.of((gold.marked, found.negated) for gold, found in results)
    for_recall = Confusion.of(
        (gold.marks_a_negation(treebank), found.negated) for gold, found in results
    )
    # UD has no feature for derivation, so it cannot judge an affixal cue either way.
    for_precision = Confusion.of(
        (gold.marked or gold.has_any(treebank.unmarked), _has_negative_word(found))
        for gold, found in results
    )
    for name, confusion in (("raw", raw), ("adjusted", for_recall)):
        n = confusion.hits + confusion.misses
        yield Score(treebank.language, data, f"sentence recall, {name}", confusion.recall, n)
    for name, confusion in (("raw", raw), ("adjusted", for_precision)):
        n = confusion.hits + confusion.false_alarms
        yield Score(treebank.language, data, f"sentence precision, {name}", confusion.precision, n)


def measure(data: Path) -> Iterator[Score]:
    for treebank in TREEBANKS:
        detector = treebank.detector()
        sentences = read_treebank(data / "ud" / f"{treebank.name}-ud-dev.conllu")
        results = [(gold, detector.detect(gold.text)) for gold in sentences]
        yield from _score(treebank, f"UD {treebank.name} dev", results)
        # The rules were written without sight of the second, fourth, sixth … sentences.
        yield from _score(treebank, f"UD {treebank.name} dev, even half", results[1::2])
