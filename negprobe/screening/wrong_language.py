"""Recognises an error message, a copy of the source, and another language than the target."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.errors import unknown
from negprobe.languages import Pair
from negprobe.languages.descriptions import described
from negprobe.languages.patterns import script_letters
from negprobe.screening.text import HAN, KANA, UNSPACED_RUN, Text, word_list

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from py3langid.langid import LanguageIdentifier

# These targets write no sentence as another language does, while "Oh, no." is Spanish too.
_DISTINCT_TARGETS = ("en", "de", "fr", "ro", "ja", "zh")
# One word holds at most these log-odds against a language, so that no loanword decides.
_MOST_PER_WORD = 8.0
# Another language must beat the target by these log-odds, or in a short line by these a word.
_MARGIN, _MARGIN_PER_WORD = 12.0, 3.5

_LATIN = re.compile("[a-zA-ZÀ-ɏḀ-ỿ]")
_KANA = re.compile(f"[{KANA}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_QUOTED = re.compile(r"[(「『《“\"][^()「」『』《》“”\"]{1,80}[)」』》”\"]")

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
    if _is_error_message(source, translation, pair) or _is_copy(source, translation, pair):
        return True
    if _is_mojibake(translation):
        return True
    if pair.target == "ja":
        return _has_stray_words(source, translation) or _is_chinese(source, translation)
    if pair.target == "zh":
        return _has_stray_words(source, translation) or _is_japanese(translation)
    if not (script := described(pair.target).script):
        return False
    if script == "Latin":
        is_foreign = _is_not_latin(source, translation)
    else:
        is_foreign = _is_other_script(source, translation, script)
    return is_foreign or _is_other_language(source, translation, pair)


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
    if is_prose and pair.source in (candidates := _candidates(pair.target)):
        # A German source may quote an English title, which its English translation then shares.
        leads = _leads(translation.vocabulary, pair.target)
        # Spanish and Portuguese may word a sentence alike, so there the source must clearly lead.
        may_be_akin = pair.source != "en" and pair.target not in _DISTINCT_TARGETS
        needed = _MARGIN_PER_WORD if may_be_akin else -_MARGIN
        return bool(leads[candidates.index(pair.source)] > needed)
    return is_prose


def _without_names(words: Iterable[str]) -> list[str]:
    """Keep the words that have no capital, and so are not names."""
    return [word for word in words if len(word) > 1 and not word[0].isupper()]


def _is_common_english(word: str) -> bool:
    return word.lower() in word_list("english")


def _is_prose(copied: Sequence[str], changed: float, source: Text, pair: Pair) -> bool:
    """Tell whether copied words needed translating, as a name or a line of code does not."""
    ordinary = _without_names(copied)
    is_english = pair.source == "en" and any(map(_is_common_english, copied))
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
    bare = Text.of(_QUOTED.sub(" ", translation.prose)) if latin else translation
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
    bare = Text.of(_QUOTED.sub(" ", translation.prose))
    is_native = script_letters(script).search
    native = sum(len(word) for word in [*bare.words, *bare.unspaced] if is_native(word))
    foreign = [
        word
        for word in _without_names(bare.words)
        if not is_native(word) and word.lower() not in source.vocabulary
    ]
    characters = sum(not is_native(character) for character in bare.unspaced)
    return len(foreign) + characters > 1 and sum(map(len, foreign)) + 3 * characters > native


def _is_other_language(source: Text, translation: Text, pair: Pair) -> bool:
    """Tell whether another language fits the words, names aside, much better than the target."""
    words = {
        word.lower()
        for word in translation.words
        if word.islower() or word.lower() not in source.vocabulary
    }
    # Names that were written in another script in the source are new words too.
    is_names = not any(map(str.islower, translation.words)) and not translation.prose.isupper()
    if len(words) < 2 or is_names or not _candidates(pair.target):
        return False
    leads = _leads(words, pair.target)
    rival = leads.argmax()
    if leads[rival] < min(_MARGIN, _MARGIN_PER_WORD * (len(words) + 1)):
        return False
    # A title or a command that is quoted from the source says nothing about the rest.
    new_words = words - source.vocabulary
    return bool(new_words and _leads(new_words, pair.target)[rival] > 0)


def _candidates(target: str) -> tuple[str, ...]:
    """List the target and the languages that it is told from, if the identifier knows it."""
    language = described(target)
    if not language.script or not language.spaces:
        return ()
    return _known_candidates(target, language.told_from)


@cache
def _known_candidates(target: str, told_from: str) -> tuple[str, ...]:
    known = set(_identifier().nb_classes)
    for rival in told_from.split():
        if rival not in known:
            raise unknown("language in told_from", rival, known)
    rivals = [rival for rival in told_from.split() if rival != target]
    return (target, *rivals) if target in known and rivals else ()


def _leads(words: Iterable[str], target: str) -> "NDArray[np.float64]":
    """Return the log-odds of each candidate language against the target."""
    candidates = _candidates(target)
    first, *rest = (_word_scores(word, candidates) for word in sorted(words))
    scores = sum(rest, first)
    return scores - float(scores[candidates.index(target)])


@lru_cache(maxsize=100_000)
def _word_scores(word: str, candidates: tuple[str, ...]) -> "NDArray[np.float64]":
    """Words are scored one by one, so that their order has no say and each is scored once."""
    import numpy as np

    ranking = dict(_identifier_among(candidates).rank(f" {word} "))
    scores = np.array([ranking[language] for language in candidates])
    return np.asarray(np.maximum(scores - scores.max(), -_MOST_PER_WORD), dtype=np.float64)


@cache
def _identifier_among(candidates: tuple[str, ...]) -> "LanguageIdentifier":
    identifier = copy(_identifier())
    identifier.set_languages(candidates)
    return identifier


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _has_stray_words(source: Text, translation: Text) -> bool:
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
    english = [word for word in new if word.istitle() and _is_common_english(word)]
    if any(_is_common_english(word) for word in strays if len(word) > 2):
        return True
    return len(strays) + len(english) > 1 + len(translation.unspaced) // 40


def _is_japanese(translation: Text) -> bool:
    """Tell whether a tenth of the line is kana, apart from names in quotation marks or brackets."""
    if not _KANA.search(translation.unspaced):
        return False
    bare = Text.of(_QUOTED.sub(" ", translation.prose)).unspaced or translation.unspaced
    return len(_KANA.findall(bare)) > len(bare) / 10


def _is_chinese(source: Text, translation: Text) -> bool:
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
