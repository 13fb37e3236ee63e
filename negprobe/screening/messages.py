"""Recognises what spreadsheets, services and programs print in place of a translation."""

import re

from negprobe.screening.text import Text, word_list

# Each form must start the line, so that a sentence about an error is not taken for one.
_FORMS = re.compile(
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


def is_error_message(source: Text, translation: Text, target: str) -> bool:
    """Whether the translation has the form of a program's message, and the source has not."""
    text = translation.whole
    source_length = len(source.words) + len(source.unspaced) // 2
    if text in word_list("missing"):
        # "None" is a good translation of "Keine.", and "NULL" of "ZERO".
        is_word = text.lower() in _ORDINARY_WORDS.get(target, ()) and source_length <= 2
        return not is_word and text.lower() != source.whole.lower()
    if form := _FORMS.match(text):
        source_form = _FORMS.match(source.whole)
        return source_form is None or source_form.lastgroup != form.lastgroup
    if not translation.words and not translation.unspaced:
        # A number or an id, which can translate "two hundred and five" but no long sentence.
        return source.is_sentence and source_length > 4
    if _ERROR.match(text):
        return not _ABOUT_AN_ERROR.search(" ".join(source.whole.split(maxsplit=3)[:3]))
    is_english = target != "en" and _ENGLISH_MESSAGE.match(text)
    return bool(is_english) and not translation.vocabulary & source.vocabulary
