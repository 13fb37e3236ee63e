"""The forms of English verbs, from verbs.toml and the rules of spelling."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

from negprobe.wordlists import WordLists

Tense = Literal["do", "does", "did"]
"""A tense is named by the form of "do" that carries it."""

_LISTS = WordLists(Path(__file__).with_name("verbs.toml"))
_PREFIX = re.compile("re|over|under|mis|out|un|with|fore|up")
_SHORT_END = re.compile(r"(?:qu|[^aeiou])[aeiou][^aeiouwxy]$")


def inflect(verb: str, tense: Tense) -> str | None:
    """Give "pays" or "paid" for "pay", or None where the spelling can't be told."""
    if tense == "did":
        return _past(verb)
    if tense == "do":
        return verb
    if verb == "have":
        return "has"
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search("(?:[sxz]|[cs]h|[^o]o)$", verb) else "s")


def is_verb(word: str) -> bool:
    """Say whether this is the plain form of a listed verb."""
    return word in _irregular() or word in _LISTS.listed("regular", "doubling")


@cache
def finite_forms() -> dict[str, tuple[str, Tense]]:
    """Give the verb and tense of each form that shows them, which "put" and "lay" don't."""
    forms: dict[str, tuple[str, Tense]] = {}
    unclear = set()
    for verb in [*_irregular(), *_LISTS.listed("regular", "doubling")]:
        for tense in ("do", "does", "did"):
            form = inflect(verb, tense)
            if form and forms.setdefault(form, (verb, tense)) != (verb, tense):
                unclear.add(form)
    return {form: reading for form, reading in forms.items() if form not in unclear}


@cache
def _irregular() -> dict[str, str]:
    return dict(pair.split(":") for pair in _LISTS.listed("irregular"))


def _past(verb: str) -> str | None:
    if verb in _irregular():
        return _irregular()[verb]
    if verb in _LISTS.listed("two_pasts"):
        return None
    if verb in _LISTS.listed("doubling"):
        return verb + ("ked" if verb.endswith("c") else verb[-1] + "ed")
    if verb not in _LISTS.listed("regular"):
        prefix = _PREFIX.match(verb)
        if prefix and verb[prefix.end() :] in _irregular():
            return prefix[0] + _irregular()[verb[prefix.end() :]]  # overwrite, overwrote
        # The stress decides between "offered" and "referred". "He did not went" has no verb.
        if _SHORT_END.search(verb) or verb.endswith("ed") or verb in _irregular().values():
            return None
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    return verb.removesuffix("e") + "ed"
