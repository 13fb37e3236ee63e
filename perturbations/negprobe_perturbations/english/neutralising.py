"""Putting neutral words in the place of polarity items, by the rules of neutralising.toml."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from negprobe.protocols import Skip
from negprobe.wordlists import WordLists
from negprobe_detectors.english.phrases import expand_classes
from negprobe_perturbations.english.items import Occurrence, find_items
from negprobe_perturbations.english.patterns import Context
from negprobe_perturbations.english.removal.site import Site, is_stop

RULES = WordLists(Path(__file__).with_suffix(".toml"))
_CLASSES = RULES.table("classes")


@dataclass(frozen=True)
class _Rule:
    items: list[str]
    context: Context
    action: str
    becomes: str
    takes_before: re.Pattern[str]
    takes_after: re.Pattern[str]


def _compile(rule: dict[str, Any]) -> _Rule:
    return _Rule(
        rule["items"],
        Context.of(rule, _CLASSES),
        rule.get("action", "replace"),
        rule.get("becomes", ""),
        re.compile(f"(?:{rule.get('takes_before', '')})?$", re.IGNORECASE),
        re.compile(expand_classes(rule.get("takes_after", ""), _CLASSES), re.IGNORECASE),
    )


_REWRITES = [_compile(rule) for rule in RULES["rule"]]


def neutralise(
    sentence: str, npis: Sequence[str], only: Sequence[Occurrence] | None = None
) -> str | Skip:
    """Make each polarity use of the items neutral, or `only` these. Other uses stay."""
    # Edits go from left to right, so an item that is still to come keeps its distance from the end.
    tails = {len(sentence) - use.start for use in only or ()}
    position = 0
    while found := [use for use in find_items(sentence, npis) if use.start >= position]:
        rule = _rule_for(sentence, found[0])
        is_chosen = only is None or len(sentence) - found[0].start in tails
        if not is_chosen or (rule and rule.action == "keep"):
            position = found[0].end
            continue
        rewritten = _apply(rule, sentence, found[0]) if rule else None
        if rewritten is None:
            return Skip("no_safe_neutral")
        # A rule may take the words before its item, which moves the rest to the left.
        taken = max(0, len(sentence) - len(rewritten))
        sentence, position = rewritten, max(position, found[0].start - taken)
    return sentence


def is_polarity_use(sentence: str, occurrence: Occurrence) -> bool:
    """False for the likes of "small yet strong" and "at all costs"."""
    rule = _rule_for(sentence, occurrence)
    return rule is None or rule.action != "keep"


def _rule_for(sentence: str, occurrence: Occurrence) -> _Rule | None:
    site = Site(sentence, occurrence.start, occurrence.end)
    for rule in _REWRITES:
        if occurrence.item in rule.items and rule.context.fits(site):
            return rule
    return None


def _apply(rule: _Rule, sentence: str, occurrence: Occurrence) -> str | None:
    if rule.action == "decline":
        return None
    before = rule.takes_before.search(sentence[: occurrence.start])
    after = rule.takes_after.match(sentence, occurrence.end)
    if before is None or after is None:
        return None
    site = Site(sentence, before.start(), after.end())
    return site.replace(after.expand(rule.becomes)) if rule.becomes else _drop(site)


def _drop(site: Site) -> str | None:
    if not is_stop(site.next):
        return site.delete()
    # "Yet." has nothing else to say.
    if is_stop(site.previous):
        return None
    return site.left.rstrip() + site.right
