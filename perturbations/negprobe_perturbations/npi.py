"""Experiment 3 of Trinh (2021)."""

import re
from collections.abc import Iterator, Sequence

from negprobe.protocols import ProbeOptions, Skip, Variant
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
    lost = isinstance(variant, Variant) and not _pattern(item).search(variant.source)
    return Skip("no_npi") if lost else variant


def _nearest_item(probe: Probe, npis: Sequence[str]) -> str | None:
    """The first item after the cue, where items are licensed, or else the last one before it."""
    cue = probe.cue
    found = [
        (match.start() < cue.start, abs(match.start() - cue.start), -len(item), item)
        for item in npis
        for match in _pattern(item).finditer(probe.original)
        if match.end() <= cue.start or match.start() >= cue.end
    ]
    return min(found)[-1] if found else None


def _pattern(item: str) -> re.Pattern[str]:
    # Not inside a compound: "ever-changing" holds no item.
    return re.compile(rf"(?<!\w)(?<!\w-){re.escape(item)}(?!-?\w)", re.IGNORECASE)
