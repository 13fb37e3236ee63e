"""Tells Japanese from Chinese, and finds the words of other scripts that neither should have."""

import re
import shlex
from collections.abc import Callable
from functools import cache
from pathlib import Path

from negprobe.screening.text import HAN, KANA, Text, is_common_english, word_list

_KANA = re.compile(f"[{KANA}]")
_HAN_RUN = re.compile(f"[{HAN}]+")


def has_stray_words(source: Text, translation: Text) -> bool:
    """Tell whether a Japanese or Chinese line has words in other scripts that the source lacks."""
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
    english = [word for word in new if word.istitle() and is_common_english(word)]
    if any(is_common_english(word) for word in strays if len(word) > 2):
        return True
    return len(strays) + len(english) > 1 + len(translation.unspaced) // 40


def is_japanese(translation: Text) -> bool:
    """Tell whether a tenth of the line is kana, apart from names in quotation marks or brackets."""
    if not _KANA.search(translation.unspaced):
        return False
    bare = translation.without_quotations().unspaced or translation.unspaced
    return len(_KANA.findall(bare)) > len(bare) / 10


def is_chinese(source: Text, translation: Text) -> bool:
    """A Chinese line lacks kana and has Chinese spelling or grammar, unlike 東京都知事選挙."""
    characters = translation.unspaced
    if not characters or len(_KANA.findall(characters)) > len(characters) / 10:
        return False
    if sum(map(_is_only_chinese, characters)) > len(characters) / 20:
        return True
    if _KANA.search(characters) or len(characters) < 2:
        return False
    words = [word for run in _HAN_RUN.findall(translation.prose) for word in _japanese_words()(run)]
    grammar = sum(word in word_list("chinese_grammar") for word in words)
    doubtful = sum(word in word_list("chinese_or_japanese") for word in words)
    # A heading or a single word is often all kanji in Japanese too, so it takes more evidence.
    needed = 2 if source.is_sentence and len(source.words) != 1 else 4
    return 2 * grammar + doubtful >= needed


@cache
def _is_only_chinese(character: str) -> bool:
    """Tell whether a character is listed, or is in China's character set and not in Japan's."""
    simplified = character.encode("gb2312", "ignore") and not character.encode("cp932", "ignore")
    return bool(simplified) or character in word_list("chinese_characters")


@cache
def _japanese_words() -> Callable[[str], list[str]]:
    import fugashi
    import unidic_lite

    folder = Path(unidic_lite.DICDIR)
    tagger = fugashi.GenericTagger(shlex.join(["-r", str(folder / "mecabrc"), "-d", str(folder)]))
    return lambda text: [word.surface for word in tagger(text[:200])]
