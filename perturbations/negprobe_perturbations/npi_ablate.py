"""The counterfactual of `npi`: is it the stranded item that keeps a translation negative?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.neutralising import neutralise
from negprobe_perturbations.npi import Removal, removals


class AblateNpi:
    """Delete the cue as npi does, and make the polarity items that it licensed neutral."""

    name = "npi-ablate"
    action = "deleting the cue and neutralising the item"
    originals = "negated"
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        for removal in removals(sentence, options):
            yield removal if isinstance(removal, Skip) else _ablate(removal, options.npis)


def _ablate(removal: Removal, npis: Sequence[str]) -> Variant | Skip:
    if isinstance(removal.stranded, Skip):
        return removal.stranded
    source = neutralise(removal.variant.source, npis, only=removal.stranded)
    return source if isinstance(source, Skip) else replace(removal.variant, source=source)
