"""Recognises an error message, a copy of the source, and another language than the target."""

import re
from collections.abc import Iterable, Sequence

from negprobe.languages import Pair
from negprobe.languages.descriptions import described
from negprobe.languages.patterns import script_letters
from negprobe.screening.japanese_chinese import has_stray_words, is_chinese, is_japanese
from negprobe.screening.language_scores import is_other_language, may_be_source_language
from negprobe.screening.text import UNSPACED_RUN, Text, is_common_english, script_of, word_list

# These targets write no sentence as another language does, while "Oh, no." is Spanish too.
_DISTINCT_TARGETS = ("en", "de", "fr", "ro", "ja", "zh")

_LATIN = re.compile("[a-zA-ZÀ-ɏḀ-ỿ]")

# Each form must start the line, so that a sentence about an error is not taken for one.
_PROGRAM_OUTPUT = re.compile(
    r"""
      (?P<cell>\#[¡¿]?[A-ZÀ-Þ][A-ZÀ-Þ/_ 0-9]{1,15}[!?]$     # #VALUE!, #WERT!, #DIV/0!
        | \#(?:N/?[ADV]|GETTING_DATA)$ | Err:\d{3}$)
    | (?P<json>\[?\s{0,9}\{\s{0,9}["'][\w@$ -]{1,40}["']\s?:)   # {"error": …
    | (?P<page>(?i:<!doctype|<\?xml|<(?:html|head|body|title|h1|error)\b))
    | (?P<traceback>Traceback\ \(most | File\ "[^"]{1,300}",\ line\ \d | Exception\ in\ thread)
    | (?P<exception>[\w.]{1,80}(?:Error|Exception)(?:[:(]|$))   # openai.RateLimitError: …
    | (?P<object>\[object\ \w+\]$ | <[\w.]{1,80}\ (?:object\ at\ 0x|\[\d{3}\]>) | \[Errno\ )
    """,
    re.VERBOSE,
)
# "Error: rate limit exceeded", "[ERROR] 17", "HTTP 503", "429 Too Many Requests", "Fehler 500"
_ERROR = re.compile(
    r"""
      \W{0,2}(?:[a-z]{1,15}\ ){0,2}error(?:\ code)?\ ?(?:[:\]]|\(?\d{3}\b|$)
    | \W{0,2}(?:exception|fehler|erreur|eroare|エラー|错误|錯誤)\ ?(?:[:\]]|\d{3}\b)
    | http(?:/[\d.]{1,3})?\ [45]\d\d\b
    | [45]\d\d:?\ (?:bad\ |unauthori|forbidden|not\ found|too\ many|internal|service\ un|gateway)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A source that starts with one of these may rightly be translated as "Fehler: …".
_ABOUT_AN_ERROR = re.compile(
    r"""
      \b(?:[45]\d\d\b|err|eroare|excep|mistak|fault|faute|fail|wrong|bug|ausnahm|irrt)
    | fehl | エラー | 例外 | 异常 | [错錯誤误]
    """,
    re.VERBOSE | re.IGNORECASE,
)
# These are too short for their language to be identified, and may be good translations in English.
_ENGLISH_MESSAGE = re.compile(
    r"""
    (?:[\w:]{1,15}\ ){0,3}
    (?:rate.limit|(?:quota|limit)\ exceeded|too\ many\ requests|bad\ (?:gateway|request)|timed\ out
      |service\ (?:temporarily\ )?unavailable|(?:gateway|request)\ time-?out|invalid\ api\ key
      |(?:translation|request)\ failed|connection\ (?:refused|reset)|access\ denied|unauthorized)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ORDINARY_WORDS = {"en": {"none", "nil", "n/a", "undefined", "true", "false"}, "de": {"null"}}


def is_wrong_language(source: Text, translation: Text, pair: Pair) -> bool:
    """Apply each rule. Other languages are recognised only if the target's script is known."""
    return has_wrong_form(source, translation, pair) or is_foreign(source, translation, pair)


def is_foreign(source: Text, translation: Text, pair: Pair) -> bool:
    """Tell whether the words of this one line show another language than the target."""
    return pair.target not in ("ja", "zh") and is_other_language(source, translation, pair)


def has_wrong_form(source: Text, translation: Text, pair: Pair) -> bool:
    """Tell whether the line is an error message, a copy, mojibake, or in another script."""
    if _is_error_message(source, translation, pair) or _is_copy(source, translation, pair):
        return True
    if _is_mojibake(translation):
        return True
    if pair.target == "ja":
        return has_stray_words(source, translation) or is_chinese(source, translation)
    if pair.target == "zh":
        return has_stray_words(source, translation) or is_japanese(translation)
    if not (script := script_of(pair.target)):
        return False
    if script == "Latin":
        return _is_not_latin(source, translation)
    return _is_other_script(source, translation, script)


def _is_error_message(source: Text, translation: Text, pair: Pair) -> bool:
    """Tell whether the translation has the form of a program's message, and the source has not."""
    text, target = translation.whole, pair.target
    source_length = len(source.words) + len(source.unspaced) // 2
    if text in word_list("missing"):
        # "None" is a good translation of "Keine.", and "NULL" of "ZERO".
        is_word = text.lower() in _ORDINARY_WORDS.get(target, ()) and source_length <= 2
        return not is_word and text.lower() != source.whole.lower()
    if form := _PROGRAM_OUTPUT.match(text):
        source_form = _PROGRAM_OUTPUT.match(source.whole)
        return source_form is None or source_form.lastgroup != form.lastgroup
    if not translation.words and not translation.unspaced:
        # A number or an id, which can translate "two hundred and five" but no long sentence.
        return source.is_sentence and source_length > 4
    if _ERROR.match(text):
        opening = " ".join(source.whole.lower().split(maxsplit=3)[:3])
        stems = described(pair.source).error_words.lower().split()
        return not (_ABOUT_AN_ERROR.search(opening) or any(stem in opening for stem in stems))
    is_english = target != "en" and _ENGLISH_MESSAGE.match(text)
    return bool(is_english) and not translation.vocabulary & source.vocabulary


def _is_mojibake(translation: Text) -> bool:
    """Tell whether UTF-8 was read as an East Asian encoding, which turns 彼は into 蠖シ縺ッ."""
    if len(translation.unspaced) < 3:
        return False
    # Such a reading usually loses some bytes, and marks where.
    marks = translation.written.count("\ufffd")
    if marks > 1:
        return True
    # A few characters of a good line, such as 我是医生, come back by chance.
    fewest = 2 if marks else 4
    for codec in ["cp932", "gbk", "big5"]:
        recovered = translation.written.encode(codec, errors="ignore").decode(errors="ignore")
        # Two characters of UTF-8 become three, so a clean reading would give two thirds back.
        count = sum(map(len, UNSPACED_RUN.findall(recovered)))
        if count >= fewest and count > 0.4 * len(translation.unspaced):
            return True
    return False


def _is_copy(source: Text, translation: Text, pair: Pair) -> bool:
    """A copy is mostly the source's words, in any order, and not just names."""
    if pair.source == pair.target:
        return False
    if translation.unspaced and source.unspaced:
        # Japanese and Chinese may write a name or a heading alike, but not a sentence.
        is_long = source.is_sentence and len(source.unspaced) > 4
        return is_long and sorted(source.unspaced) == sorted(translation.unspaced)
    copied = [word for word in translation.words if word.lower() in source.vocabulary]
    # Two Chinese characters or kana count as a word.
    changed = len(translation.words) - len(copied) + len(translation.unspaced) / 2
    if not copied or len(copied) < 2 * changed:
        return False
    if len(copied) < 4 * changed:
        is_prose = source.is_sentence and len(_without_names(copied)) >= max(3, 2 * changed)
    else:
        is_prose = _is_prose(copied, changed, source, pair)
    # Spanish and Portuguese may word a sentence alike.
    may_be_akin = pair.source != "en" and pair.target not in _DISTINCT_TARGETS
    return is_prose and may_be_source_language(translation, pair, may_be_akin)


def _without_names(words: Iterable[str]) -> list[str]:
    """Keep the words that have no capital, and so are not names."""
    return [word for word in words if len(word) > 1 and not word[0].isupper()]


def _is_prose(copied: Sequence[str], changed: float, source: Text, pair: Pair) -> bool:
    """Tell whether copied words needed translating, as a name or a line of code does not."""
    ordinary = _without_names(copied)
    is_english = pair.source == "en" and any(map(is_common_english, copied))
    if source.is_sentence:
        spare = changed if pair.target in _DISTINCT_TARGETS else max(changed, 1)
        if len(ordinary) > spare or (is_english and len(copied) > 1):
            return True
    # "Tom likes fish", but neither "Ludwig van der Rohe" nor "pip install numpy".
    is_heading = copied[0].istitle() and sum(len(word) > 3 for word in ordinary) > 1
    # "Senator Will Take Hard Look At Running For President", but no list of names.
    is_headline = not changed and len(copied) > 7 + 3 * source.whole.count(",")
    return is_heading or is_headline or (is_english and len(copied) > 2) or len(ordinary) > 3


def _is_not_latin(source: Text, translation: Text) -> bool:
    """Tell whether other scripts outweigh the Latin letters, outside quotations and brackets."""
    if translation.prose.isascii():
        return False
    latin = len(_LATIN.findall(translation.prose))
    letters = sum(map(len, translation.words)) + len(translation.unspaced)
    if letters == latin:
        return False
    bare = translation.without_quotations() if latin else translation
    foreign = [word for word in bare.words if len(word) > 1 and not _LATIN.search(word)]
    if source.vocabulary.issuperset(map(str.lower, foreign)) and not bare.unspaced:
        return len(foreign) > 2 and sum(map(len, foreign)) > latin
    weight = sum(map(len, foreign)) + 3 * len(bare.unspaced)
    # What the source doesn't have can't be a name that was left as it was.
    is_new = not set(bare.unspaced) <= set(source.unspaced)
    return weight > (latin / 4 if is_new else latin)


def _is_other_script(source: Text, translation: Text, script: str) -> bool:
    """Tell whether other scripts outweigh the target's, apart from names and the source's words."""
    if not script_letters(script).search(translation.prose):
        # "Apple Inc." may stay as it is, and "UN" may stand for a few words.
        new = [word for word in translation.words if word.lower() not in source.vocabulary]
        if any(not word.isupper() and len(word) > 1 for word in new):
            return True
    bare = translation.without_quotations()
    is_native = script_letters(script).search
    native = sum(len(word) for word in [*bare.words, *bare.unspaced] if is_native(word))
    foreign = [
        word
        for word in _without_names(bare.words)
        if not is_native(word) and word.lower() not in source.vocabulary
    ]
    characters = sum(not is_native(character) for character in bare.unspaced)
    return len(foreign) + characters > 1 and sum(map(len, foreign)) + 3 * characters > native
