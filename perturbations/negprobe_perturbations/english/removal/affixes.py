"""Negative affixes. Only listed words lose theirs, since unkempt and ruthless have no positive."""

import re

from negprobe_perturbations.english.removal.lexicon import listed, replacements
from negprobe_perturbations.english.removal.site import Site

_PREFIX = re.compile(r"^(?:un|in|im|il|ir|dis|mis|non|ab(?=normal)|a)")


def remove_affix(site: Site) -> str | None:
    """An impossible task → a possible task. Fearless → fearful."""
    new = _positive(site.text)
    # legal or illegal
    if new is None or new.lower() in [*site.before[-3:], *site.after[:3]]:
        return None
    # a dislike of cats; his disregard for rules
    is_noun = site.previous in listed("determiners") or site.next in ("of", "for")
    if site.word in listed("verbs_only") and (is_noun or site.previous in listed("adjectives")):
        return None
    return site.replace(new)


def _positive(text: str) -> str | None:
    word = text.lower()
    if word in replacements("antonyms"):
        return replacements("antonyms")[word] or None
    if word in listed("prefixed", "verbs_only"):
        return _PREFIX.sub("", word)
    stem, less, ending = word.rpartition("less")
    if less and ending in ("", "ly", "ness") and stem in listed("less_to_ful"):
        return f"{stem}ful{ending}"
    # After a hyphen the stem is a word: non-smoker, non-European.
    if word.startswith("non-") and word not in listed("fixed_compounds"):
        return text[len("non-") :]
    return None
