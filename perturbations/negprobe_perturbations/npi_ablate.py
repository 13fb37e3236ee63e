"""The counterfactual of `npi`: is it the stranded item that keeps a translation negative?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.items import find_items
from negprobe_perturbations.english.neutralising import neutralise
from negprobe_perturbations.npi import RemoveWithNpi


class AblateNpi:
    """Delete the cue as npi does, and make the polarity items neutral."""

    name = "npi-ablate"
    action = "deleting the cue and neutralising the item"
    originals = "negated"
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        for outcome in RemoveWithNpi().perturb(sentence, options):
            yield outcome if isinstance(outcome, Skip) else _ablate(outcome, options.npis)


def _ablate(paired: Variant, npis: Sequence[str]) -> Variant | Skip:
    source = neutralise(paired.source, npis)
    if isinstance(source, Skip):
        return source
    # Results are broken down by the row's item, so that one must be among those that went.
    assert paired.npi is not None
    if len(find_items(source, [paired.npi])) >= len(find_items(paired.source, [paired.npi])):
        return Skip("not_polarity_use")
    return replace(paired, source=source)
