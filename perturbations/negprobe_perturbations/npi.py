"""Experiment 3 of Trinh (2021)."""

from collections.abc import Iterator, Sequence

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.items import find_items
from negprobe_perturbations.english.probes import Probe, find_probes
from negprobe_perturbations.remove import without_cue


class RemoveWithNpi:
    """Delete the cue in sentences that hold a negative polarity item."""

    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        for probe in find_probes(sentence, options.cues):
            yield probe if isinstance(probe, Skip) else _removal(probe, options.npis)


def _removal(probe: Probe, npis: Sequence[str]) -> Variant | Skip:
    item = _nearest_item(probe, npis)
    if item is None:
        return Skip("no_npi")
    variant = without_cue(probe, item)
    # Removing "neither" also rewrites its "nor", which leaves no item to test.
    lost = isinstance(variant, Variant) and not find_items(variant.source, [item])
    return Skip("no_npi") if lost else variant


def _nearest_item(probe: Probe, npis: Sequence[str]) -> str | None:
    """The first item after the cue, where items are licensed, or else the last one before it."""
    cue = probe.cue
    found = [
        (one.start < cue.start, abs(one.start - cue.start), -len(one.item), one.item)
        for one in find_items(probe.original, npis)
        if one.end <= cue.start or one.start >= cue.end
    ]
    return min(found)[-1] if found else None
