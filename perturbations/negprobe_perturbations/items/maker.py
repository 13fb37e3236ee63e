"""What the item makers of all languages share: the order of the steps, and the rule files."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix

from negprobe.protocols import Cue, Detector, Item, Skip, Variant
from negprobe.wordlists import WordLists
from negprobe_detectors.english.phrases import expand_classes

LONG_WORDS = 25
_NEGATING = ("clausal", "affixal")


class RuleMaker(ABC):
    """Makes items by a rule file, whose patterns see the negative side with its cue in ⟦ ⟧.

    An `obstacle` gives the reason to make no item, whether the cue was removed or inserted. A
    `phenomenon` gives a name that the item is sorted under. A `neutral` rule rewrites a word that
    needs the cue, before the cue is removed.
    """

    def __init__(self, detector: Detector, rules: WordLists) -> None:
        # Each step asks about the same two sentences.
        self.detect = lru_cache(maxsize=8)(detector.detect)
        self._classes = rules.table("classes")
        self._clause_break = re.compile(rules["clause_break"])
        self._obstacles = [(r["reason"], self.pattern(r["pattern"])) for r in rules["obstacle"]]
        self._phenomena = [(r["name"], self.pattern(r["pattern"])) for r in rules["phenomenon"]]
        neutrals = rules.entries.get("neutral", [])
        self._neutrals = [(self.pattern(r["pattern"]), r["becomes"]) for r in neutrals]

    @abstractmethod
    def affirm(self, sentence: str, cue: Cue) -> str | Skip:
        """Give the sentence without this negation."""

    @abstractmethod
    def negate(self, sentence: str) -> str | Skip:
        """Give the negative of a sentence that has no cue."""

    @abstractmethod
    def is_long(self, sentence: str) -> bool: ...

    def marked(self, sentence: str, cue: Cue) -> str:
        return f"{sentence[: cue.start]}⟦{cue.text}⟧{sentence[cue.end :]}"

    def pattern(self, text: str) -> re.Pattern[str]:
        return re.compile(expand_classes(text, self._classes))

    def items(self, sentence: str) -> Iterator[Item | Skip]:
        cues = self.detect(sentence).cues
        negations = [cue for cue in cues if cue.kind in _NEGATING]
        if "⟦" in sentence or "⟧" in sentence:
            yield Skip("no_variant")  # The rules would take these for their own marks.
        elif not cues:
            yield self._inserted(sentence)
        elif not negations:
            yield Skip("idiom" if cues[0].kind == "idiom" else "implicit_negation")
        elif len(negations) > 2:
            yield Skip("many_negations")
        else:
            yield from (self._removed(sentence, cue) for cue in negations)

    def phenomena(self, negative: str, affirmative: str) -> tuple[str, ...]:
        cue = self._removed_cue(negative, affirmative)
        return self._sorted(negative, affirmative, cue) if cue else ()

    def neutral(self, sentence: str, cue: Cue) -> str:
        """Apply each `neutral` rule, which rewrites a word that needs the cue, as it was typed."""
        text = RuleMaker.marked(self, sentence, cue)
        for rule, becomes in self._neutrals:
            text = rule.sub(becomes, text)
        return text.replace("⟦", "").replace("⟧", "")

    def obstacle(self, marked: str) -> Skip | None:
        return next((Skip(why) for why, rule in self._obstacles if rule.search(marked)), None)

    def removed_by(
        self, removals: Callable[[str, str], Iterable[Variant | Skip]], sentence: str, cue: Cue
    ) -> str | Skip:
        """Make the sentence neutral, and take this cue's outcome from those of `remove`."""
        cues = [other for other in self.detect(sentence).cues if other.kind != "idiom"]
        outcomes = list(removals(self.neutral(sentence, cue), "all"))
        outcome = outcomes[cues.index(cue) if len(outcomes) == len(cues) else 0]
        if isinstance(outcome, Skip):
            return outcome
        return outcome.source if len(outcomes) == len(cues) else Skip("no_safe_removal")

    def _removed(self, sentence: str, cue: Cue) -> Item | Skip:
        if skip := self.obstacle(self.marked(sentence, cue)):
            return skip
        if self._shares_clause(sentence, cue):
            return Skip("double_negation")
        affirmative = self.affirm(sentence, cue)
        if isinstance(affirmative, Skip):
            return affirmative
        if not self._differ_by_one(sentence, affirmative):
            return Skip("no_safe_removal")
        return Item(sentence, affirmative, self._sorted(sentence, affirmative, cue))

    def _inserted(self, sentence: str) -> Item | Skip:
        negative = self.negate(sentence)
        if isinstance(negative, Skip):
            return negative
        if not self._differ_by_one(negative, sentence):
            return Skip("no_safe_insertion")
        cue = self.detect(negative).cues[0]
        skip = self.obstacle(self.marked(negative, cue))
        return skip or Item(negative, sentence, self._sorted(negative, sentence, cue))

    def _differ_by_one(self, negative: str, affirmative: str) -> bool:
        more, fewer = self.detect(negative), self.detect(affirmative)
        return more.count == fewer.count + 1 and len(more.cues) == len(fewer.cues) + 1

    def _shares_clause(self, sentence: str, cue: Cue) -> bool:
        """Two cues in one clause may cancel out in a right translation: "not impossible"."""
        return any(
            not self._clause_break.search(
                sentence[min(cue.end, other.end) : max(cue.start, other.start)].lower()
            )
            for other in self.detect(sentence).cues
            if other != cue
        )

    def _removed_cue(self, negative: str, affirmative: str) -> Cue | None:
        """Of two cues that are spelt alike, it is the first that isn't in the sides' same start."""
        cues = [cue for cue in self.detect(negative).cues if cue.kind in _NEGATING]
        surplus = _spellings(cues) - _spellings(self.detect(affirmative).cues)
        same = len(commonprefix([negative, affirmative]))  # noqa: RUF071 (these are no paths)
        candidates = [cue for cue in cues if cue.text.lower() in surplus]
        return min(candidates, key=lambda cue: cue.end <= same, default=None)

    def _sorted(self, negative: str, affirmative: str, cue: Cue) -> tuple[str, ...]:
        marked = self.marked(negative, cue)
        names = self.kinds(negative, affirmative, cue)
        names += [name for name, rule in self._phenomena if rule.search(marked)]
        if any(kept.kind == "clausal" for kept in self.detect(affirmative).cues):
            names.append("two-negations")
        if self.is_long(negative):
            names.append("long")
        return tuple(dict.fromkeys(names))

    def kinds(self, negative: str, affirmative: str, cue: Cue) -> list[str]:
        """Give the phenomena that the rule file's patterns can't tell."""
        return ["affix" if cue.kind == "affixal" else "not"]


def _spellings(cues: Sequence[Cue]) -> Counter[str]:
    return Counter(cue.text.lower() for cue in cues)
