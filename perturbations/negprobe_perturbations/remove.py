"""Experiment 2 of Trinh (2021)."""

from collections.abc import Iterator

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.probes import Lifted, Probe, find_probes, lift
from negprobe_perturbations.english.removal import remove_cue
from negprobe_perturbations.english.removal.particle import is_elliptical, join_words
from negprobe_perturbations.english.removal.site import Site


class Remove:
    """Delete the cue."""

    name = "remove"
    action = "deleting the cue"
    originals = "negated"
    control = "remove-control"
    languages = ("en", "ja", "zh")

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        # Imported here, so that an English run loads neither MeCab nor the Chinese segmenter.
        if options.language == "ja":
            from negprobe_perturbations.japanese import removal as japanese

            yield from japanese.removals(sentence, options.cues)
        elif options.language == "zh":
            from negprobe_perturbations.chinese import removal as chinese

            yield from chinese.removals(sentence, options.cues)
        else:
            for probe in find_probes(sentence, options.cues):
                yield probe if isinstance(probe, Skip) else without_cue(probe, options)


def without_cue(probe: Probe, options: ProbeOptions, keep_npis: bool = False) -> Variant | Skip:
    if not probe.is_not:
        source = remove_cue(probe.original, probe.cue, keep_npis=keep_npis)
        return probe.variant(source) if source else Skip("no_safe_removal")
    lifted = lift(probe)
    if isinstance(lifted, Skip):
        return lifted
    site = Site(probe.original, probe.cue.start, probe.cue.end)
    source = None if is_elliptical(site) and not options.literal else closed_up(lifted, options)
    return probe.variant(source) if source else Skip("no_safe_removal")


def closed_up(lifted: Lifted, options: ProbeOptions) -> str | None:
    """Give the sentence without the lifted word, or None if its article can't be mended."""
    if options.literal:
        return " ".join(lifted.words)
    return join_words(lifted.words, lifted.position)
