"""The Japanese detectors on JNLI-Neg, on translated news and on UD Japanese GSD."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.detection.scores import Confusion, Score
from negprobe.protocols import Detector
from negprobe_detectors.japanese import JapaneseDetector
from negprobe_detectors.trinh2021 import JapaneseRules

# A plain pattern, so that the Japanese figures do not move with the English detector.
ENGLISH_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|nowhere|neither|nor|cannot|without)\b|n['’]t\b",
    re.IGNORECASE,
)
PARALLEL = {
    "NTREX": ("ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.jpn.txt"),
    "WMT22": ("wmt22/generaltest2022.en-ja.src.en", "wmt22/generaltest2022.en-ja.ref.A.ja"),
}

Labelled = list[tuple[str, bool]]


def measure(data: Path) -> Iterator[Score]:
    default = JapaneseDetector()
    detectors: dict[str, Detector] = {"ja default": default, "ja trinh2021": JapaneseRules()}
    corpora = {"JNLI-Neg": read_jnli(data / "jnli-neg/jnli-neg-train-v1.1.jsonl")}
    for corpus, (source, reference) in PARALLEL.items():
        corpora[corpus] = read_parallel(data / source, data / reference)
    corpora["UD GSD dev"] = read_treebank(data / "ud/ja_gsd-ud-dev.conllu")

    for corpus, sentences in corpora.items():
        for name, detector in detectors.items():
            results = [(gold, detector.detect(text).negated) for text, gold in sentences]
            # The rules were developed without looking at the even-numbered sentences.
            for part, pairs in ((corpus, results), (f"{corpus}, even half", results[1::2])):
                counts = Confusion.of(pairs)
                negated = counts.hits + counts.misses
                if corpus in PARALLEL:
                    yield Score(name, part, "seen as negated", counts.recall, negated)
                    yield Score(name, part, "agreement F1", counts.f1, len(pairs))
                elif corpus == "JNLI-Neg":
                    yield Score(name, part, "sentence F1", counts.f1, len(pairs))
                else:
                    yield Score(name, part, "sentence recall", counts.recall, negated)

    # The English pattern is blind to affixes, so "impossible" as 不可能 counts as a disagreement.
    for corpus in PARALLEL:
        counts = Confusion.of(
            (gold, any(cue.kind == "clausal" for cue in default.detect(text).cues))
            for text, gold in corpora[corpus]
        )
        name, negated = "ja default, clausal cues only", counts.hits + counts.misses
        yield Score(name, corpus, "seen as negated", counts.recall, negated)
        yield Score(name, corpus, "agreement F1", counts.f1, len(corpora[corpus]))


def read_jnli(path: Path) -> Labelled:
    """Each distinct sentence once, since the minimal pairs repeat them."""
    rows = [json.loads(line) for line in _lines(path) if line.strip()]
    sides = [row[side] for row in rows for side in ("sentence1", "sentence2")]
    return list({side["sentence"]: side["neg"] is not None for side in sides}.items())


def read_parallel(source: Path, reference: Path) -> Labelled:
    pairs = zip(_lines(source), _lines(reference), strict=True)
    return [(japanese, bool(ENGLISH_NEGATION.search(english))) for english, japanese in pairs]


def read_treebank(path: Path) -> Labelled:
    """A sentence is negated if any of its words has Polarity=Neg."""
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    return [(re.findall("# text = (.*)", block)[0], "Polarity=Neg" in block) for block in blocks]


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
