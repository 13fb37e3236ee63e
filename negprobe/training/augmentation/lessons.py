"""What one pair of a corpus can teach: with its negation removed or inserted, or as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from negprobe.checks.items import FREE_NPI
from negprobe.plugins import load_detector, load_item_maker
from negprobe.protocols import Item, ItemMaker, Skip
from negprobe.training.augmentation import RULES

ORIGINAL = "original"
"""The kind of a corpus's pair that stands beside the pair that was made from it."""

_NEGATED_ADJECTIVE = re.compile(r"(?:\b(?:am|is|are|was|were)|'(?:m|s|re))(?: not|n't) ([a-z]+)\b")
# A number or a name in Latin letters counts as one character.
_CHARACTER = re.compile(r"[A-Za-z\d]+|\w")
_FEWEST_COMPARED_WORDS = 5


class Row(NamedTuple):
    english: str
    other: str
    kind: str


@dataclass(frozen=True)
class Lesson:
    """Rows that are drawn together. Of two that differ by a negation, the negative is first."""

    kind: str
    rows: tuple[Row, ...]
    origins: tuple[str, ...]
    """The corpus's English sentences that the rows were made from."""
    phenomena: tuple[str, ...] = ()


class _PairRules:
    """The rules of one name in rules.toml, each of which has a pattern for either side."""

    def __init__(self, name: str, language: str) -> None:
        self._patterns = [
            (re.compile(_one_line(rule["english"])), re.compile(_one_line(rule["other"])))
            for rule in RULES[name]
            if rule.get("language", language) == language
        ]

    def match(self, english: str, other: str) -> bool:
        return any(
            first.search(english) and second.search(other) for first, second in self._patterns
        )


class LessonMaker:
    """Edits both sides of a pair with the item makers of `check --input`."""

    def __init__(self, language: str) -> None:
        self._english, self._other = _item_maker("en"), _item_maker(language)
        self._detectors = load_detector("default", "en"), load_detector("default", language)
        self._mismatches = _PairRules("mismatch", language)
        self._mistranslations = _PairRules("mistranslation", language)
        self._length_ratio: list[float] = RULES["length_ratio"][language]

    def lessons(self, english: str, other: str) -> Iterator[Lesson | Skip]:
        """Give the pair's lessons, and a `Skip` if it has no counterfactual."""
        negations = self._detectors[0].detect(english).count
        # Such a pair may be right, but it teaches that a negation can come or go.
        if negations != self._detectors[1].detect(other).count:
            yield Skip("unequal_negations")
            return
        if self._mistranslations.match(english, other) or not self._lengths_agree(english, other):
            yield Skip("unlike_sides")
            return
        items = list(self._english.items(english))
        counterfactual = self._counterfactual(english, other, items, negations)
        yield counterfactual
        if isinstance(counterfactual, Lesson):
            yield from self._with_affix(counterfactual)
        if negations:
            names = self._english.phenomena(english, "")
            names += ("two-negations",) if negations > 1 else ()
            yield Lesson("negated", (Row(english, other, "negated"),), (english,), names)
        elif any(map(_is_free_item, items)):
            yield Lesson(FREE_NPI, (Row(english, other, ORIGINAL),), (english,), (FREE_NPI,))
        else:
            yield from self._with_polarity_item(english, other)
            yield Lesson("ordinary", (Row(english, other, "ordinary"),), (english,))

    def _lengths_agree(self, english: str, other: str) -> bool:
        words, characters = len(english.split()), len(_CHARACTER.findall(other))
        least, most = self._length_ratio
        is_short = words < _FEWEST_COMPARED_WORDS
        return characters <= most * max(words, _FEWEST_COMPARED_WORDS) and (
            is_short or characters >= least * words
        )

    def _counterfactual(
        self, english: str, other: str, items: list[Item | Skip], negations: int
    ) -> Lesson | Skip:
        # Which of two negations is which on the other side can't be told without an alignment.
        if negations > 1:
            return Skip("several_negations")
        item = items[0]
        if isinstance(item, Skip):
            return item
        if _is_free_item(item):
            return Skip("polarity_item")
        translated = next(iter(self._other.items(other)))
        if isinstance(translated, Skip):
            return translated
        if not self._are_alike(item, translated):
            return Skip("unlike_edits")
        kinds = (ORIGINAL, "removed") if negations else ("inserted", ORIGINAL)
        rows = (
            Row(item.negative, translated.negative, kinds[0]),
            Row(item.affirmative, translated.affirmative, kinds[1]),
        )
        return Lesson("removed" if negations else "inserted", rows, (english,), item.phenomena)

    def _are_alike(self, item: Item, translated: Item) -> bool:
        if ("prohibition" in item.phenomena) != ("prohibition" in translated.phenomena):
            return False
        english, other = (f"{one.negative} | {one.affirmative}" for one in (item, translated))
        return not self._mismatches.match(english, other)

    def _with_affix(self, lesson: Lesson) -> Iterator[Lesson]:
        """Make "It is unsafe" of "It is not safe", if the item maker takes it for the opposite."""
        negative, affirmative = lesson.rows
        for word in _NEGATED_ADJECTIVE.findall(negative.english):
            for prefix in sorted(RULES.listed("negative_prefixes")):
                sentence = re.sub(rf"\b{word}\b", prefix + word, affirmative.english, count=1)
                if self._gives(sentence, affirmative.english, "affix"):
                    rows = Row(sentence, negative.other, "affix"), affirmative
                    yield Lesson("affix", rows, lesson.origins, ("affix",))

    def _with_polarity_item(self, english: str, other: str) -> Iterator[Lesson]:
        for rule in RULES["polarity_item"]:
            sentence = re.sub(rule["english"], rule["becomes"], english, count=1)
            is_meant = sentence != english and re.search(rule.get("other", ""), other)
            if is_meant and any(map(_is_free_item, self._english.items(sentence))):
                rows = Row(sentence, other, FREE_NPI), Row(english, other, ORIGINAL)
                yield Lesson(FREE_NPI, rows, (english,), (FREE_NPI,))

    def _gives(self, negative: str, affirmative: str, phenomenon: str) -> bool:
        return any(
            isinstance(item, Item)
            and item.affirmative == affirmative
            and phenomenon in item.phenomena
            for item in self._english.items(negative)
        )


def _is_free_item(item: Item | Skip) -> bool:
    return isinstance(item, Item) and FREE_NPI in item.phenomena


def _item_maker(language: str) -> ItemMaker:
    maker = load_item_maker(language)
    assert maker, "the pair was checked"
    return maker


def _one_line(pattern: str) -> str:
    return "|".join(pattern.strip().splitlines())
