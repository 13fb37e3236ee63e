"""Whether a word holds a negative affix: productive rules, their exceptions, and listed stems."""

import re
from collections.abc import Iterator

# An ending, and what it replaces in the word that it is derived from.
_DERIVATIONS = [
    ("ly", ""),  # unfairly
    ("ly", "le"),  # impossibly
    ("ly", "ue"),  # unduly
    ("ily", "y"),  # unhappily
    ("ally", ""),  # asymmetrically
    ("ier", "y"),  # unhappier
    ("iest", "y"),  # unluckiest
    ("est", ""),  # unkindest
    ("ness", ""),  # carelessness
    ("iness", "y"),  # unhappiness
    ("ity", ""),  # illegality
    ("ity", "e"),  # immaturity
    ("ility", "le"),  # impossibility
    ("ty", ""),  # uncertainty
    ("ce", "t"),  # impatience
    ("cy", "t"),  # inefficiency
    ("cy", "te"),  # inaccuracy
]
_UN_ADJECTIVE = re.compile(
    r"un[a-z]{2,}(?:[ai]ble|ed|ing|ful|al|ic|ous|ive|[ae]nt|ish|like|some|[ao]ry|ar|ate|y)"
)
_IN_ADJECTIVE = re.compile(r"(?:in(?!ter[^m]|tro|fra)|im[bmp])[a-z]{2,}[ai]ble|irre[a-z]{4,}")


class Affixes:
    def __init__(self, lists: dict[str, str]) -> None:
        words = {name: frozenset(text.split()) for name, text in lists.items()}
        self._negative = words["listed"] | {f"un{stem}" for stem in words["un_stems"]}
        self._beginnings = tuple({"un", "in", "im", "ir", "no"} | {w[:2] for w in self._negative})
        self._not_negative = words["look_alikes"]
        self._reversals = {
            form for verb in words["reversals"] for form in _participles(f"un{verb}")
        }
        self._other_prefix = re.compile("|".join(words["other_prefixes"]))

    def is_negative(self, word: str) -> bool:
        if word in self._negative:
            return True
        if word in self._reversals or not (word.startswith(self._beginnings) or "less" in word):
            return False
        bases = list(_bases(word))
        if not self._not_negative.isdisjoint(bases):
            return False
        return any(base in self._negative or self._is_productive(base) for base in bases)

    def _is_productive(self, word: str) -> bool:
        if word.endswith("less"):
            return len(word) > 6  # fearless, but not bless or unless
        if self._other_prefix.match(word):
            return False
        if word.startswith("non"):
            return len(word) > 6  # nonstop, but not nonce
        return bool(_UN_ADJECTIVE.fullmatch(word) or _IN_ADJECTIVE.fullmatch(word))


def _bases(word: str) -> Iterator[str]:
    """Yield the word, and the adjectives that it could be derived from."""
    yield word
    singular = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
    if not word.endswith("ss") and singular != word:
        word = singular
        yield word
    for ending, replaced in _DERIVATIONS:
        if word.endswith(ending):
            yield word.removesuffix(ending) + replaced


def _participles(verb: str) -> list[str]:
    stems = {verb, verb.removesuffix("e"), verb + verb[-1]}
    return [verb, *(stem + ending for stem in stems for ending in ("ed", "ing"))]
