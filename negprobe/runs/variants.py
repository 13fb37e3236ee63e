"""From sentences to the variants that will be translated, with a count of what was left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import pandas as pd

from negprobe.defaults import MAX_CHARACTERS, MAX_WORDS
from negprobe.errors import NegprobeError, describe_counts, escape_controls, warn
from negprobe.languages import written_in
from negprobe.plugins import detectors_by_language, load_detector
from negprobe.protocols import Perturbation, ProbeOptions, Skip, Variant
from negprobe.reading.text import normalise
from negprobe.runs.design import Design
from negprobe.runs.sampling import draw_up_to
from negprobe.runs.settings import PerturbationCounts, SentenceCounts, SkippedLine
from negprobe.runs.spool import PART_ROWS, Spool

_REVIEWED = 5_000
_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 200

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
SPAN_COLUMNS = dict.fromkeys(["cue_start", "cue_end", "anchor_start", "anchor_end"], "Int64")


@dataclass(frozen=True)
class Probes:
    variants: Spool
    """One row a variant, with `VARIANT_COLUMNS`, `original_has_cue` and `as_written`."""
    counts: SentenceCounts

    def originals(self) -> list[str]:
        """The probed sentences, or a few thousand of them, for a model to review."""
        step = self.counts["probed"] // _REVIEWED + 1
        parts = self.variants.parts(["sentence_id", "original"])
        firsts = (part.drop_duplicates("sentence_id").original for part in parts)
        return [original for first in firsts for original in first[::step]]


def make_probes(sentences: Sequence[str], design: Design, spans: bool = False) -> Probes:
    """Perturb the sentences, keeping no more than a part of the variants in memory."""

    def can_be_probed(index: int) -> bool:
        written = _written(sentences[index])
        return any(
            isinstance(outcome, Variant)
            for perturbation in design.perturbations.values()
            for outcome in _outcomes(written, perturbation, design.options)
        )

    drawn = draw_up_to(design.limit, len(sentences), design.seed, can_be_probed)
    texts = sentences if design.limit is None else (sentences[index] for index in drawn)
    tallies = {name: _Tally() for name in design.perturbations}
    overall = _Tally()
    examples: dict[str, list[SkippedLine]] = {}
    polarity_of = _polarity_reader(design)

    def parts() -> Iterator[pd.DataFrame]:
        records: list[dict[str, Any]] = []
        for index, sentence in zip(drawn, texts, strict=True):
            everything: list[Variant | Skip] = []
            written = _written(sentence)
            for name, perturbation in design.perturbations.items():
                outcomes = _outcomes(written, perturbation, design.options)
                tallies[name].add(outcomes)
                everything += outcomes
                place = {"sentence_id": index + 1, "perturbation": name}
                records += (
                    place
                    | vars(outcome)
                    | polarity_of(name, outcome)
                    | _rewritten(written, outcome)
                    for outcome in outcomes
                    if isinstance(outcome, Variant)
                )
            overall.add(everything)
            for reason in dict.fromkeys(
                skip.reason for skip in everything if isinstance(skip, Skip)
            ):
                if len(lines := examples.setdefault(reason, [])) < _EXAMPLES:
                    lines.append(_example(index, sentence))
            if len(records) >= PART_ROWS:
                yield _table(records, spans)
                records = []
        yield _table(records, spans)

    variants = Spool.write(parts())
    if not_drawn := len(sentences) - len(drawn):
        for tally in [overall, *tallies.values()]:
            tally.skipped["not_drawn"] = not_drawn
        taken = set(drawn)
        left_out = islice(
            (index for index in range(len(sentences)) if index not in taken), _EXAMPLES
        )
        examples["not_drawn"] = [_example(index, sentences[index]) for index in left_out]
    _require_probes(sentences, design, overall, tallies)
    counts: SentenceCounts = {
        "read": len(sentences),
        "probed": overall.probed,
        "skipped": dict(overall.skipped.most_common()),
        "perturbations": {name: tally.as_dict() for name, tally in tallies.items()},
        "skipped_examples": examples,
    }
    return Probes(variants, counts)


def _example(index: int, sentence: str) -> SkippedLine:
    cut = "…" if len(sentence) > _EXAMPLE_CHARACTERS else ""
    return {"line": index + 1, "text": escape_controls(sentence[:_EXAMPLE_CHARACTERS]) + cut}


def _rewritten(written: str | Skip, variant: Variant) -> dict[str, Any]:
    """Keep the input's line where the row has it in other words, such as "can not" for "can't"."""
    return {"as_written": None if written in (variant.original, variant.source) else written}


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
            self.skipped[reasons[0]] += 1

    def as_dict(self) -> PerturbationCounts:
        return {
            "probed": self.probed,
            "skipped": dict(self.skipped.most_common()),
            "skipped_cues": dict(self.skipped_cues.most_common()),
        }


def _polarity_reader(design: Design) -> Callable[[str, Variant], dict[str, Any]]:
    """Whether a variant's original is negated: as its perturbation declares, or as detected."""
    language, experiments = design.options.language, design.definitions.experiments
    is_needed = any(experiment.originals is None for experiment in experiments.values())
    has_detector = "default" in detectors_by_language().get(language, [])
    detector = load_detector("default", language) if is_needed and has_detector else None
    detect = lru_cache(maxsize=8)(detector.detect) if detector else None

    def polarity_of(perturbation: str, variant: Variant) -> dict[str, Any]:
        if declared := experiments[perturbation].originals:
            return {"original_has_cue": declared == "negated"}
        if detect is None:
            return {"original_has_cue": None}
        count = detect(variant.original).count
        return {
            "original_has_cue": count > 0,
            "other_cues": variant.other_cues or max(0, count - 1),
        }

    return polarity_of


def _table(records: list[dict[str, Any]], spans: bool) -> pd.DataFrame:
    columns = VARIANT_COLUMNS | {"original_has_cue": "boolean", "as_written": "str"}
    table = pd.DataFrame(records, columns=list(columns)).astype(columns)
    if not spans:
        return table
    places = [
        [*(record["cue"] or [None] * 2), *(record["anchor"] or [None] * 2)] for record in records
    ]
    return table.join(pd.DataFrame(places, columns=list(SPAN_COLUMNS)).astype(SPAN_COLUMNS))


def _written(sentence: str) -> str | Skip:
    """Give a line as the perturbations get it, or the reason why none of them does."""
    if len(sentence) > MAX_CHARACTERS or len(sentence.split()) > MAX_WORDS:
        return Skip("too_long")
    return normalise(sentence) or Skip("blank")


def _outcomes(
    written: str | Skip, perturbation: Perturbation, options: ProbeOptions
) -> list[Variant | Skip]:
    if isinstance(written, Skip):
        return [written]
    return list(perturbation.perturb(written, options)) or [Skip("no_variant")]


def _require_probes(
    sentences: Sequence[str], design: Design, overall: _Tally, tallies: Mapping[str, _Tally]
) -> None:
    if not sentences:
        raise NegprobeError("the input is empty; give at least one sentence")
    if not overall.probed:
        kind, remedy = "negated sentence", "give sentences with a negation, or widen --cues"
        if all(
            experiment.originals == "affirmative"
            for experiment in design.definitions.experiments.values()
        ):
            kind, remedy = "sentence", "give affirmative sentences of the kind that it takes"
        if not written_in(sentences[:100], design.options.language):
            remedy = f"the input should be in {design.options.language!r}"
        elif {"no_npi", "not_licensed_by_cue"} & overall.skipped.keys() and kind != "sentence":
            remedy = "give negated sentences with a negative polarity item, or change --npi"
        raise NegprobeError(
            f"no {kind} to probe (skipped: {describe_counts(overall.skipped)}); {remedy}"
        )
    for name, tally in tallies.items():
        if not tally.probed:
            warn(f"{name} has no sentence to probe (skipped: {describe_counts(tally.skipped)})")
