"""The rules of data/english.toml, which give a word or phrase its kind from its neighbours."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from negprobe.protocols import CueKind
from negprobe.wordlists import WordLists
from negprobe_detectors.english.tokens import is_contraction

CONTRACTION = "n't"
"""In a rule, stands for every contraction."""
_WINDOW = 16
"""How many tokens a rule sees on each side, which keeps the time linear in the text's length."""


@dataclass(frozen=True)
class Rule:
    words: list[str]
    kind: CueKind
    before: str | None
    after: str | None

    def applies(self, words: list[str], start: int) -> bool:
        end = start + len(self.words)
        if words[start + 1 : end] != self.words[1:]:
            return False
        if self.after:
            right = " ".join([*words[end : end + _WINDOW], "</s> "])
            if not _compiled(self.after).match(right):
                return False
        if not self.before:
            return True
        opening = " <s>" if start <= _WINDOW else ""
        left = " ".join([opening, *words[max(0, start - _WINDOW) : start]])
        return _compiled(self.before).search(left) is not None


class Phrases:
    def __init__(self, lists: WordLists) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        classes = lists.table("classes")
        for entry in lists["rule"]:
            before, after = entry.get("before"), entry.get("after")
            before = before and f" (?:{expand_classes(before, classes)})$"
            after = after and f"(?:{expand_classes(after, classes)}) "
            for phrase in entry["cues"]:
                words = phrase.split()
                self._rules[words[0]].append(Rule(words, entry["kind"], before, after))
        phrases = [rule.words for rules in self._rules.values() for rule in rules]
        alone = {words[0] for words in phrases if len(words) == 1}
        self._keywords = alone | {words[0] for words in phrases if alone.isdisjoint(words)}

    def is_keyword(self, word: str) -> bool:
        """Every rule's cue holds a keyword, as "to say nothing of" holds "nothing"."""
        return word in self._keywords or is_contraction(word)

    def may_begin(self, word: str) -> bool:
        return word in self._rules or is_contraction(word)

    def match(self, words: list[str], start: int) -> Rule | None:
        """Find the first rule whose cue begins at `start`. Rules for "can't" precede "n't"."""
        word = words[start]
        rules = self._rules.get(word, [])
        if is_contraction(word):
            rules = rules + self._rules[CONTRACTION]
        for rule in rules:
            if rule.applies(words, start):
                return rule
        return None


def expand_classes(pattern: str, classes: Mapping[str, str]) -> str:
    """Write out each {class} of a pattern. A long pattern may be broken into lines at its bars."""
    whole = re.sub(r"\|?\n", "|", pattern.strip("\n"))
    return re.sub(
        r"\{([a-z_]+)\}", lambda name: f"(?:{expand_classes(classes[name[1]], classes)})", whole
    )


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A pattern is compiled on first use, since a short text needs few of them."""
    return re.compile(pattern)
