"""The probes of an English sentence: each cue to be tried, in the sentence it is compared with."""

from dataclasses import dataclass
from functools import lru_cache

from negprobe.protocols import Cue, Skip, Span, Variant
from negprobe_detectors.english import EnglishDetector
from negprobe_perturbations.english.contractions import expand, is_contraction

DETECTOR = EnglishDetector()


@dataclass(frozen=True)
class Probe:
    original: str
    cue: Cue
    index: int
    other_cues: int

    @property
    def is_not(self) -> bool:
        return self.cue.text.lower() == "not"

    def variant(
        self,
        source: str,
        distance: int | None = None,
        npi: str | None = None,
        anchor: Span | None = None,
    ) -> Variant:
        cue = self.cue.start, self.cue.end
        return Variant(
            self.original, source, self.index, distance, npi, self.other_cues, cue, anchor
        )


# Each perturbation of a run asks for the same sentence in turn.
@lru_cache(maxsize=1)
def find_probes(sentence: str, cue_set: str) -> tuple[Probe | Skip, ...]:
    detection = DETECTOR.detect(sentence)
    original = sentence if cue_set == "not" else _expand_all(sentence, detection.cues)
    if original != sentence:
        detection = DETECTOR.detect(original)
    cues = [cue for cue in detection.cues if cue.kind != "idiom"]
    chosen = [cue for cue in cues if _in_set(cue, cue_set)]
    if not chosen:
        return (Skip("other_cue" if cues else "idiom" if detection.cues else "no_cue"),)
    probes: list[Probe | Skip] = []
    for index, cue in enumerate(chosen):
        outcome = expand(original, cue) if is_contraction(cue) else None
        others = max(0, detection.count - 1)
        probes.append(outcome if isinstance(outcome, Skip) else Probe(original, cue, index, others))
    return tuple(probes)


def _in_set(cue: Cue, cue_set: str) -> bool:
    if cue_set == "all" or cue.text.lower() == "not":
        return True
    return cue_set == "contractions" and is_contraction(cue)


def _expand_all(sentence: str, cues: tuple[Cue, ...]) -> str:
    # From the right, so that the spans still to come stay where they are.
    for cue in reversed(cues):
        if cue.kind != "idiom" and is_contraction(cue):
            outcome = expand(sentence, cue)
            sentence = sentence if isinstance(outcome, Skip) else outcome
    return sentence
