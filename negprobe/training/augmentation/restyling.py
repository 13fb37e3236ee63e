"""Lessons made from lessons: typed as people type, and joined into longer text."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from negprobe.training.augmentation import RULES
from negprobe.training.augmentation.lessons import Lesson, Row

_CUE = re.compile(r"(?i)\b(?:(?:do )?not|never|no|nobody|nothing|without|cannot|\w+n't)\b")
_MOST_SHOUTED_WORDS = 8
_SENTENCE = re.compile(r"[A-Z].*[.!?]")
_CLAUSE = re.compile(r"(?P<subject>[A-Za-z]+)(?=[ '])(?:(?! but )[^.!?;:\"“”])+(?=\.$)")
# The sentence has a conjunction of its own, to which a further clause would seem to belong.
_COMPLEX = re.compile(r",|\b(?:if|unless|because|although|though|so)\b")


def typed(lesson: Lesson, chance: random.Random) -> Lesson | None:
    """Spell the English side in one way of typing: "i dont know", "DO NOT GO" or "Do NOT go"."""
    first = lesson.rows[0].english
    styles = [_hurried]
    if len(first.split()) <= _MOST_SHOUTED_WORDS:
        styles.append(_shouted)
    if _CUE.search(first):
        styles.append(_stressed)
    if "n't" in first:
        styles += [_hurried, _without_apostrophes]
    style = chance.choice(styles)
    rows = tuple(
        Row(style(row.english), row.other, "typed")
        for row in lesson.rows
        if style(row.english) != row.english
    )
    return Lesson("typed", rows, lesson.origins) if rows else None


def _without_apostrophes(sentence: str) -> str:
    """Those of "we're" and "I'll" stay, since other words would come of them."""
    return re.sub(r"(?i)(?<=n)'(?=t\b)|(?<=\bI)'(?=m\b)", "", sentence)


def _hurried(sentence: str) -> str:
    return _without_apostrophes(sentence).lower().removesuffix(".")


def _shouted(sentence: str) -> str:
    return sentence.upper().removesuffix(".")


def _stressed(sentence: str) -> str:
    return _CUE.sub(lambda cue: cue[0].upper(), sentence)


class _Clause(NamedTuple):
    english: str
    other: str


def joined(
    lesson: Lesson, context: Sequence[Lesson], language: str, chance: random.Random
) -> Lesson | None:
    """Put each row of `lesson` at the same place among the first rows of `context`.

    Statements are joined by conjunctions, and other sentences are set one after another.
    """
    around = [other.rows[0] for other in context]
    place = chance.randint(0, len(around))
    texts = [[*around[:place], row, *around[place:]] for row in lesson.rows]
    origins = tuple(origin for one in [lesson, *context] for origin in one.origins)
    if all(is_statement(row, language) for row in [*lesson.rows, *around]):
        # Only the first conjunction may open the sentence, as "although" does, and one "but" is
        # all that a sentence can bear.
        first = chance.choice(RULES["conjunction"])
        inner = [
            rule
            for rule in RULES["conjunction"]
            if rule["en"].startswith("{") and not (rule.get("opposes") and first.get("opposes"))
        ]
        conjunctions = [first, *chance.sample(inner, len(around) - 1)]
        rows = [_conjoined(text, conjunctions, language) for text in texts]
    elif all(_is_whole(row) for row in [*lesson.rows, *around]):
        rows = [
            Row(" ".join(row.english for row in text), "".join(row.other for row in text), "joined")
            for text in texts
        ]
    else:
        return None
    return Lesson("joined", tuple(rows), origins)


def is_statement(row: Row, language: str) -> bool:
    return _clause(row, language) is not None


def _is_whole(row: Row) -> bool:
    return bool(_SENTENCE.fullmatch(row.english)) and row.other.endswith(tuple("。！？"))


def _clause(row: Row, language: str) -> _Clause | None:
    english = _CLAUSE.match(row.english)
    other = re.fullmatch(RULES["statement"][language], row.other)
    if not english or not other or english["subject"] not in RULES.listed("subjects"):
        return None
    text = english[0]
    subject = RULES["named_subjects"].get(language, {}).get(english["subject"], "")
    if _COMPLEX.search(text) or not re.search(subject, other[1]):
        return None
    return _Clause(text if english["subject"] == "I" else text[0].lower() + text[1:], other[1])


def _conjoined(rows: Sequence[Row], conjunctions: Sequence[dict[str, str]], language: str) -> Row:
    (english, other), *rest = filter(None, (_clause(row, language) for row in rows))
    for conjunction, clause in zip(conjunctions, rest, strict=True):
        english = conjunction["en"].format(first=english, second=clause.english)
        other = conjunction[language].format(first=other, second=clause.other)
    return Row(f"{english[0].upper()}{english[1:]}.", f"{other}。", "joined")
