"""Recognises a copy of the source, and text in another language than the target."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.languages import Pair
from negprobe.screening.text import HAN, KANA, Text, word_list

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from py3langid.langid import LanguageIdentifier

_LATIN_TARGETS = ("en", "de", "fr", "ro")
_KNOWN_TARGETS = (*_LATIN_TARGETS, "ja", "zh")
_CANDIDATES = (*_LATIN_TARGETS, "es", "it", "pt", "nl", "pl", "cs", "sv", "fi", "hu", "tr", "id")
_MOST_PER_WORD = 8.0
"""The log-odds that one word can hold against a language, so that no loanword decides."""
_MARGIN = 12.0
"""The log-odds by which another language must beat the target."""
_MARGIN_PER_WORD = 3.5
"""The same for each word of a line that is too short to reach that margin."""

_LATIN = re.compile("[a-zA-ZÀ-ɏḀ-ỿ]")
_KANA = re.compile(f"[{KANA}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_QUOTED = re.compile(r"[(「『《“\"][^()「」『』《》“”\"]{1,80}[)」』》”\"]")


def is_copy(source: Text, translation: Text, pair: Pair) -> bool:
    """Whether the translation is mostly the source's words, in any order, and not just names."""
    if pair.source == pair.target:
        return False
    if translation.unspaced and source.unspaced:
        # Japanese and Chinese may write a name or a heading alike, but not a sentence.
        is_long = source.is_sentence and len(source.unspaced) > 4
        return is_long and sorted(source.unspaced) == sorted(translation.unspaced)
    copied = [word for word in translation.words if word.lower() in source.vocabulary]
    changed = len(translation.words) - len(copied) + len(translation.unspaced) / 2
    if not copied or len(copied) < 2 * changed:
        return False
    if len(copied) < 4 * changed:
        is_prose = source.is_sentence and len(_ordinary(copied)) >= max(3, 2 * changed)
    else:
        is_prose = _is_prose(copied, changed, source, pair)
    if is_prose and pair.target in _LATIN_TARGETS and pair.source in _CANDIDATES:
        # A German source may quote an English title, which its English translation then shares.
        leads = _leads(translation.vocabulary, pair.target)
        return bool(leads[_CANDIDATES.index(pair.source)] > -_MARGIN)
    return is_prose


def _ordinary(words: Iterable[str]) -> list[str]:
    """The words that have no capital, and so are not names."""
    return [word for word in words if len(word) > 1 and not word[0].isupper()]


def _is_prose(copied: Sequence[str], changed: float, source: Text, pair: Pair) -> bool:
    """Whether copied words needed translating, as a name or a line of code does not."""
    ordinary = _ordinary(copied)
    english = pair.source == "en" and not word_list("english").isdisjoint(map(str.lower, copied))
    if source.is_sentence:
        # "Oh, no." is Spanish too, so an unknown target needs one more word.
        spare = changed if pair.target in _KNOWN_TARGETS else max(changed, 1)
        if len(ordinary) > spare or (english and len(copied) > 1):
            return True
    # "Tom likes fish", but neither "Ludwig van der Rohe" nor "pip install numpy".
    is_heading = copied[0].istitle() and sum(len(word) > 3 for word in ordinary) > 1
    # "Senator Will Take Hard Look At Running For President", but no list of names.
    is_headline = not changed and len(copied) > 7 + 3 * source.whole.count(",")
    return is_heading or is_headline or (english and len(copied) > 2) or len(ordinary) > 3


def is_foreign(source: Text, translation: Text, target: str) -> bool:
    """Whether the translation is in another script or language. False for an unknown target."""
    if target in _LATIN_TARGETS:
        return _is_not_latin(source, translation) or _is_other_latin(source, translation, target)
    if target == "ja":
        return _has_stray_words(source, translation) or _is_chinese(source, translation)
    if target == "zh":
        return _has_stray_words(source, translation) or _is_japanese(translation)
    return False


def _is_not_latin(source: Text, translation: Text) -> bool:
    """Whether other scripts, outside quotation marks and brackets, outweigh the Latin letters."""
    if translation.prose.isascii():
        return False
    latin = len(_LATIN.findall(translation.prose))
    letters = sum(map(len, translation.words)) + len(translation.unspaced)
    if letters == latin:
        return False
    bare = Text.of(_QUOTED.sub(" ", translation.prose)) if latin else translation
    foreign = [word for word in bare.words if len(word) > 1 and not _LATIN.search(word)]
    if source.vocabulary.issuperset(map(str.lower, foreign)) and not bare.unspaced:
        return len(foreign) > 2 and sum(map(len, foreign)) > latin
    weight = sum(map(len, foreign)) + 3 * len(bare.unspaced)
    # What the source doesn't have can't be a name that was left as it was.
    is_new = not set(bare.unspaced) <= set(source.unspaced)
    return weight > (latin / 4 if is_new else latin)


def _is_other_latin(source: Text, translation: Text, target: str) -> bool:
    """Whether another language fits the words, names aside, much better than the target."""
    words = {
        word.lower()
        for word in translation.words
        if word.islower() or word.lower() not in source.vocabulary
    }
    # Names that were written in another script in the source are new words too.
    is_names = not any(map(str.islower, translation.words)) and not translation.prose.isupper()
    if len(words) < 2 or is_names:
        return False
    lead = _leads(words, target)
    rival = lead.argmax()
    if lead[rival] < min(_MARGIN, _MARGIN_PER_WORD * (len(words) + 1)):
        return False
    # A title or a command that is quoted from the source says nothing about the rest.
    new_words = words - source.vocabulary
    return bool(new_words and _leads(new_words, target)[rival] > 0)


def _leads(words: Iterable[str], target: str) -> "NDArray[np.float64]":
    """The log-odds of each candidate language against the target."""
    first, *rest = map(_word_scores, sorted(words))
    scores = sum(rest, first)
    return scores - float(scores[_CANDIDATES.index(target)])


@lru_cache(maxsize=100_000)
def _word_scores(word: str) -> "NDArray[np.float64]":
    """Words are scored one by one, so that their order has no say and each is scored once."""
    import numpy as np

    ranking = dict(_identifier().rank(f" {word} "))
    scores = np.array([ranking[language] for language in _CANDIDATES])
    return np.asarray(np.maximum(scores - scores.max(), -_MOST_PER_WORD), dtype=np.float64)


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(_CANDIDATES)
    return identifier


def _has_stray_words(source: Text, translation: Text) -> bool:
    """Whether a Japanese or Chinese line has words in other scripts that the source doesn't."""
    if not translation.words:
        return False
    # Without spaces and hyphens, so that "e-mail" accounts for "email".
    spelled = "".join(source.words).lower()
    new = [
        word
        for word in translation.words
        if word.lower() not in source.vocabulary
        and word.lower() not in word_list("borrowed")
        and not (len(word) > 3 and len(spelled) < 2000 and word.lower() in spelled)
    ]
    if not translation.unspaced:
        # "UN" may stand for "United Nations", but not for a whole sentence.
        longest_abbreviation = 5 if len(source.words) < 5 else 0
        return any(len(word) > longest_abbreviation or word[1:].islower() for word in new)
    strays = [word for word in new if not word[0].isupper() and (len(word) > 1 or word.isascii())]
    english = [word for word in new if word.istitle() and word.lower() in word_list("english")]
    if any(word.lower() in word_list("english") for word in strays if len(word) > 2):
        return True
    return len(strays) + len(english) > 1 + len(translation.unspaced) // 40


def _is_japanese(translation: Text) -> bool:
    """Whether a tenth of the line is kana, apart from names in quotation marks or brackets."""
    if not _KANA.search(translation.unspaced):
        return False
    bare = Text.of(_QUOTED.sub(" ", translation.prose)).unspaced or translation.unspaced
    return 10 * len(_KANA.findall(bare)) > len(bare)


def _is_chinese(source: Text, translation: Text) -> bool:
    """Whether a line without kana has Chinese spelling or grammar: 東京都知事選挙 has neither."""
    characters = translation.unspaced
    if not characters or 10 * len(_KANA.findall(characters)) > len(characters):
        return False
    if 20 * sum(map(_is_only_chinese, characters)) > len(characters):
        return True
    if _KANA.search(characters) or len(characters) < 2:
        return False
    words = [word for run in _HAN_RUN.findall(translation.prose) for word in _japanese_words()(run)]
    grammar = sum(word in word_list("chinese_grammar") for word in words)
    doubtful = sum(word in word_list("chinese_or_japanese") for word in words)
    return 2 * grammar + doubtful >= (2 if source.is_sentence and len(source.words) != 1 else 4)


@cache
def _is_only_chinese(character: str) -> bool:
    """Whether a character is listed, or is in China's character set and not in Japan's."""
    simplified = character.encode("gb2312", "ignore") and not character.encode("cp932", "ignore")
    return bool(simplified) or character in word_list("chinese_characters")


@cache
def _japanese_words() -> Callable[[str], list[str]]:
    import fugashi
    import unidic_lite

    folder = Path(unidic_lite.DICDIR)
    tagger = fugashi.GenericTagger(shlex.join(["-r", str(folder / "mecabrc"), "-d", str(folder)]))
    return lambda text: [word.surface for word in tagger(text[:200])]
