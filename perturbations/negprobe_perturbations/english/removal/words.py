"""Cues that are deleted, give way to one other word, or lose their negative affix."""

import re

from negprobe_perturbations.english.removal.site import Site, is_stop, listed, replacements

PRONOUNS = replacements("pronouns")
ADVERBS = replacements("adverbs")
_PREFIX = re.compile(r"^(?:un|in|im|il|ir|dis|mis|non|ab(?=normal)|a)")


def pronoun(site: Site) -> str | None:
    """Nobody came → Somebody came."""
    # nothing left but to wait; nothing much; nowhere near ready
    if site.is_graded() or _has_exception(site) or site.next in ("much", "near", "more", "less"):
        return None
    # Nowhere is it written
    if site.word == "nowhere" and site.opens_clause():
        return None
    # no one reason
    if site.word == "no one" and site.next in listed("count_nouns"):
        return None
    # for nothing; it came to nothing; he thinks nothing of it
    if site.word == "nothing" and site.previous in listed("before_fixed_nothing"):
        return None
    return site.replace(PRONOUNS[site.word])


def adverb(site: Site) -> str | None:
    """She never lies → She lies. She seldom lies → She often lies."""
    if site.is_graded() or site.next in listed("after_fixed_adverb"):
        return None
    # as never before; seldom if ever; I can bear it no longer
    if site.previous in ("as", "like", "than", "or", "never") or is_stop(site.next):
        return None
    if site.opens_clause() and not _is_before_plain_verb(site):
        return None
    # I had hardly sat down when it rang
    if site.previous == "had" and site.word != "never" and {"when", "before"} & set(site.after):
        return None
    # He got there by no means: away from a verb, the phrase may be meant literally.
    if " no " in site.word and site.previous not in listed(
        "auxiliaries", "singular_auxiliaries", "subjects"
    ):
        return None
    new = ADVERBS[site.word]
    if new:
        return site.replace(new)
    return None if site.previous in ("very", "so", "only", "just") else site.delete()


def without(site: Site) -> str | None:
    """Tea without milk → Tea with milk."""
    phrase = site.phrase()
    # do without; with or without; without fail
    if not phrase or site.previous in listed("before_fixed_without") or site.is_graded():
        return None
    if site.next in listed("after_fixed_without") or site.next.endswith("ly"):
        return None
    # With takes no gerund: without paying, without my knowing it.
    if any(word.endswith("ing") and not word.endswith("thing") for word in phrase[:4]):
        return None
    return site.replace("with")


def antonym(site: Site) -> str | None:
    """He failed to come → He managed to come. It lacks salt → It has salt."""
    if site.next == "to" and site.word in replacements("before_to"):
        # Entry was refused to the press.
        is_verb = site.ahead(1) not in listed("function_words")
        return site.replace(replacements("before_to")[site.word]) if is_verb else None
    if site.next == "that" or site.next.endswith("ing"):
        new = replacements("before_clause").get(site.word)
        # Not in "there is no denying that", nor in the passive "was denied boarding".
        if new and site.previous != "no" and site.previous not in listed("copulas"):
            return site.replace(new)
    if site.word == "absence":
        return site.replace("presence") if site.previous == "the" else None
    # He lacked for friends.
    if site.word.startswith("lack") and (is_stop(site.next) or site.next in ("of", "in", "for")):
        return None
    new = replacements("antonyms").get(site.word)
    return site.replace(new) if new else None


def _is_before_plain_verb(site: Site) -> bool:
    """This holds for "Never lie", but not for "Never have I lied" or "Hardly a day passes"."""
    if site.next == "be":
        return True
    if site.next in listed("function_words", "auxiliaries", "singular_auxiliaries"):
        return False
    return site.word == "never" or not is_stop(site.previous)


def _has_exception(site: Site) -> bool:
    return not listed("exceptives").isdisjoint(site.phrase())


def remove_affix(site: Site) -> str | None:
    """An impossible task → a possible task. Fearless → fearful.

    Only listed words lose their affix, since unkempt and ruthless have no positive.
    """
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
