"""Experiment 3 of Trinh (2021)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.items import Occurrence, find_items
from negprobe_perturbations.english.licensing import depends_on, is_free
from negprobe_perturbations.english.neutralising import is_polarity_use
from negprobe_perturbations.english.probes import Probe, find_probes
from negprobe_perturbations.remove import without_cue


class RemoveWithNpi:
    """Delete a cue that licenses a negative polarity item."""

    name = "npi"
    action = "deleting the cue beside a polarity item"
    originals = "negated"
    control = "npi-ablate"
    baseline = "remove"
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        for removal in removals(sentence, options):
            yield removal if isinstance(removal, Skip) else removal.variant


@dataclass(frozen=True)
class Removal:
    variant: Variant
    stranded: list[Occurrence] | Skip
    """The items in the variant that the cue licensed. Only a literal removal may have none."""


def removals(sentence: str, options: ProbeOptions) -> Iterator[Removal | Skip]:
    for probe in find_probes(sentence, options.cues):
        yield probe if isinstance(probe, Skip) else _removal(probe, options)


def _removal(probe: Probe, options: ProbeOptions) -> Removal | Skip:
    cue = probe.cue
    items = [
        item
        for item in find_items(probe.original, options.npis)
        if item.start >= cue.end or item.end <= cue.start
    ]
    if not items:
        return Skip("no_npi")
    variant = without_cue(probe, options, keep_npis=True)
    if isinstance(variant, Skip):
        return variant
    places = _places(items, variant.source, options.npis)
    uses = [
        item
        for item, place in places.items()
        if is_polarity_use(variant.source, place) and not is_free(probe.original, item)
    ]
    licensed = [item for item in uses if depends_on(cue, probe.original, item)]
    # Removing "neither" also rewrites its "nor", which leaves no item to test.
    skip = Skip("not_licensed_by_cue" if uses else "not_polarity_use" if places else "no_npi")
    if not (licensed or options.literal):
        return skip
    item = licensed[0] if licensed else _nearest(items, probe)
    variant = replace(variant, npi=item.item, anchor=(item.start, item.end))
    return Removal(variant, [places[item] for item in licensed] or skip)


def _places(
    items: list[Occurrence], source: str, npis: Sequence[str]
) -> dict[Occurrence, Occurrence]:
    """Find the original's items again in the variant, as far as the removal has left them."""
    unmatched = find_items(source, npis)
    places = {}
    # From the right, since a removal may write a new item, "either", in the place of its cue.
    for item in reversed(items):
        if same := [place for place in unmatched if place.item == item.item]:
            places[item] = same[-1]
            unmatched.remove(same[-1])
    return dict(reversed(places.items()))


def _nearest(items: list[Occurrence], probe: Probe) -> Occurrence:
    """Find the first item after the cue, or else the last before it."""
    following = [item for item in items if item.start >= probe.cue.end]
    return following[0] if following else max(items, key=lambda item: (item.start, item.end))
