"""What licenses a polarity item, by the rules of licensing.toml."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from negprobe.protocols import Cue
from negprobe.wordlists import WordLists
from negprobe_perturbations.english import neutralising
from negprobe_perturbations.english.items import Occurrence
from negprobe_perturbations.english.patterns import Context
from negprobe_perturbations.english.probes import DETECTOR
from negprobe_perturbations.english.removal.site import Site

RULES = WordLists(Path(__file__).with_suffix(".toml"))
_CLASSES = neutralising.RULES.table("classes") | RULES.table("classes")


@dataclass(frozen=True)
class _Rule:
    items: Sequence[str] | None
    context: Context

    def fits(self, item: str, site: Site) -> bool:
        return (self.items is None or item in self.items) and self.context.fits(site)


_COMPILED = {
    kind: [_Rule(rule.get("items"), Context.of(rule, _CLASSES)) for rule in RULES[kind]]
    for kind in ("free", "not_by_cue", "licensor")
}


def is_free(sentence: str, occurrence: Occurrence) -> bool:
    """Say whether the item needs no licensor, like the "any" of "take any seat you like"."""
    return _any_fits("free", occurrence, _marked(sentence, occurrence))


def is_licensed(sentence: str, occurrence: Occurrence) -> bool:
    """Say whether a question, a condition, a superlative or the like accounts for the item."""
    return _any_fits("licensor", occurrence, _marked(sentence, occurrence))


def depends_on(cue: Cue, sentence: str, occurrence: Occurrence) -> bool:
    """Say whether the cue licenses the item, and nothing else would if the cue were gone."""
    if occurrence.start < cue.end:
        return False
    return not _any_fits("not_by_cue", occurrence, _marked(sentence, occurrence, cue))


def _any_fits(kind: str, occurrence: Occurrence, site: Site) -> bool:
    return any(rule.fits(occurrence.item, site) for rule in _COMPILED[kind])


def _marked(sentence: str, occurrence: Occurrence, removed: Cue | None = None) -> Site:
    """Give the item's site, with the rules' tokens in place of the negations before it."""
    left = sentence[: occurrence.start]
    for cue in reversed(DETECTOR.detect(sentence).cues):
        if cue.end > occurrence.start or cue.kind == "idiom":
            continue
        if cue == removed:
            token = "_cue_" if cue.kind == "clausal" else "_word_"
        # An affix reaches beyond its word only before a complement: "unable to find any".
        elif cue.kind == "affixal" and not left.startswith((" to ", " that "), cue.end):
            continue
        else:
            token = "_not_"
        left = f"{left[: cue.start]} {token} {left[cue.end :]}"
    length = occurrence.end - occurrence.start
    return Site(left + sentence[occurrence.start :], len(left), len(left) + length)
