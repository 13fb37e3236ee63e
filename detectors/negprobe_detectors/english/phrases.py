"""The rules of data/english.toml, which give a word or phrase its kind from its neighbours."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from negprobe.protocols import CueKind
from negprobe_detectors.english.tokens import is_contraction

CONTRACTION = "n't"
"""In a rule, stands for every contraction."""
_WINDOW = 16
"""How many tokens a rule sees on each side, which keeps the time linear in the text's length."""


@dataclass(frozen=True)
class Rule:
    words: list[str]
    kind: CueKind
    before: re.Pattern[str] | None
    after: re.Pattern[str] | None

    def applies(self, words: list[str], start: int) -> bool:
        end = start + len(self.words)
        if words[start + 1 : end] != self.words[1:]:
            return False
        if self.after and not self.after.match(" ".join([*words[end : end + _WINDOW], "</s> "])):
            return False
        left = " ".join(
            [" <s>" if start <= _WINDOW else "", *words[max(0, start - _WINDOW) : start]]
        )
        return not self.before or self.before.search(left) is not None


class Phrases:
    def __init__(self, lists: dict[str, Any]) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        for entry in lists["rule"]:
            before = _compile(" (?:{})$", entry.get("before"), lists["classes"])
            after = _compile("(?:{}) ", entry.get("after"), lists["classes"])
            for phrase in entry["cues"]:
                words = phrase.split()
                self._rules[words[0]].append(Rule(words, entry["kind"], before, after))

    def may_begin(self, word: str) -> bool:
        return word in self._rules or is_contraction(word)

    def match(self, words: list[str], start: int) -> Rule | None:
        """The first rule whose cue begins at `start`; a contraction's own rules come first."""
        word = words[start]
        rules = self._rules.get(word, [])
        if is_contraction(word):
            rules = rules + self._rules[CONTRACTION]
        for rule in rules:
            if rule.applies(words, start):
                return rule
        return None


def _compile(frame: str, pattern: str | None, classes: dict[str, str]) -> re.Pattern[str] | None:
    return None if pattern is None else re.compile(frame.format(_expand(pattern, classes)))


def _expand(pattern: str, classes: dict[str, str]) -> str:
    return re.sub(
        r"\{([a-z_]+)\}", lambda name: f"(?:{_expand(classes[name[1]], classes)})", pattern
    )
