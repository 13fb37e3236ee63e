"""Words and punctuation marks, with every spelling of a contraction as one word."""

import re
from functools import lru_cache

_HOSTS = (
    "ai|are|ca|could|dare|did|does|do|had|has|have|is|may|might|must|need|ought|sha|should|was"
    "|were|wo|would"
)
_APOSTROPHE = r"(?:['’‘ʼ`´′＇]|&apos;|&\#0?39;|&\#x27;)"
_WORD = r"[^\W_ʼ]++(?:[\u0300-\u036f\u00ad]++[^\W_ʼ]*+)*+"
_CLITIC = r"(?:s|d|m|ll|re|ve)(?![^\W_])"
_FILE_TYPES = (
    "com|org|net|edu|gov|io|txt|md|pdf|docx?|xlsx?|csv|json|xml|html?|ya?ml|toml|png|jpe?g|gif"
    "|py|js|css|sh|conf|cfg|ini|exe|zip"
)
# No word inside an address or a name from code is a cue. A slash alone is no sign of one, since
# prose has it too: "with/without", "is/is not".
_IDENTIFIER = rf"""
    [^\W_]++ (?: _++ [^\W_]++ )+  # is_not_ready, but not _not_ for emphasis
    | (?<![\w.-]) (?:
        [\w.+-]{{1,64}} @ \w [\w.-]*\w  # no-reply@example.org
        | [\w./-]{{1,200}} \. (?-i:{_FILE_TYPES}) \b  # docs/no-cache.md
        | (?<!\S) [.~]? / [\w.-]+ / [\w./-]*  # /var/no-cache
        | (?<!\S) -- no (?: - [a-z]+ )+  # --no-cache
    )"""
_TOKEN = re.compile(
    rf"""
    [a-z]++ (?= \ [a-mo-z] )  # most words, and far quicker than the branches below
    | w/o (?:ut)? (?![\w/])
    | {_IDENTIFIER}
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
_IDENTIFIER_MARKS = frozenset("@_/.")
_QUOTES = {'"', "'", "''", "“", "”", "„", "«", "»", "&quot;"}
# Cant and wont are words of their own.
_BARE_CONTRACTIONS = {f"{h}nt": f"{h}n't" for h in _HOSTS.split("|") if h not in ("ca", "wo")}


def tokenize(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Return the tokens in the lower-case spelling that rules are written in, and their spans."""
    matches = list(_TOKEN.finditer(text))
    words = [_plain(match[0]) or _quotation_mark(match) for match in matches]
    return words, [match.span() for match in matches]


def is_identifier(word: str) -> bool:
    """An address, a path or a name from code is one token, and has a mark that no word has."""
    return word.startswith("--") or not _IDENTIFIER_MARKS.isdisjoint(word)


def is_contraction(word: str) -> bool:
    return word.endswith(("n't", "n't've", "n'tcha", "n't'cha")) or word == "cannot"


def may_continue_contraction(chunk: str) -> bool:
    """Only a contraction has spaces inside (don 't, don ' t), so only it can span two chunks."""
    return _CONTRACTION_END.search(chunk) is not None


@lru_cache(maxsize=50_000)
def _plain(token: str) -> str | None:
    """A quotation mark gives None, because its spelling depends on what follows it."""
    word = token.lower()
    if not (word.isascii() and word.isalnum()):
        if word in ("w/o", "w/out"):
            return "without"
        word = _ANY_APOSTROPHE.sub("'", word).replace(" ", "")
        if word in _QUOTES:
            return None
        word = _PLAIN_MARKS.get(word, word).replace("‐", "-").replace("‑", "-")
    return _BARE_CONTRACTIONS.get(word, word)


def _quotation_mark(match: re.Match[str]) -> str:
    """Rules need the direction: no “real” reason, but a firm “no”."""
    following = match.string[match.end() : match.end() + 1]
    return "“" if following.isalnum() or match[0] in ("“", "``") else "”"
