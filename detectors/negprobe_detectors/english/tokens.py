"""Words and punctuation marks, with every spelling of a contraction as one word."""

import re

_HOSTS = (
    "ai|are|ca|could|dare|did|does|do|had|has|have|is|may|might|must|need|ought|sha|should|was"
    "|were|wo|would"
)
_APOSTROPHE = r"(?:['’‘ʼ`´′＇]|&apos;|&\#0?39;|&\#x27;)"
_WORD = r"[^\W_ʼ]++(?:[\u0300-\u036f\u00ad]++[^\W_ʼ]*+)*+"
_CLITIC = r"(?:s|d|m|ll|re|ve)(?![^\W_])"
_TOKEN = re.compile(
    rf"""
    [a-z]++ (?= \ [a-mo-z] )  # most words, and far quicker than the branches below
    | (?:{_HOSTS}) \ ? n \ ? {_APOSTROPHE} \ ? t (?: {_APOSTROPHE} (?:ve|cha) )? (?![^\W_])
    | not (?= - (?:and|but|i|it|he|she|we|they) \b )  # a hyphen typed for a dash
    | (?:https?://|www\.) \S+ | [@\#] \w+
    | {_WORD} (?: (?: [-‐‑] | {_APOSTROPHE} (?!{_CLITIC}) ) {_WORD} )*
    | (?<=\w) {_APOSTROPHE} {_CLITIC}
    | &(?:apos|quot); | -+ | ``? | '' | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ANY_APOSTROPHE = re.compile(_APOSTROPHE)
_CONTRACTION_END = re.compile(rf"{_APOSTROPHE}(?:t|$)", re.IGNORECASE)
_PLAIN_MARKS = {"—": "-", "–": "-", "--": "-", "---": "-", "…": ".", "？": "?", "，": ","}
_QUOTES = {'"', "'", "''", "“", "”", "„", "«", "»", "&quot;"}
# Cant and wont are words of their own.
_BARE_CONTRACTIONS = {f"{h}nt": f"{h}n't" for h in _HOSTS.split("|") if h not in ("ca", "wo")}


def tokenize(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The tokens in the plain lower-case spelling that rules are written in, and their spans."""
    words, spans = [], []
    for match in _TOKEN.finditer(text):
        word = match[0].lower()
        if not (word.isascii() and word.isalnum()):
            word = _plain(word, text[match.end() : match.end() + 1])
        words.append(_BARE_CONTRACTIONS.get(word, word))
        spans.append(match.span())
    return words, spans


def is_contraction(word: str) -> bool:
    return word.endswith(("n't", "n't've", "n'tcha", "n't'cha")) or word == "cannot"


def may_continue_contraction(chunk: str) -> bool:
    """Only a contraction has spaces inside (don 't, don ' t), so only it can span two chunks."""
    return _CONTRACTION_END.search(chunk) is not None


def _plain(token: str, next_character: str) -> str:
    plain = _ANY_APOSTROPHE.sub("'", token).replace(" ", "")
    if plain in _QUOTES:
        # Rules need the direction: no “real” reason, but a firm “no”.
        return "“" if next_character.isalnum() or token in ("“", "``") else "”"
    return _PLAIN_MARKS.get(plain, plain).replace("‐", "-").replace("‑", "-")
