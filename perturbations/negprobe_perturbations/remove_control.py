"""The control for `remove`: does deleting any word change a translation's polarity as often?"""

from collections.abc import Iterator
from dataclasses import replace

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.bystanders import draw, lift_word, split_words
from negprobe_perturbations.english.probes import DETECTOR
from negprobe_perturbations.remove import Remove, closed_up


class RemoveControl:
    """Delete a random word that is no cue, so that the negation stays."""

    name = "remove-control"
    action = "deleting another word"
    originals = "negated"
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        for outcome in Remove().perturb(sentence, options):
            yield outcome if isinstance(outcome, Skip) else _control(outcome, options)


def _control(paired: Variant, options: ProbeOptions) -> Variant | Skip:
    original = paired.original
    words = split_words(original, options.npis)
    bystanders = [index for index, word in enumerate(words) if word.is_bystander]
    negations = DETECTOR.detect(original).count
    for index in draw(bystanders, options.seed, original, paired.cue_index):
        lifted = lift_word(original, words[index])
        if isinstance(lifted, Skip):
            continue
        source = closed_up(lifted, options)
        # Without "eat", "I do not eat only fish" has an idiom where its negation was.
        if source and DETECTOR.detect(source).count == negations:
            return replace(paired, source=source)
    return Skip("no_control_word")
