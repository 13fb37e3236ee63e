"""From sentences to the variants that will be translated, with a count of what was left out."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from negprobe import defaults
from negprobe.corpus import normalise
from negprobe.errors import NegprobeError, unknown, warn
from negprobe.languages import written_in
from negprobe.plugins import load_perturbation, plugin_name
from negprobe.protocols import Perturbation, ProbeOptions, Skip, Variant

CUE_SETS = ("not", "contractions", "all")

# A sentence's shuffled variants grow with the square of its length.
MAX_WORDS = 250
MAX_CHARACTERS = 5_000

VARIANT_COLUMNS = {
    "sentence_id": "int64",
    "cue_index": "int64",
    "perturbation": "str",
    "distance": "Int64",
    "npi": "str",
    "other_cues": "int64",
    "original": "str",
    "source": "str",
}

Perturbations = str | Perturbation | Iterable[str | Perturbation]


@dataclass(frozen=True)
class Design:
    """Which variants to make."""

    perturbations: Mapping[str, Perturbation]
    options: ProbeOptions
    limit: int | None
    seed: int


@dataclass(frozen=True)
class Probes:
    variants: pd.DataFrame
    """One row a variant, with `VARIANT_COLUMNS`."""
    counts: dict[str, Any]


def probe_options(language: str, cues: str, npi: str | Iterable[str] | None) -> ProbeOptions:
    if cues not in CUE_SETS:
        raise unknown("set of cues", cues, CUE_SETS)
    lists = defaults.NPIS if npi is None else [npi] if isinstance(npi, str) else npi
    items = (normalise(item).lower() for entry in lists for item in entry.split(","))
    npis = tuple(dict.fromkeys(filter(None, items)))
    if not npis:
        raise NegprobeError("--npi is empty; give items separated by commas, as in 'ever,at all'")
    return ProbeOptions(language, cues, npis)


def make_design(
    perturb: Perturbations, options: ProbeOptions, limit: int | None, seed: int
) -> Design:
    choices = (
        [perturb] if isinstance(perturb, str) or not isinstance(perturb, Iterable) else perturb
    )
    perturbations = {}
    for choice in choices:
        name = plugin_name(choice)
        if name in perturbations and not isinstance(choice, str):
            raise NegprobeError(f"two perturbations are called {name!r}; give each its own `name`")
        perturbations[name] = perturbation = load_perturbation(choice)
        if options.language not in perturbation.languages:
            raise NegprobeError(
                f"the perturbation {name!r} can't probe {options.language!r} sentences; "
                f"use a pair from {', '.join(perturbation.languages)}"
            )
    if not perturbations:
        raise NegprobeError("no perturbation was named; give one, such as shuffle")
    if limit is not None and limit < 1:
        raise NegprobeError(f"--limit is {limit}; give a number from 1")
    return Design(perturbations, replace(options, seed=int(seed)), limit and int(limit), int(seed))


def make_probes(sentences: Sequence[str], design: Design) -> Probes:
    """Perturb the sentences. With a limit, they are tried in random order until it is reached."""
    order = list(range(len(sentences)))
    if design.limit:
        random.Random(design.seed).shuffle(order)
    tallies = {name: _Tally() for name in design.perturbations}
    overall = _Tally()
    records: dict[int, list[dict[str, Any]]] = {}
    for index in order:
        drawn = design.limit is None or overall.probed < design.limit
        everything: list[Variant | Skip] = []
        for name, perturbation in design.perturbations.items():
            outcomes = _outcomes(sentences[index], perturbation, design.options, drawn)
            tallies[name].add(outcomes)
            everything += outcomes
            for outcome in outcomes:
                if isinstance(outcome, Variant):
                    record = {"sentence_id": index + 1, "perturbation": name, **vars(outcome)}
                    records.setdefault(index, []).append(record)
        overall.add(everything)
    _require_probes(sentences, design, overall, tallies)
    variants = pd.DataFrame(
        [record for index in sorted(records) for record in records[index]],
        columns=list(VARIANT_COLUMNS),
    )
    counts = {
        "read": len(sentences),
        "probed": overall.probed,
        "skipped": dict(overall.skipped.most_common()),
        "perturbations": {name: tally.as_dict() for name, tally in tallies.items()},
    }
    return Probes(variants.astype(VARIANT_COLUMNS), counts)


def describe_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items()) or "none"


class _Tally:
    """Each sentence is probed, or skipped for one reason; a probed one may have skipped cues."""

    def __init__(self) -> None:
        self.probed = 0
        self.skipped: Counter[str] = Counter()
        self.skipped_cues: Counter[str] = Counter()

    def add(self, outcomes: Sequence[Variant | Skip]) -> None:
        reasons = [outcome.reason for outcome in outcomes if isinstance(outcome, Skip)]
        if len(reasons) < len(outcomes):
            self.probed += 1
            self.skipped_cues.update(reasons)
        else:
            self.skipped["not_drawn" if "not_drawn" in reasons else reasons[0]] += 1

    def as_dict(self) -> dict[str, Any]:
        return {
            "probed": self.probed,
            "skipped": dict(self.skipped.most_common()),
            "skipped_cues": dict(self.skipped_cues.most_common()),
        }


def _outcomes(
    sentence: str, perturbation: Perturbation, options: ProbeOptions, drawn: bool
) -> list[Variant | Skip]:
    if len(sentence) > MAX_CHARACTERS or len(sentence.split()) > MAX_WORDS:
        return [Skip("too_long")]
    if not (text := normalise(sentence)):
        return [Skip("blank")]
    outcomes = list(perturbation.perturb(text, options)) or [Skip("no_variant")]
    if not drawn and any(isinstance(outcome, Variant) for outcome in outcomes):
        return [Skip("not_drawn")]
    return outcomes


def _require_probes(
    sentences: Sequence[str], design: Design, overall: _Tally, tallies: Mapping[str, _Tally]
) -> None:
    if not sentences:
        raise NegprobeError("the input is empty; give at least one sentence")
    if not overall.probed:
        remedy = "give sentences with a negation, or widen --cues"
        if not written_in(sentences[:100], design.options.language):
            remedy = f"the input should be in {design.options.language!r}"
        elif "no_npi" in overall.skipped:
            remedy = "give negated sentences with a negative polarity item, or change --npi"
        raise NegprobeError(
            f"no negated sentence to probe (skipped: {describe_counts(overall.skipped)}); {remedy}"
        )
    for name, tally in tallies.items():
        if not tally.probed:
            warn(f"{name} has no sentence to probe (skipped: {describe_counts(tally.skipped)})")
