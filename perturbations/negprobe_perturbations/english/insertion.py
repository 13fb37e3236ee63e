"""Where "not" can go in an affirmative sentence, by the patterns of insertion.toml."""

import re
from dataclasses import dataclass
from pathlib import Path

from negprobe.protocols import Skip
from negprobe.wordlists import WordLists
from negprobe_detectors.english.phrases import expand_classes
from negprobe_perturbations.english.patterns import Context
from negprobe_perturbations.english.removal.site import Site

RULES = WordLists(Path(__file__).with_suffix(".toml"))
_CLASSES = RULES.table("classes")
_MAIN_CLAUSE = re.compile(expand_classes(RULES["main_clause"], _CLASSES))
_AUXILIARY = re.compile(expand_classes(r"\b{aux}\b|\w{clitic}\b", _CLASSES), re.IGNORECASE)
_POSITIVE_ITEM = re.compile(expand_classes(r"\b{positive_item}(?![\w-])", _CLASSES), re.IGNORECASE)
_OBSTACLES = [Context.of(rule, _CLASSES) for rule in RULES["obstacle"]]
_READINGS = [
    (rule["forms"], Context.of(rule, _CLASSES), rule.get("written")) for rule in RULES["reading"]
]


@dataclass(frozen=True)
class Slot:
    """The sentence, cut after its auxiliary, which is written out."""

    left: str
    right: str


def find_slot(sentence: str) -> Slot | Skip:
    if "?" in sentence:
        return Skip("question")
    match = _MAIN_CLAUSE.match(sentence)
    if match is None:
        return Skip("no_plain_subject" if _AUXILIARY.search(sentence) else "no_auxiliary")
    site = Site(sentence, *match.span(match.lastgroup or 0))
    if _POSITIVE_ITEM.search(sentence):
        return Skip("positive_item")
    if any(obstacle.fits(site) for obstacle in _OBSTACLES):
        return Skip("no_safe_insertion")
    for forms, context, written in _READINGS:
        if site.text in forms and context.fits(site):
            return Slot(site.left + (f" {written}" if written else site.text), site.right)
    return Skip("ambiguous_contraction" if site.text in ("'s", "'d") else "no_auxiliary")
