"""Language codes, pairs, and the scripts that languages are written in."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from negprobe.errors import NegprobeError
from negprobe.languages.descriptions import BUILT_IN, described
from negprobe.languages.descriptions import NAMES as NAMES
from negprobe.languages.patterns import script_letters

# Codes that people type for the language.
_ALIASES = {"jp": "ja", "jap": "ja", "cn": "zh"}

UNSPACED = {code for code, language in BUILT_IN.items() if not language.spaces}
"""These languages are written without spaces between words."""

HAN_AND_KANA = "\u3041-\u30ff\u3400-\u9fff"
"""These are ranges for a character class."""

_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u30fa]")
_ENGLISH = re.compile(r"(?i)\b(?:the|and|is|you|that|with|this|not)\b")
_LATIN = re.compile("[A-Za-z]")


def _is_in_script(text: str, language: str) -> bool:
    # Kana is what tells Japanese from Chinese.
    if language == "ja":
        return bool(_KANA.search(text))
    if language == "zh":
        return bool(_HAN.search(text)) and not _KANA.search(text)
    script = described(language).script
    if script == "Latin":
        return len(_LATIN.findall(text)) > 2 * len(_HAN.findall(text) + _KANA.findall(text))
    return bool(script_letters(script).search(text))


def language_code(name: str) -> str:
    code = name.strip().lower()
    return _ALIASES.get(code, code)


def language_named(name: str) -> str:
    """Give the code for a code or a name, such as `eng` or `English`."""
    code = language_code(name)
    for known, english in NAMES.items():
        if code in [english.lower(), *described(known).other_names.lower().split()]:
            return known
    return code


@dataclass(frozen=True)
class Pair:
    source: str
    target: str

    @classmethod
    def parse(cls, name: str) -> "Pair":
        match = re.fullmatch(r"([a-z]{2,3})[-_]([a-z]{2,3})", name.strip().lower())
        if not match:
            raise NegprobeError(f"unknown pair {name!r}; give two language codes, as in en-ja")
        return cls(language_code(match[1]), language_code(match[2]))

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def written_in(texts: Iterable[str], language: str) -> bool:
    """This is false when most of `texts` are in a script that `language` doesn't use."""
    if not described(language).script:
        return True
    fits = [_is_in_script(text, language) for text in texts if any(map(str.isalpha, text))]
    return 2 * sum(fits) >= len(fits)


def share_in(texts: Sequence[str], language: str) -> float:
    """Give the share of `texts` with a common word of `language`, or 0 if none are listed."""
    words = set(described(language).common_words.split())
    hits = sum(not words.isdisjoint(re.findall(r"\w+", text.lower())) for text in texts)
    return hits / max(1, len(texts))


def are_sides_of(sources: Sequence[str], targets: Sequence[str], pair: Pair) -> bool:
    """This is false when a side is in the wrong script, or the sides are plainly swapped."""
    if not (written_in(sources, pair.source) and written_in(targets, pair.target)):
        return False
    if are_swapped(sources, targets, pair):
        return False
    english, foreign = (sources, targets) if pair.source == "en" else (targets, sources)
    here, there = (sum(bool(_ENGLISH.search(text)) for text in side) for side in [english, foreign])
    return "en" not in (pair.source, pair.target) or there < 10 + 3 * here


def are_swapped(sources: Sequence[str], targets: Sequence[str], pair: Pair) -> bool:
    """Tell whether the sources are in the target's language and the targets in the source's.

    A line counts only if both of its sides say so, which copies and error messages don't.
    """
    source, target = described(pair.source), described(pair.target)
    if not (source.script and target.script):
        return False
    # In one script, a language with no listed words would lose every vote to the other.
    if source.script == target.script and not (source.common_words and target.common_words):
        return False
    step = max(1, len(sources) // 1000)
    votes = Counter(
        (_likelier(left[:500], pair), _likelier(right[:500], pair))
        for left, right in zip(sources[::step], targets[::step], strict=True)
    )
    right, swapped = votes[pair.source, pair.target], votes[pair.target, pair.source]
    return swapped > 3 * right and 10 * swapped >= votes.total()


def _likelier(text: str, pair: Pair) -> str | None:
    """Tell which of the two languages `text` is in, by its script and its common words."""
    source, target = _signs(text, pair.source), _signs(text, pair.target)
    if source == target or not has_words(text):
        return None
    return pair.source if source > target else pair.target


def _signs(text: str, language: str) -> int:
    """The right script counts as one sign, and each of the language's common words as another."""
    if not _is_in_script(text, language):
        return 0
    words = set(re.findall(r"\w+", text.lower()))
    return 1 + len(words.intersection(described(language).common_words.split()))
