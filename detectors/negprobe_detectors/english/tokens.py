"""Words and punctuation marks, with every spelling of a contraction as one word."""

import re

_APOSTROPHE = r"(?:['’‘ʼ`´′＇]|&apos;|&\#0?39;|&\#x27;)"
_HOSTS = "ai are ca could dare did does do had has have is may might must need ought sha should"
_HOSTS += " was were wo would"
_HOST = "(?i:" + "|".join(_HOSTS.split()) + ")"
_WORD = r"[^\W_]+"
_TOKEN = re.compile(
    rf"""
    {_HOST} \ ? [nN] \ ? {_APOSTROPHE} \ ? [tT] (?: {_APOSTROPHE} (?i:ve|cha) )? (?![^\W_])
    | &(?:apos|quot|amp);
    | {_WORD} (?: (?: [-‐‑] | {_APOSTROPHE} ) {_WORD} )*
    | -+ | \S
    """,
    re.VERBOSE,
)
_ANY_APOSTROPHE = re.compile(_APOSTROPHE)
_PLAIN_MARKS = {"—": "-", "–": "-", "--": "-", "…": "."} | dict.fromkeys(
    ["“", "”", "«", "»", "'", "&quot;"], '"'
)
# Cant and wont are words of their own.
_BARE_CONTRACTIONS = {f"{h}nt": f"{h}n't" for h in _HOSTS.split() if h not in ("ca", "wo")}


def tokenize(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The tokens in the plain lower-case spelling that rules are written in, and their spans."""
    words, spans = [], []
    for match in _TOKEN.finditer(text):
        word = match[0].lower()
        if not (word.isascii() and word.isalnum()):
            word = _ANY_APOSTROPHE.sub("'", word).replace(" ", "")
            word = _PLAIN_MARKS.get(word, word).replace("‐", "-").replace("‑", "-")
        words.append(_BARE_CONTRACTIONS.get(word, word))
        spans.append(match.span())
    return words, spans


def is_contraction(word: str) -> bool:
    return word.endswith(("n't", "n't've", "n'tcha")) or word == "cannot"
