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
      \W{0,2}(?:[a-z]{1,15}\ ){0,2}
      (?:error|exception|fehler|erreur|eroare|エラー|错误|錯誤)
      (?:\ code)?\ ?(?:[:\]]|\(?\d{3}\b|$)
    | http(?:/[\d.]{1,3})?\ [45]\d\d\b
    | [45]\d\d:?\ (?:bad\ |unauthori|forbidden|not\ found|too\ many|internal|service\ un|gateway)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A source with one of these may rightly be translated as "Fehler: …" or "Ein Fehler".
_ABOUT_AN_ERROR = re.compile(
    r"(?i)[:\]]|\b[45]\d\d\b|err|eroare|exception|mistak|fault|fail|wrong|bug|fehler|エラー|[错錯誤误]"
)


def is_error_message(source: Text, translation: Text) -> bool:
    """Whether the translation has the form of a program's message, and the source has not."""
    text = translation.whole
    if text in word_list("missing"):
        # "None" is a good translation of "Keine".
        return len(source.words) + len(source.unspaced) // 3 > 2 or (
            source.is_sentence and text.lower() not in source.vocabulary | {"none"}
        )
    if form := _FORMS.match(text):
        source_form = _FORMS.match(source.whole)
        return source_form is None or source_form.lastgroup != form.lastgroup
    return bool(_ERROR.match(text)) and not _ABOUT_AN_ERROR.search(source.whole)
