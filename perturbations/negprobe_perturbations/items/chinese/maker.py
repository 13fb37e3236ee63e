"""The Chinese item maker."""

import re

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
        right = sentence[cue.end :]
        if cue.text == "不" and right.startswith("得"):
            return self._allowed(sentence, cue)
        affirmative = self.removed_by(removals, sentence, cue)
        words = segment(fold(right)[0])
        if isinstance(affirmative, Skip):
            return affirmative
        lead, negator = fold(sentence[: cue.start])[0], fold(cue.text)[0]
        is_having = affirmative.endswith(f"有{right}")
        # In 还没有指派, what the segmenter takes for a noun is a verb. 还没想 needs a 了 in the
        # place of its 没, unless a word such as 过 or 能 is there.
        if lead.endswith("还"):
            is_done = not is_having and re.search("[了过過能]", affirmative)
            return affirmative if is_done else Skip("no_safe_removal")
        # The opposite of 从来没迟到 is an experience, which needs 过.
        is_never = negator.startswith("没") and re.search("从(?:来[都就也]?)?$", lead)
        if is_never and not is_having and not re.search("[过過]", right):
            return Skip("no_safe_removal")
        # 他高。 would compare him with someone, so the plain affirmative of 他不高。 is 他很高。
        ends_clause = len(words) == 1 or (len(words) > 1 and words[1].text in "。！，")
        if cue.text == "不" and ends_clause:
            left = affirmative.removesuffix(right)
            if is_adjective(words[0]) and left != affirmative and not left.endswith(("很", "真")):
                # In 晒不黑, the adjective is the verb's result.
                before = segment(fold(left)[0])
                is_result = before and before[-1].tag == "v" and len(before[-1].text) == 1
                return Skip("no_safe_removal") if is_result else f"{left}很{right}"
        return affirmative

    def _allowed(self, sentence: str, cue: Cue) -> str | Skip:
        """The opposite of 不得转让 is 可以转让. In 吃不得 and 不得安宁, 得 is no modal."""
        left, right = sentence[: cue.start], sentence[cue.end + 1 :]
        before, after = segment(fold(left)[0]), segment(fold(right)[0])
        has_subject = not before or before[-1].tag[0] in "nrx"
        is_action = after and after[0].tag[0] in "vp"
        if has_subject and is_action and not re.search("任何|擅自|[随隨]意|私自", sentence):
            return f"{left}可以{right}"
        return Skip("no_safe_removal")

    def kinds(self, negative: str, affirmative: str, cue: Cue) -> list[str]:
        kinds = super().kinds(negative, affirmative, cue)
        is_potential = affirmative == f"{negative[: cue.start]}得{negative[cue.end :]}"  # 看不出来
        return [*kinds, "modal"] if is_potential else kinds

    def negate(self, sentence: str) -> str | Skip:
        return negate(sentence)

    def is_long(self, sentence: str) -> bool:
        return len(sentence) >= _LONG_CHARACTERS

    def marked(self, sentence: str, cue: Cue) -> str:
        return fold(super().marked(sentence, cue))[0]
