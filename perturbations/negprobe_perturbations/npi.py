"""Experiment 3 of Trinh (2021)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.items import Occurrence, find_items
from negprobe_perturbations.english.probes import Probe, find_probes
from negprobe_perturbations.remove import without_cue


class RemoveWithNpi:
    """Delete the cue in sentences that hold a negative polarity item."""

    name = "npi"
    action = "deleting the cue beside a polarity item"
    originals = "negated"
    control = "npi-ablate"
    baseline = "remove"
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        for probe in find_probes(sentence, options.cues):
            yield probe if isinstance(probe, Skip) else _removal(probe, options)


def _removal(probe: Probe, options: ProbeOptions) -> Variant | Skip:
    found = _nearest_item(probe, options.npis)
    if found is None:
        return Skip("no_npi")
    variant = without_cue(probe, options, found.item)
    if isinstance(variant, Skip):
        return variant
    # Removing "neither" also rewrites its "nor", which leaves no item to test.
    lost = not find_items(variant.source, [found.item])
    return Skip("no_npi") if lost else replace(variant, anchor=(found.start, found.end))


def _nearest_item(probe: Probe, npis: Sequence[str]) -> Occurrence | None:
    """Find the first item after the cue, where items are licensed, or else the last before it."""
    items = find_items(probe.original, npis)
    if following := [item for item in items if item.start >= probe.cue.end]:
        return following[0]
    preceding = [item for item in items if item.end <= probe.cue.start]
    return max(preceding, key=lambda item: (item.start, item.end), default=None)
