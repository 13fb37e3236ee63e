"""English cues on CD-SCO (Morante and Daelemans 2012), scored as in the *SEM 2012 shared task.

A cue is the set of tokens that it touches, and it is right if the gold has the same set. A partly
right cue is a miss and not also a false alarm, but each gold cue excuses only one such cue.

The detector reads the sentence as text, with the tokens joined up again. Its spans are then put
in the corpus's terms: `impossible` stands for that token's affix, `don't` for the token `n't`,
`cannot` for `not`, `no one` and `no longer` for `no`, and neither … nor is one cue.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.detection.scores import Confusion, Score
from negprobe import scope
from negprobe.protocols import Cue
from negprobe_detectors.english import EnglishDetector
from negprobe_detectors.english.detector import COUNTED_KINDS

_CLOSE_UP = {"n't", "'s", "'ll", "'d", "'m", "'re", "'ve", ",", ".", ";", ":", "?", "!", "''"}

Tokens = frozenset[int]


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    cues: list[Tokens]


def measure(data: Path) -> Iterator[Score]:
    for part in ("dev", "test"):
        yield from measure_part(data, part)
    gold = read(data / "cd-sco" / "test.txt")
    theirs = read(data / "cd-sco" / "test.hossain2020-cues.txt")
    yield from _scores("Hossain et al. (2020)", "CD-SCO test", gold, [s.cues for s in theirs])


def measure_part(data: Path, part: str) -> Iterator[Score]:
    """The corpus takes the answer "No," for a cue and the detector doesn't, so score both ways."""
    detector = EnglishDetector()
    gold = read(data / "cd-sco" / f"{part}.txt")
    for name, answers in (("en", False), ('en, with the answer "No"', True)):
        found = [find_cues(detector, sentence.words, answers) for sentence in gold]
        yield from _scores(name, f"CD-SCO {part}", gold, found)


def read(path: Path) -> list[Sentence]:
    return [
        Sentence(list(sentence.words), [frozenset(negation.cue) for negation in sentence.negations])
        for sentence in scope.read_annotations(path)
    ]


def find_cues(detector: EnglishDetector, words: list[str], answers: bool) -> list[Tokens]:
    text, spans = join_words(words)
    found: list[Tokens] = []
    neither = None
    for cue in detector.detect(text).cues:
        if cue.kind not in COUNTED_KINDS and not (answers and _is_answer(cue, text)):
            continue
        tokens = [i for i, (start, end) in enumerate(spans) if start < cue.end and cue.start < end]
        spelling = cue.text.lower()
        if spelling.endswith(("n't", "cannot")):
            tokens = tokens[-1:]
        elif spelling in ("no one", "no longer"):
            tokens = tokens[:1]
        if spelling == "nor" and neither is not None:
            found[neither] |= frozenset(tokens)
            continue
        if spelling == "neither":
            neither = len(found)
        found.append(frozenset(tokens))
    return found


def compare(gold: Sequence[Sentence], found: Sequence[list[Tokens]]) -> Confusion:
    counts = scope.score(
        [_annotated(sentence.words, sentence.cues) for sentence in gold],
        [_annotated(sentence.words, cues) for sentence, cues in zip(gold, found, strict=True)],
    ).cues
    return Confusion(counts.right, counts.false, counts.missed)


def _annotated(words: list[str], cues: list[Tokens]) -> scope.Sentence:
    """Only places are marked, not spellings, so that an affix is right if its token is."""
    negations = (scope.Negation(dict.fromkeys(cue, "cue")) for cue in cues)
    return scope.Sentence(tuple(words), tuple(negations))


def _is_answer(cue: Cue, text: str) -> bool:
    is_number = text[cue.end :].lstrip(". ")[:1].isdigit()
    return cue.text.lower() == "no" and not is_number


def join_words(words: Sequence[str], space: str = " ") -> tuple[str, list[tuple[int, int]]]:
    text, spans = "", []
    for word in words:
        if text and word.lower() not in _CLOSE_UP:
            text += space
        spans.append((len(text), len(text) + len(word)))
        text += word
    return text, spans


def _scores(
    detector: str, data: str, gold: Sequence[Sentence], found: Sequence[list[Tokens]]
) -> Iterator[Score]:
    confusion = compare(gold, found)
    n = confusion.hits + confusion.misses
    yield Score(detector, data, "cue precision", confusion.precision, n)
    yield Score(detector, data, "cue recall", confusion.recall, n)
    yield Score(detector, data, "cue F1", confusion.f1, n)
