"""The regular expressions of a language file, and the plain spelling in which they are matched."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from negprobe.errors import unknown
from negprobe.protocols import Span

Pattern = str | Sequence[str]
"""A list's items are alternatives, and so are the lines of a text."""

_SET = re.compile(r"(?<!\\[pPN])\{([^\W\d]\w*)\}")
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_UNTIDY = re.compile(rf"[{_INVISIBLE}]|[^\S ]|  ")
_PIECE = regex.compile(r"\s+|\X")
_SAME_MARKS = str.maketrans("’‘ʼ`´′‐‑", "''''''--")


@dataclass(frozen=True)
class Notation:
    """How one language's patterns are read."""

    sets: Mapping[str, Pattern]
    spaces: bool
    ignore_accents: str

    def expression(self, pattern: Pattern) -> str:
        """Give one group that holds the alternatives, with each `{name}` replaced by its set."""
        lines = pattern.split("\n") if isinstance(pattern, str) else pattern
        text = "|".join(filter(None, map(str.strip, lines)))
        text = unicodedata.normalize("NFC", _SET.sub(self._set, text))
        return f"(?:{text.translate(self._letters)})"

    def _set(self, match: re.Match[str]) -> str:
        if match[1] not in self.sets:
            raise unknown("set", match[1], self.sets or ["none, since [sets] is empty"])
        # A set may use those above it, which rules out a circle.
        names = list(self.sets)
        above = {name: self.sets[name] for name in names[: names.index(match[1])]}
        return Notation(above, self.spaces, self.ignore_accents).expression(self.sets[match[1]])

    @property
    def edge(self) -> str:
        """This keeps a match from beginning or ending inside a word."""
        return r"(?!(?<=\w)\w)" if self.spaces else ""

    def spans(self, pattern: Pattern, text: str) -> list[Span]:
        compiled = self._compiled.get(key := str(pattern))
        if compiled is None:
            expression = self.edge + self.expression(pattern) + self.edge
            compiled = self._compiled[key] = compiled_pattern(expression)
        return [span for span, _ in self.matches(compiled, text)]

    def matches(self, compiled: regex.Pattern, text: str) -> Iterator[tuple[Span, str | None]]:
        """Give each match's place in `text` as it was written, and the name of its group."""
        places: Sequence[int] = range(len(text) + 1)
        if _UNTIDY.search(text) or not unicodedata.is_normalized("NFC", text):
            text, places = _tidied(text)
        for match in compiled.finditer(text.translate(self._letters)):
            if match[0]:
                yield (places[match.start()], places[match.end()]), match.lastgroup

    @cached_property
    def _compiled(self) -> dict[str, regex.Pattern]:
        return {}

    @cached_property
    def _letters(self) -> dict[int, int]:
        accented = unicodedata.normalize("NFC", self.ignore_accents + self.ignore_accents.upper())
        bare = {ord(letter): ord(unicodedata.normalize("NFD", letter)[0]) for letter in accented}
        return _SAME_MARKS | bare


@cache
def compiled_pattern(expression: str) -> regex.Pattern:
    # Unlike `re`, this library counts vowel signs as part of a word, and looks behind any distance.
    return regex.compile(expression, regex.IGNORECASE)


@cache
def script_letters(scripts: str) -> regex.Pattern:
    """Match a letter of any of these Unicode scripts, such as "Cyrillic Latin"."""
    return regex.compile("|".join(rf"\p{{Script={name}}}" for name in scripts.split()))


def _tidied(text: str) -> tuple[str, list[int]]:
    """Compose accents, drop invisible characters and shorten gaps. Say where each letter was."""
    pieces, places = [], []
    for match in _PIECE.finditer(text):
        piece = " " if match[0].isspace() else unicodedata.normalize("NFC", match[0])
        pieces.append(piece.strip(_INVISIBLE))
        places += [match.start()] * len(pieces[-1])
    return "".join(pieces), [*places, len(text)]
