"""Experiment 1 of Trinh (2021)."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from negprobe.protocols import ProbeOptions, Skip, Span, Variant
from negprobe_perturbations.english.probes import Probe, find_probes, lift


class Shuffle:
    """Move the cue to every other position in the sentence."""

    name = "shuffle"
    action = "moving the cue"
    originals = "negated"
    control = "shuffle-control"
    languages = ("en", "zh")

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        if options.language == "zh":
            # Imported here, so that an English run doesn't load the segmenter.
            from negprobe_perturbations.chinese.moving import moves

            yield from moves(sentence, options.cues)
        else:
            for probe in find_probes(sentence, options.cues):
                yield from [probe] if isinstance(probe, Skip) else _moves(probe)


def _moves(probe: Probe) -> Iterator[Variant | Skip]:
    # Moving "impossible" would move the thing negated along with its negation.
    movable = probe.cue.kind != "affixal" and " " not in probe.cue.text
    lifted = lift(probe) if movable else Skip("unmovable_cue")
    if isinstance(lifted, Skip):
        yield lifted
        return
    words, places = lifted.words, _places(probe, lifted.words)
    for position in range(len(words) + 1):
        distance = position - lifted.position
        source = " ".join([*words[:position], probe.cue.text, *words[position:]])
        # In "not not", stepping over the twin changes nothing.
        if distance and source != probe.original:
            # The cue has landed inside its scope if the last word that it passed is in it.
            passed = places[position - 1 if distance > 0 else position]
            yield probe.variant(source, distance=distance, anchor=passed)


def _places(probe: Probe, words: list[str]) -> list[Span]:
    """Locate the words in the original, whose characters they have but for the cue and spaces."""
    cue = range(probe.cue.start, probe.cue.end)
    kept = [at for at, char in enumerate(probe.original) if char != " " and at not in cue]
    ends = accumulate([len(word) - word.count(" ") for word in words], initial=0)
    return [(kept[first], kept[end - 1] + 1) for first, end in pairwise(ends)]
