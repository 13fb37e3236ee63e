"""No, none and neither, whose affirmatives depend on number and agreement."""

import re

from negprobe_perturbations.english.removal.site import Site, article, is_stop, listed

_NOR = re.compile(r"(?<![\w-])nor(?![\w-])", re.IGNORECASE)
_ABSTRACT = ("ness", "ity", "ence", "ance", "ism", "tion", "sion", "ment")
_ADJECTIVAL = ("al", "ic", "ous", "ive", "able", "ible", "ful", "ant", "ent", "ary", "ed")


def no(site: Site) -> str | None:
    """No money → some money; no car → a car; no better than → better than."""
    phrase = site.phrase()
    if site.is_graded() or not phrase or not listed("exceptives").isdisjoint(phrase):
        return None
    if site.ahead(1) == "than":
        return (
            site.delete()
            if site.next.endswith("er") or site.next in ("more", "less", "worse")
            else None
        )
    # no laughing matter; no small feat
    if site.next in listed("after_fixed_no") or _is_gerund(site.next):
        return None
    if site.next == "more":
        return site.delete() if _noun(phrase[1:]) and "than" not in phrase else None
    noun = _noun(phrase[1:] if site.next == "such" else phrase)
    if noun is None:
        return None
    following = site.ahead(phrase.index(noun) + 1)
    # No problem. No need to ask. No idea why. No ticket needed.
    is_fragment = is_stop(following) or following in listed("after_noun_in_fragment")
    # No way would we agree.
    if noun == "way" and site.opens_clause():
        return None
    # There is no bus or train.
    if following == "or" or (site.opens_clause() and is_fragment):
        return None
    # It is no use crying, but: it is of no use.
    if noun in ("use", "good", "wonder", "matter", "fun") and site.previous in listed("copulas"):
        return None
    # There is no use crying.
    if noun == "use" and _is_gerund(following):
        return None
    return _with_determiner(site, noun)


def none(site: Site) -> str | None:
    """None of us are → Some of us are. None of us is → One of us is."""
    if site.is_graded() or not listed("exceptives").isdisjoint(site.phrase()):
        return None
    # None were found; but none was found would need one.
    if site.opens_clause() and site.next in listed("auxiliaries"):
        return site.replace("some")
    if site.next != "of":
        return site.replace("some") if is_stop(site.next) and not site.opens_clause() else None
    # none of your business; I will have none of it
    if "business" in site.after[:3] or site.previous == "have":
        return None
    new = _partitive(site, plural="some")
    return site.replace(new) if new else None


def neither(site: Site) -> str | None:
    """Neither tall nor short → both tall and short. Neither of them are → Both of them are."""
    if _is_inverted(site.after):
        return neither_do_i(site)
    if _NOR.search(site.right):
        return _neither_nor(site)
    if site.next == "of":
        new = _partitive(site, plural="both")
        return site.replace(new) if new else None
    # Neither answer is right → Each answer is right.
    return site.replace("each") if site.next in listed("count_nouns") else None


def neither_do_i(site: Site) -> str | None:
    """Nor do I → So do I. After a negative clause so would be wrong, so only on its own."""
    is_whole = not site.before and len(site.phrase()) == 2
    return site.replace("so") if is_whole and _is_inverted(site.after) else None


def _neither_nor(site: Site) -> str | None:
    if "nor" not in site.after or site.next == "here":
        return None
    split = site.after.index("nor")
    second = site.after[split + 1 :]
    # The nor belongs to another clause: I liked neither, nor did she.
    if is_stop(site.next) or {";", "?", "!"} & set(site.after[:split]) or _is_inverted(second):
        return None
    # After a comma the parts are often not parallel: neither the time to shop, nor to rest.
    if site.after[split - 1] == ",":
        return None
    # Either … or agrees as neither … nor does, so it is the one to use in a possible subject.
    verbs = listed("auxiliaries", "singular_auxiliaries")
    follows_subject = len(site.before) > 1 and site.previous in verbs | listed("copulas")
    verb_may_follow = any(word in verbs or _is_plural(word) for word in second[1:])
    is_predicate = (follows_subject or site.previous in listed("subjects")) and not verb_may_follow
    ends_sentence = len(second) == 2 and is_stop(second[1])
    is_existential = "there" in site.before[-2:]
    both = (is_predicate or ends_sentence) and not is_existential and "nor" not in second
    first, joiner = ("both", "and") if both and not site.opens_clause() else ("either", "or")
    return site.replace(first, _NOR.sub(joiner, site.right))


def _is_plural(word: str) -> bool:
    """The shape of the word decides, so a verb such as likes passes too."""
    if word in listed("irregular_plurals"):
        return True
    if word in listed("function_words", "singular_auxiliaries", "mass_nouns", "count_nouns"):
        return False
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))


def _is_inverted(words: list[str]) -> bool:
    return bool(words) and words[0] in listed("auxiliaries", "singular_auxiliaries")


def _partitive(site: Site, plural: str) -> str | None:
    """The word that can stand before "of …" and agree with the verb."""
    phrase = site.phrase()[1:]
    singular_verbs = listed("singular_auxiliaries")
    for index, word in enumerate(phrase):
        if word in ("us", "them", "you") or _is_plural(word):
            rest = phrase[index + 1 :]
            break
        # none of the money is; none of it matters
        if word in singular_verbs or word in listed("mass_nouns") or word in ("it", "this", "that"):
            return "some" if plural == "some" else None
    else:
        return None
    if rest and (rest[0] in singular_verbs or _is_plural(rest[0])):
        return "one"
    if rest and rest[0] in listed("auxiliaries"):
        return plural
    return None if any(word in singular_verbs or _is_plural(word) for word in rest) else plural


def _noun(phrase: list[str]) -> str | None:
    """The head of the noun phrase that opens `phrase`, where the word lists can tell."""
    for word, following in zip(phrase[:4], [*phrase[1:], ""], strict=False):
        if word in listed("function_words", "auxiliaries", "singular_auxiliaries"):
            return None
        if _is_noun(word):
            if _is_plural(word) or _ends_noun_phrase(following):
                return word
        elif word not in listed("adjectives") and not word.endswith(_ADJECTIVAL):
            return None
    return None


def _is_noun(word: str) -> bool:
    return (
        word in listed("count_nouns", "mass_nouns") or _is_plural(word) or word.endswith(_ABSTRACT)
    )


def _ends_noun_phrase(word: str) -> bool:
    closed = listed("function_words", "auxiliaries", "singular_auxiliaries", "after_nouns")
    return not word or word in closed or word.endswith(("ed", "ly")) or _is_gerund(word)


def _is_gerund(word: str) -> bool:
    return word.endswith("ing") and word not in listed("count_nouns", "mass_nouns")


def _with_determiner(site: Site, noun: str) -> str | None:
    is_count = noun in listed("count_nouns")
    if site.next == "such":
        # no such thing → such a thing; no such plans → such plans
        if not is_count:
            return site.delete()
        rest = site.right.lstrip()[len("such ") :]
        new = article(rest)
        return site.replace(f"such {new} ", rest) if new else None
    if is_count and site.next != "other":
        new = article(site.right.lstrip())
        return site.replace(new) if new else None
    # They are no fools → They are fools.
    if _is_plural(noun) and site.previous in ("are", "were") and "there" not in site.before[-3:]:
        return site.delete()
    return site.replace("some")
