"""The probes of an English sentence, and the lifting of a cue out of it."""

from dataclasses import dataclass
from functools import lru_cache

from negprobe.languages import has_words
from negprobe.protocols import Cue, Skip, Span, Variant
from negprobe_detectors.english import EnglishDetector
from negprobe_perturbations.english.contractions import expand, is_contraction

DETECTOR = EnglishDetector()
_NO_CUE = (Skip("no_cue"),)


@dataclass(frozen=True)
class Probe:
    """A cue to be tried, in the sentence that its variants are compared with."""

    original: str
    cue: Cue
    index: int
    other_cues: int

    @property
    def is_not(self) -> bool:
        return self.cue.text.lower() == "not"

    def variant(
        self, source: str, distance: int | None = None, anchor: Span | None = None
    ) -> Variant:
        cue = self.cue.start, self.cue.end
        return Variant(
            self.original, source, self.index, distance, None, self.other_cues, cue, anchor
        )


# Each perturbation of a run asks for the same sentence in turn.
@lru_cache(maxsize=1)
def find_probes(sentence: str, cue_set: str) -> tuple[Probe | Skip, ...]:
    detection = DETECTOR.detect(sentence)
    if not detection.cues:
        return _NO_CUE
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


@dataclass(frozen=True)
class Lifted:
    words: list[str]
    """The other whitespace-separated words."""
    position: int
    """How many of them stood before the cue."""


def lift(probe: Probe) -> Lifted | Skip:
    """Take a one-word cue out of its sentence, and leave its punctuation behind."""
    before, after = probe.original[: probe.cue.start], probe.original[probe.cue.end :]
    *left, head = before.split(" ")
    tail, *right = after.split(" ")
    if head and tail:
        return Skip("enclosed_cue")  # "(not)" would leave "()"
    if not has_words(before + after):
        return Skip("cue_alone")
    position = len(left)
    if tail and left:
        left[-1] += tail  # "I hope not." leaves "I hope."
    elif head and right:
        right[0] = head + right[0]  # "(not yet)" leaves "(yet)"
    elif tail:
        right[:1] = [" ".join([tail, *right[:1]])]
    elif head:
        left.append(head)
        position += 1
    return Lifted(left + right, position)


def skip_unless_affirmative(sentence: str) -> Skip | None:
    """Lexical cues and idioms count as no negation, but "refuse" or "not only" may become one."""
    kinds = {cue.kind for cue in DETECTOR.detect(sentence).cues}
    if not kinds:
        return None
    return Skip("idiom" if kinds == {"idiom"} else "has_cue")
