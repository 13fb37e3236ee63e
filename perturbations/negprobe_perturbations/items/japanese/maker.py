"""The Japanese item maker."""

from negprobe.protocols import Cue, Skip
from negprobe_detectors.japanese import JapaneseDetector
from negprobe_perturbations.items.japanese.insertion import RULES, negate
from negprobe_perturbations.items.maker import RuleMaker
from negprobe_perturbations.japanese.removal import removals
from negprobe_perturbations.japanese.site import locate

_LONG_CHARACTERS = 55
"""A translation of 25 English words has about this many."""


class JapaneseItems(RuleMaker):
    def __init__(self) -> None:
        super().__init__(JapaneseDetector(), RULES)

    def affirm(self, sentence: str, cue: Cue) -> str | Skip:
        return self.removed_by(removals, sentence, cue)

    def negate(self, sentence: str) -> str | Skip:
        return negate(sentence)

    def is_long(self, sentence: str) -> bool:
        return len(sentence) >= _LONG_CHARACTERS

    def kinds(self, negative: str, affirmative: str, cue: Cue) -> list[str]:
        kinds = super().kinds(negative, affirmative, cue)
        return [*kinds, "modal"] if locate(negative, cue).back().potential else kinds
