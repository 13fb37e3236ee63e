"""Whether an item passed, judged by the negations that a detector finds in its translations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from negprobe.checks.items import FREE_NPI, SIDES, CheckItem, item_table
from negprobe.files import ASSETS
from negprobe.languages.descriptions import described
from negprobe.plugins import detect_all
from negprobe.protocols import Detection, Detector, Span, Translation
from negprobe.wordlists import WordLists

ERRORS = ("dropped", "invented", "unusable")
Outcome = Literal["passed", "dropped", "invented", "unusable"]

LEXICAL_NEGATIVES = ASSETS / "suite" / "lexical-negatives.toml"
_LISTS = WordLists(LEXICAL_NEGATIVES)


@dataclass(frozen=True)
class Negations:
    """What one translation has."""

    overt: int
    """The clausal and affixal negations."""
    affixal: int
    lexical: int
    """Words such as 嫌い or verboten, which may stand for a negation but need not."""
    spans: tuple[Span, ...]

    @classmethod
    def of(cls, text: str, detection: Detection, language: str) -> "Negations":
        cues = [cue for cue in detection.cues if cue.kind != "idiom"]
        kinds = [cue.kind for cue in cues]
        # Some detectors count their lexical cues, and some only list them.
        overt = min(detection.count, len(kinds) - kinds.count("lexical")) if cues else None
        spans = [(cue.start, cue.end) for cue in cues]
        listed = [
            (start, end)
            for start, end in _lexical_negatives(text, language)
            if not any(start < cue_end and cue_start < end for cue_start, cue_end in spans)
        ]
        return cls(
            detection.count if overt is None else overt,
            kinds.count("affixal"),
            kinds.count("lexical") + len(listed),
            tuple(sorted([*spans, *listed])),
        )


def _lexical_negatives(text: str, language: str) -> list[Span]:
    if described(language).lexical_negatives:
        return described(language).find_lexical_negatives(text)
    patterns = "|".join(_LISTS.entries.get(language, []))
    return [match.span() for match in re.finditer(patterns, text, re.I)] if patterns else []


def outcome_of(item: CheckItem, negative: Negations, affirmative: Negations) -> tuple[Outcome, str]:
    """Return the outcome, and the side whose translation is at fault or else an empty text.

    The negative side must have exactly one negation more than the affirmative side. A word that
    both translations have tells nothing about that negation: 不具合 (fault) on both sides is not
    an invented negation, and 禁止 (forbidden) on both sides doesn't stand for the item's.
    """
    step = 0 if FREE_NPI in item.phenomena else 1
    shared_affixes = min(negative.affixal, affirmative.affixal)
    shared_lexical = min(negative.lexical, affirmative.lexical)

    def surplus(found: Negations, wanted: int) -> int:
        most = found.overt + found.lexical - shared_lexical
        return max(0, found.overt - wanted) + min(0, most - wanted)

    # How many negations the affirmative side's translation may rightly have.
    fewest = max(0, item.other_negations - shared_lexical)
    most = item.other_negations + item.optional_negations + shared_affixes
    readings = [
        (surplus(negative, count + step), surplus(affirmative, count))
        for count in range(fewest, most + 1)
    ]
    # Where two readings fit equally, an affix on both sides is the item's own only in `affix`.
    if "affix" not in item.phenomena:
        readings.reverse()
    best = min(readings, key=lambda reading: sum(map(abs, reading)))
    faults = dict(zip(SIDES, best, strict=True))
    if short := [side for side, fault in faults.items() if fault < 0]:
        return "dropped", short[0]
    if over := [side for side, fault in faults.items() if fault > 0]:
        return "invented", over[-1]
    return "passed", ""


def make_rows(
    items: Sequence[CheckItem],
    translations: Sequence[Mapping[str, Translation]],
    detector: Detector | None,
    language: str,
) -> pd.DataFrame:
    """Give a row for each item. `translations` has those of each item, by side.

    With no detector nothing is counted, and every usable item passes until a judge has read it.
    """
    results = (result for sides in translations for result in sides.values())
    usable = list({result.text: None for result in results if result.status == "ok"})
    detections = zip(usable, detect_all(detector, usable), strict=True) if detector else []
    found = {text: Negations.of(text, detection, language) for text, detection in detections}
    records = [_record(item, sides, found) for item, sides in zip(items, translations, strict=True)]
    counts = {f"{side}_cue_count": "Int64" for side in SIDES}
    return pd.concat([item_table(items), pd.DataFrame(records).astype(counts)], axis="columns")


def _record(
    item: CheckItem, results: Mapping[str, Translation], found: Mapping[str, Negations]
) -> dict[str, object]:
    usable = {side: found.get(one.text) for side, one in results.items() if one.status == "ok"}
    outcome: Outcome = "passed"
    faulty_side = ""
    if unusable := [side for side in SIDES if side not in usable]:
        outcome, faulty_side = "unusable", unusable[0]
    elif (negative := usable["negative"]) and (affirmative := usable["affirmative"]):
        outcome, faulty_side = outcome_of(item, negative, affirmative)
    record: dict[str, object] = {"outcome": outcome, "faulty_side": faulty_side}
    for side, result in results.items():
        negations = usable.get(side)
        spans = negations.spans if negations else ()
        record |= {
            f"{side}_translation": result.text,
            f"{side}_status": result.status,
            f"{side}_cue_count": negations and negations.overt,
            f"{side}_cue_spans": " ".join(f"{start}-{end}" for start, end in spans),
        }
    return record
