"""The probes of a Chinese sentence: each cue to be tried, and the words around it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from negprobe.defaults import MAX_WORDS
from negprobe.languages import has_words
from negprobe.protocols import Cue, Skip, Span, Variant
from negprobe_detectors.chinese import ChineseDetector
from negprobe_detectors.chinese.sentence import Sentence, Word, fold, segment

DETECTOR = ChineseDetector()
_PLAIN = ("不", "没", "没有", "别")
_SPACED = re.compile("[一-鿿] [一-鿿]")


@dataclass(frozen=True)
class Probe:
    original: str
    cue: Cue
    index: int
    other_cues: int
    folded: Sentence
    """The original in simplified script and without spaces, which is what the rules read."""
    origins: tuple[int, ...]
    """Where in the original each folded character came from."""

    @cached_property
    def start(self) -> int:
        return self.origins.index(self.cue.start)

    @cached_property
    def end(self) -> int:
        return self.origins.index(self.cue.end - 1) + 1

    @property
    def negator(self) -> str:
        return self.folded.text[self.start : self.end]

    @cached_property
    def before(self) -> str:
        """The cue's clause up to the cue."""
        return self.folded.clause_before(self.start)

    @cached_property
    def after(self) -> str:
        return self.folded.clause_after(self.end)

    @cached_property
    def words_after(self) -> list[Word]:
        return segment(self.after)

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
    cues = [cue for cue in detection.cues if cue.kind != "idiom"]
    chosen = [cue for cue in cues if cue_set == "all" or _is_plain(cue)]
    if not chosen:
        return (Skip("other_cue" if cues else "idiom" if detection.cues else "no_cue"),)
    text, origins = fold(sentence)
    # The core's own limit counts spaces, and so never applies.
    if sum(has_words(word.text) for word in segment(text)) > MAX_WORDS:
        return (Skip("too_long"),)
    folded, places = Sentence(text), tuple(origins)
    return tuple(
        # In segmented text (我 不 去) any edit would also change the spacing.
        Skip("spaced_text")
        if _SPACED.search(sentence, cue.start, cue.end + 2)
        else Probe(sentence, cue, index, detection.count - 1, folded, places)
        for index, cue in enumerate(chosen)
    )


def _is_plain(cue: Cue) -> bool:
    return cue.kind == "clausal" and fold(cue.text)[0] in _PLAIN
