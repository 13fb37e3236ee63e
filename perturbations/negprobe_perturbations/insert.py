"""The reverse of `remove`: does a model notice a negation that is added?"""

from collections.abc import Iterator

from negprobe.protocols import Metric, ProbeOptions, Skip, Variant
from negprobe_perturbations.english.insertion import find_slot
from negprobe_perturbations.english.probes import DETECTOR, skip_unless_affirmative

STAYED_AFFIRMATIVE = Metric(
    "stayed_affirmative",
    "Stayed affirmative",
    "the translation stays affirmative",
    lambda rows: ~rows.negated,
    good="lower",
    original_negated=False,
)


class Insert:
    """Put not after the auxiliary or copula of an affirmative sentence."""

    name = "insert"
    action = "inserting a negation"
    originals = "affirmative"
    metrics = (STAYED_AFFIRMATIVE,)
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        yield skip_unless_affirmative(sentence) or _negate(sentence)


def _negate(sentence: str) -> Variant | Skip:
    slot = find_slot(sentence)
    if isinstance(slot, Skip):
        return slot
    source = f"{slot.left} not{slot.right}"
    # "I can not help laughing" denies nothing.
    if DETECTOR.detect(source).count != 1:
        return Skip("no_safe_insertion")
    return Variant(original=slot.left + slot.right, source=source)
