"""What the German, French and Romanian detectors share: tokens, set phrases and affixes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count, product
from typing import Any

from negprobe.protocols import Cue, CueKind, Detection
from negprobe.wordlists import WordLists
from negprobe_detectors import DATA

STOP = "."
"""The token for any mark that ends a sentence, and for what lies beyond the text."""
PAUSE = ","
"""The token for a comma, a bracket or a dash."""
BREAKS = frozenset({STOP, PAUSE})

_APOSTROPHES = r"'’‘ʼ`´′"
_HYPHENS = r"\-‐‑"
# Soft hyphens, zero-width characters and decomposed accents do not end a word.
_SILENT = r"\u00ad\u200b-\u200d\u2060"
_LETTER = r"[^\W_ʼ]"
# Quotation marks, apostrophes and the hyphens in words yield no token, so `n'est`, `n’ est` and
# `n ' est` read alike, as do `n-am` and `n - am`. Rules that need them look at the gap.
_TOKEN = re.compile(
    rf"\d+(?:[.,:]\d+)+|{_LETTER}+(?:[\u0300-\u036f]+{_LETTER}*|[{_SILENT}]+{_LETTER}+)*"
    rf"|&#?\w{{2,6}};|\.(?![a-z])|[!?;:…,()\[\]–—]"
    rf"|(?<!\S)(?<!\b[nN] )[{_HYPHENS}]+(?!\S)"
)
_HYPHEN_GAP = re.compile(rf"[{_HYPHENS}] ?| @-@ ")
_APOSTROPHE_GAP = re.compile(rf"\s?(?:[{_APOSTROPHES}]|&apos;|&#39;)\s?")
_INVISIBLE = re.compile(f"[{_SILENT}]")
_CACHED_WORDS = 1 << 16
_LONGEST_WORD = 80
"""Longer tokens match nothing, which bounds the backtracking of the affix expressions."""


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


class Sentence:
    """A text as normalised tokens, and the cues found in it so far."""

    def __init__(self, text: str, normalise: Callable[[str], str]) -> None:
        self.text = text
        # Entities are the quotation marks and apostrophes of Moses-tokenised text.
        self._matches = [match for match in _TOKEN.finditer(text) if match[0][0] != "&"]
        self.words = [normalise(match[0]) for match in self._matches]
        self.claimed: set[int] = set()
        """Tokens that a rule has accounted for, and that later rules leave alone."""
        self.count = 0
        self._cues: list[Cue] = []

    def __getitem__(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else STOP

    def hyphen_after(self, index: int) -> bool:
        return self._gap_after(index, _HYPHEN_GAP)

    def apostrophe_after(self, index: int) -> bool:
        return self._gap_after(index, _APOSTROPHE_GAP)

    def is_question_mark(self, index: int) -> bool:
        return index < len(self.words) and self._matches[index][0] == "?"

    def _gap_after(self, index: int, gap: re.Pattern[str]) -> bool:
        if self[index] in BREAKS or self[index + 1] in BREAKS:
            return False
        start, end = self._matches[index].end(), self._matches[index + 1].start()
        return gap.fullmatch(self.text, start, end) is not None

    def mark(self, index: int, kind: CueKind, *, length: int = 1, counts: bool = False) -> None:
        """List `length` tokens as a cue, which `counts` if it begins a new negation."""
        last = index
        while last + 1 < index + length and last + 1 not in self.claimed:
            last += 1
        start, end = self._matches[index].start(), self._matches[last].end()
        # An elided word keeps its mark: n', qu', n-.
        elided = self.apostrophe_after(last) or (self[last] == "n" and self.hyphen_after(last))
        if elided and self.text[end] != "&" and not self.text[end].isspace():
            end += 1
        self._cues.append(Cue(self.text[start:end], start, end, kind))
        self.claimed.update(range(index, last + 1))
        self.count += counts

    def unclaimed(self, wanted: frozenset[str]) -> Iterator[tuple[int, str]]:
        for index, word in enumerate(self.words):
            if word in wanted and index not in self.claimed:
                yield index, word

    def detection(self) -> Detection:
        return Detection(tuple(sorted(self._cues, key=lambda cue: cue.start)), self.count)


@dataclass(frozen=True)
class _Phrase:
    slots: tuple[frozenset[str], ...]
    cue_at: int
    cue_length: int
    kind: CueKind | None
    asks: bool
    """The last slot must be a question mark."""

    def fits(self, sentence: Sentence, index: int) -> bool:
        start = index - self.cue_at
        for at, slot in enumerate(self.slots, start):
            if sentence[at] not in slot:
                return False
        return not self.asks or sentence.is_question_mark(start + len(self.slots) - 1)


class Lexicon:
    """A language's data file, in the spelling to which `fold` reduces its words.

    `[words]` holds named sets of words. `[phrases]` holds patterns under `idiom`, `lexical` or
    `no_cue`, none of which counts as a negation. In a pattern, brackets enclose the cue and the
    rest is context; `a|b` is a choice, `a?` is optional, `@name` is a set, `.` is the edge of a
    sentence and `#` is that or any other punctuation; a last `?` is a question mark.
    `[affixes]` holds regular expressions that are matched, without accents, from a word's start.
    """

    def __init__(self, language: str, fold: Callable[[str], str]) -> None:
        data = WordLists(DATA / f"{language}.toml")
        self._fold = fold
        self._normalise = lru_cache(_CACHED_WORDS)(self._normalise_token)
        self._is_derived = lru_cache(_CACHED_WORDS)(self._has_negative_affix)
        self._sets = {
            name: frozenset(map(fold, words.split())) for name, words in data["words"].items()
        }
        self._negative = self._compile_affixes(data["affixes"]["negative"])
        self._look_alike = self._compile_affixes(data["affixes"]["look_alikes"])
        self._phrases: dict[str, list[_Phrase]] = defaultdict(list)
        for phrase in self._compile_phrases(data["phrases"]):
            for word in phrase.slots[phrase.cue_at]:
                self._phrases[word].append(phrase)
        self._phrase_starts = frozenset(self._phrases)

    def __getitem__(self, name: str) -> frozenset[str]:
        return self._sets[name]

    def read(self, text: str) -> Sentence:
        """Split `text` into tokens and mark its set phrases, the first that fits at each word."""
        sentence = Sentence(text, self._normalise)
        for index, word in sentence.unclaimed(self._phrase_starts):
            for phrase in self._phrases[word]:
                if phrase.fits(sentence, index):
                    if phrase.kind is None:
                        sentence.claimed.update(range(index, index + phrase.cue_length))
                    else:
                        sentence.mark(index, phrase.kind, length=phrase.cue_length)
                    break
        return sentence

    def mark_affixes(self, sentence: Sentence) -> None:
        for index in compress(count(), map(self._is_derived, sentence.words)):
            if index not in sentence.claimed:
                sentence.mark(index, "affixal", counts=True)

    def _normalise_token(self, token: str) -> str:
        if not token[0].isalnum():
            return STOP if token in ".!?;:…" else PAUSE
        if len(token) > _LONGEST_WORD:
            return ""
        return self._fold(unicodedata.normalize("NFKC", _INVISIBLE.sub("", token)))

    def _has_negative_affix(self, word: str) -> bool:
        plain = strip_accents(word)
        return bool(self._negative.match(plain)) and not self._look_alike.match(plain)

    def _compile_affixes(self, groups: list[str]) -> re.Pattern[str]:
        return re.compile("|".join(strip_accents(self._fold(" ".join(groups))).split()))

    def _compile_phrases(self, patterns: Mapping[Any, list[str]]) -> Iterator[_Phrase]:
        for kind, group in patterns.items():
            for pattern in group:
                asks = pattern.endswith(" ?")
                parts = re.split(r"[\[\]]", pattern[:-1] + STOP if asks else pattern)
                before, cue, after = map(self._readings, parts)
                for left, middle, right in product(before, cue, after):
                    yield _Phrase(
                        left + middle + right,
                        cue_at=len(left),
                        cue_length=len(middle),
                        kind=None if kind == "no_cue" else kind,
                        asks=asks,
                    )

    def _readings(self, pattern: str) -> list[tuple[frozenset[str], ...]]:
        """List the pattern with and without each optional slot, longest first."""
        readings: list[tuple[frozenset[str], ...]] = [()]
        for slot in pattern.split():
            words = frozenset().union(*map(self._choices, slot.removesuffix("?").split("|")))
            longer = [(*reading, words) for reading in readings]
            readings = longer + readings if slot.endswith("?") else longer
        return readings

    def _choices(self, choice: str) -> frozenset[str]:
        if choice.startswith("@"):
            return self[choice[1:]]
        return BREAKS if choice == "#" else frozenset({self._fold(choice)})
