"""Recognises loops within a translation, and one answer given to many unrelated sentences."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from negprobe.screening.text import HAN, KANA, UNSPACED_RUN, Text

_TOKEN = re.compile(rf"[{HAN}{KANA}]|[^\s!-/:-@\[-`{{-¿\u2000-\u206f\u3000-\u30ff{HAN}]+")
_LONGEST_PHRASE = 12
"""This counts tokens. Longer loops are found by how few of their n-grams differ."""
_WITHIN_A_WORD = re.compile(r"([^\W\d]{1,12}?)\1{4,}")
_DRAWN_OUT = re.compile(r"(?i)([^\W\d]{1,3}?)\1{2,}")

# A stock answer takes six unrelated sources, and one more for each 100 sentences, up to 20.
_FEWEST_SOURCES, _MOST_SOURCES = 6, 20
_SENTENCES_PER_SOURCE = 100
_REMEMBERED_ANSWERS = 10_000
_NUMBER_OR_ID = re.compile(r"(?<![a-z0-9])[a-z]*[0-9][a-z0-9]*|\W")


def is_loop(source: Text, translation: Text) -> bool:
    """Tell whether the translation repeats itself far more than the source does."""
    tokens = _tokens(translation)
    if len(tokens) >= 20 and _variety(tokens) < 0.5 * _variety(_tokens(source)):
        return True
    repeats = max(_repeats(tokens, at_least=3), _repeats_within_words(translation))
    if repeats < 3:
        return False
    # "Hahaha" and "soooo" repeat without repeating a word.
    drawn_out = (len(match[0]) // len(match[1]) for match in _DRAWN_OUT.finditer(source.prose))
    return repeats > 2 * max([_repeats(_tokens(source), at_least=2), *drawn_out])


def _tokens(text: Text) -> list[str]:
    """Split a line into words, numbers, and single characters of Japanese and Chinese."""
    return _TOKEN.findall(text.prose.lower())


def _variety(tokens: Sequence[str]) -> float:
    """Return the share of the 4-grams that are distinct."""
    ngrams = list(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))
    return len(set(ngrams)) / len(ngrams) if ngrams else 1.0


def _repeats(tokens: Sequence[str], at_least: int) -> int:
    """Count the most times that a word or phrase stands in a row: 3 for "nicht nur nur nur".

    A count below `at_least` may be missed, which spares most lines the search.
    """
    most = 1
    recurring = len(tokens) - len(set(tokens))
    for period in range(1, min(recurring // (at_least - 1), _LONGEST_PHRASE) + 1):
        matched = 0
        for token, later in zip(tokens, tokens[period:], strict=False):
            if token != later:
                matched = 0
            elif not token.isdigit() or matched:
                matched += 1
                # One character is often less than a word: 哈哈哈哈 is ordinary laughter.
                size = 2 if period == 1 and len(token) == 1 and not token.isascii() else period
                most = max(most, (matched + period) // size)
    return most


def _repeats_within_words(text: Text) -> int:
    """Count repeats inside a word, if there are five or more: 6 for "Ununununununter"."""
    long_words = (word for word in text.words if len(word) >= 12)
    matches = (match for word in long_words for match in _WITHIN_A_WORD.finditer(word))
    # People draw a letter out for emphasis, as in "NOOOOOOOOOOO", but seldom this far.
    loops = (match for match in matches if len(match[1]) > 1 or len(match[0]) >= 30)
    return max((len(match[0]) // len(match[1]) for match in loops), default=1)


class StockAnswers:
    """A stock answer is one that a system gave to many unrelated sentences, like わかりません。"""

    def __init__(self) -> None:
        self._answers: dict[bytes, None] = {}
        self._sentences = 0

    def __contains__(self, translation: Text) -> bool:
        return bool(self._answers) and _digest(_answer(translation)) in self._answers

    def learn(self, lines: Iterable[tuple[Text, Text]]) -> None:
        """Find the stock answers among these (source, translation), and add them to those known."""
        sources: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        for source, translation in lines:
            if content := content_of(source):
                sources[_answer(translation)].add(content)
        self._sentences += len(set().union(*sources.values()))
        # The larger a corpus, the more paraphrases rightly share a translation.
        needed = min(_FEWEST_SOURCES + self._sentences // _SENTENCES_PER_SOURCE, _MOST_SOURCES)
        for answer in sorted(answer for answer in sources if len(sources[answer]) >= needed):
            if has_unrelated(sources[answer], needed):
                self._answers[_digest(answer)] = None
        self._answers = dict.fromkeys(list(self._answers)[-_REMEMBERED_ANSWERS:])


def _digest(answer: str) -> bytes:
    return hashlib.sha256(answer.encode()).digest()


def _answer(translation: Text) -> str:
    """Strip the numbers, ids and punctuation in which two messages may differ."""
    text = translation.whole.lower()
    message = _NUMBER_OR_ID.sub("", text)
    # In a short answer the number is the meaning: 3月 is March, and 4月 is April.
    return message if len(message) >= 8 else "".join(filter(str.isalnum, text))


def content_of(source: Text) -> frozenset[str]:
    """Return the words of a source. Pairs of characters stand in for unspaced words."""
    if not source.unspaced:
        return source.vocabulary
    runs = UNSPACED_RUN.findall(source.prose)
    return source.vocabulary.union(a + b for run in runs for a, b in pairwise(f"{run} "))


def has_unrelated(sentences: Iterable[frozenset[str]], needed: int) -> bool:
    """Look for `needed` sentences of which none shares over half of its words with another."""
    unrelated: list[frozenset[str]] = []
    for words in sorted(sentences, key=lambda words: (-len(words), sorted(words))):
        if all(len(words & longer) <= len(words) / 2 for longer in unrelated):
            unrelated.append(words)
            if len(unrelated) == needed:
                return True
    return False
