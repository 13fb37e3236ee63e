"""The Japanese item maker."""

import re

from negprobe.protocols import Cue, Skip
from negprobe_detectors.japanese import JapaneseDetector
from negprobe_perturbations.items.japanese.insertion import RULES, negate
from negprobe_perturbations.items.maker import RuleMaker
from negprobe_perturbations.japanese.removal import removals
from negprobe_perturbations.japanese.site import locate

_LONG_CHARACTERS = 55
"""A translation of 25 English words has about this many."""
_FORBIDDING = re.compile("ては(?:いけ|なら|なり)$")
_ALLOWING = {"ない": "てもよい", "ません": "てもいいです"}


class JapaneseItems(RuleMaker):
    def __init__(self) -> None:
        super().__init__(JapaneseDetector(), RULES)

    def affirm(self, sentence: str, cue: Cue) -> str | Skip:
        # The opposite of 入ってはいけない is 入ってもよい.
        if forbidding := _FORBIDDING.search(sentence, 0, cue.start):
            ending = re.fullmatch("(ない|ません)([。！]?)", sentence[cue.start :])
            if not ending or self.neutral(sentence, cue) != sentence:
                return Skip("no_safe_removal")
            return sentence[: forbidding.start()] + _ALLOWING[ending[1]] + ending[2]
        return self.removed_by(removals, sentence, cue)

    def negate(self, sentence: str) -> str | Skip:
        return negate(sentence)

    def is_long(self, sentence: str) -> bool:
        return len(sentence) >= _LONG_CHARACTERS

    def kinds(self, negative: str, affirmative: str, cue: Cue) -> list[str]:
        kinds = super().kinds(negative, affirmative, cue)
        # An order has no potential form, though 近づけないこと and 入ってはいけない look like one.
        is_order = _FORBIDDING.search(negative, 0, cue.start) or re.match(
            "で(?:ください|下さい)|こと[。！]?$", negative[cue.end :]
        )
        is_potential = not is_order and locate(negative, cue).back().potential
        return [*kinds, "modal"] if is_potential else kinds
