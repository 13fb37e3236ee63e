"""The English item maker: removal, insertion, and polarity items with no negation."""

import re
from collections.abc import Iterator

from negprobe.defaults import MAX_WORDS
from negprobe.protocols import Cue, Item, ProbeOptions, Skip, Variant
from negprobe_perturbations.english.probes import DETECTOR
from negprobe_perturbations.items.english import insertion, removal, words
from negprobe_perturbations.items.maker import LONG_WORDS, RuleMaker
from negprobe_perturbations.npi_licensed import LicensedNpi

_MOST_TOKENS = 2 * MAX_WORDS
_FREE_NPI = ("free-npi",)
_FREE_ITEMS = ProbeOptions("en", "all", tuple(words.RULES["free_items"]))
_MAY_HAVE_ITEM = re.compile(r"(?i)\b(?:any|ever|yet|at all)")
_FREE_CHOICE = words.pattern("free_choice")
# The detector takes these for the nouns "cant" and "wont".
_BARE = re.compile(r"(?i)(?<!\bhis )(?<!\bher )(?<!\btheir )(?<!\bmy )\b(can|won)(t)\b(?! to\b)")


class EnglishItems(RuleMaker):
    def __init__(self) -> None:
        super().__init__(DETECTOR, words.RULES)

    def items(self, sentence: str) -> Iterator[Item | Skip]:
        """The rules read a standard spelling, and the sentence's own side stays as it was typed."""
        # Some patterns are slow on a line of thousands of punctuation marks.
        if len(sentence) > _MOST_TOKENS and len(words.tokens(sentence)) > _MOST_TOKENS:
            yield Skip("too_long")
            return
        is_shouted = sentence.isupper()
        standard = _BARE.sub(r"\1'\2", sentence.capitalize() if is_shouted else sentence)
        free = self._free_item(standard)
        for outcome in [free] if free else super().items(standard):
            if isinstance(outcome, Item) and standard != sentence:
                negative, affirmative = (
                    sentence if side == standard else side.upper() if is_shouted else side
                    for side in (outcome.negative, outcome.affirmative)
                )
                outcome = Item(negative, affirmative, _typed(outcome.phenomena))
            yield outcome

    def phenomena(self, negative: str, affirmative: str) -> tuple[str, ...]:
        standard = _BARE.sub(r"\1'\2", negative)
        if names := super().phenomena(standard, _BARE.sub(r"\1'\2", affirmative)):
            return names if standard == negative else _typed(names)
        has_same_cues = len(self.detect(negative).cues) == len(self.detect(affirmative).cues)
        return _FREE_NPI if has_same_cues and _loses_item(negative, affirmative) else ()

    def affirm(self, sentence: str, cue: Cue) -> str | Skip:
        return removal.affirm(sentence, cue, len(self.detect(sentence).cues) > 1)

    def negate(self, sentence: str) -> str | Skip:
        return insertion.negate(sentence)

    def is_long(self, sentence: str) -> bool:
        return len(sentence.split()) >= LONG_WORDS

    def marked(self, sentence: str, cue: Cue) -> str:
        return words.marked(sentence, cue)

    def pattern(self, text: str) -> re.Pattern[str]:
        return words.whole_tokens(text)

    def kinds(self, negative: str, affirmative: str, cue: Cue) -> list[str]:
        word = cue.text.lower()
        is_contraction = words.auxiliary_in(cue) is not None and word != "cannot"
        kind = "contraction" if is_contraction else words.RULES.table("kinds").get(word)
        kinds = ["affix" if cue.kind == "affixal" else kind or "no"]
        if _loses_item(negative, affirmative):
            kinds.append("npi")
        is_lower_case = negative.islower() and negative[0].isalpha()  # Not "%s is not set."
        if cue.text.isupper() or is_lower_case or (is_contraction and "'" not in word):
            kinds.append("typed")
        return kinds

    def _free_item(self, sentence: str) -> Item | Skip | None:
        if not _MAY_HAVE_ITEM.search(sentence):
            return None
        [variant] = LicensedNpi().perturb(sentence, _FREE_ITEMS)
        if not isinstance(variant, Variant):
            return None
        tokens = words.spaced(words.tokens(sentence))
        skip = self.obstacle(tokens)
        if skip and skip.reason == "implicit_negation":
            return skip
        if _FREE_CHOICE.search(tokens) or variant.original == sentence:
            return Skip("no_safe_neutral")
        return Item(sentence, variant.original, _FREE_NPI)


def _loses_item(negative: str, affirmative: str) -> bool:
    return len(removal.polarity_items(negative)) > len(removal.polarity_items(affirmative))


def _typed(names: tuple[str, ...]) -> tuple[str, ...]:
    return names if names == _FREE_NPI or "typed" in names else (*names, "typed")
