"""Does a polarity item alone make a model invent a negation?"""

from collections.abc import Iterator, Sequence

from negprobe.protocols import Metric, ProbeOptions, Skip, Variant
from negprobe_perturbations.english.items import find_items
from negprobe_perturbations.english.licensing import is_free, is_licensed
from negprobe_perturbations.english.neutralising import is_polarity_use, neutralise
from negprobe_perturbations.english.probes import skip_unless_affirmative

NEGATION_INVENTED = Metric(
    "negation_invented",
    "Negation invented",
    "the translation becomes negated",
    lambda rows: rows.negated,
    good="lower",
    original_negated=False,
)


class LicensedNpi:
    """Compare a sentence that has a polarity item and no negation with its neutral form."""

    name = "npi-licensed"
    action = "adding a polarity item"
    originals = "affirmative"
    metrics = (NEGATION_INVENTED,)
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        yield _variant(sentence, options.npis)


def _variant(sentence: str, npis: Sequence[str]) -> Variant | Skip:
    found = find_items(sentence, npis)
    if not found:
        return Skip("no_npi")
    if skip := skip_unless_affirmative(sentence):
        return skip
    uses = [use for use in found if is_polarity_use(sentence, use) and not is_free(sentence, use)]
    if not uses:
        return Skip("not_polarity_use")
    licensed = [occurrence for occurrence in uses if is_licensed(sentence, occurrence)]
    if not licensed:
        return Skip("no_licensor")
    baseline = neutralise(sentence, npis, only=licensed)
    if isinstance(baseline, Skip):
        return baseline
    return Variant(original=baseline, source=sentence, npi=licensed[0].item)
