"""The Chinese item maker."""

from negprobe.protocols import Cue, Skip
from negprobe_detectors.chinese.sentence import fold, segment
from negprobe_perturbations.chinese.probes import DETECTOR
from negprobe_perturbations.chinese.removal import removals
from negprobe_perturbations.items.chinese.insertion import RULES, is_adjective, negate
from negprobe_perturbations.items.maker import RuleMaker

_LONG_CHARACTERS = 40
"""A translation of 25 English words has about this many."""


class ChineseItems(RuleMaker):
    def __init__(self) -> None:
        super().__init__(DETECTOR, RULES)

    def affirm(self, sentence: str, cue: Cue) -> str | Skip:
        affirmative = self.removed_by(removals, sentence, cue)
        right = sentence[cue.end :]
        words = segment(fold(right)[0])
        # In 还没有指派 and 没有笑话你, what the segmenter takes for a noun is a verb.
        has_object = len(words) > 1 and words[1].tag == "r"
        is_auxiliary = has_object or sentence[: cue.start].endswith(("还", "還"))
        if is_auxiliary and isinstance(affirmative, str) and affirmative.endswith(f"有{right}"):
            return Skip("no_safe_removal")
        # 他高。 would compare him with someone, so the plain affirmative of 他不高。 is 他很高。
        ends_clause = len(words) == 1 or (len(words) > 1 and words[1].text in "。！，")
        if isinstance(affirmative, str) and cue.text == "不" and ends_clause:
            left = affirmative.removesuffix(right)
            if is_adjective(words[0]) and left != affirmative and not left.endswith(("很", "真")):
                return f"{left}很{right}"
        return affirmative

    def negate(self, sentence: str) -> str | Skip:
        return negate(sentence)

    def is_long(self, sentence: str) -> bool:
        return len(sentence) >= _LONG_CHARACTERS

    def marked(self, sentence: str, cue: Cue) -> str:
        return fold(super().marked(sentence, cue))[0]
