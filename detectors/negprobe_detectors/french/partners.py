"""The negative words that follow a `ne` in its clause: pas, plus, jamais, rien."""

from negprobe_detectors.european import PAUSE, STOP, Sentence
from negprobe_detectors.french.clauses import (
    ASIDE,
    BORDERS,
    LEXICON,
    NE,
    PARTNERS,
    REACH,
    ends_sentence,
)


def find_partners(sentence: Sentence, ne: int, verb: int) -> list[int]:
    """The negative words from `ne` to the end of its clause."""
    partners: list[int] = []
    # `Plus` and `point` negate only beside the verb: il ne vient plus, but il ne vient pas
    # plus tard. Before an infinitive they stand in the verb's place: ne plus fumer.
    beside_verb = True
    at = verb
    while at < ne + REACH:
        word = sentence[at]
        if word == PAUSE and not partners and (end := _find_aside_end(sentence, at)):
            at = end + 1
            continue
        if _ends_clause(sentence, at) and at > verb:
            break
        if at not in sentence.claimed and _negates(sentence, at, beside_verb):
            if word == "pas" and partners and sentence[at - 1] not in PARTNERS:
                break
            partners.append(at)
            beside_verb &= word not in ("pas", "point")
        elif at > verb and not _is_transparent(sentence, at):
            beside_verb = False
        at += 1
    return partners


def mark_partner(sentence: Sentence, at: int, *, counts: bool) -> None:
    nowhere = (sentence[at], sentence[at + 1]) == ("nulle", "part")
    sentence.mark(at, "clausal", length=2 if nowhere else 1, counts=counts)


def is_noun(sentence: Sentence, at: int) -> bool:
    """Un pas, une personne, un rien; but not after a pronoun: fais-le pas, est-ce pas."""
    before = sentence[at - 1]
    if sentence.hyphen_after(at - 2) and before in ("le", "la", "les", "ce"):
        return False
    if sentence[at] == "personne" and sentence[at - 2] in LEXICON["feminine_determiners"]:
        # An adjective lies between, or a noun: cette année personne n'est venu.
        return before.endswith(tuple(LEXICON["adjective_endings"])) or (
            before in LEXICON["before_noun_personne"]
        )
    return before.isdigit() or before in LEXICON[f"before_noun_{sentence[at]}"]


def _is_transparent(sentence: Sentence, at: int) -> bool:
    """An adverb or an inverted subject: ne vient-il donc vraiment plus ?"""
    word = sentence[at]
    return (
        word in LEXICON["adverbs"]
        or word.endswith("ment")
        or sentence.hyphen_after(at - 1)
        or word in LEXICON["subjects"]
    )


def _ends_clause(sentence: Sentence, at: int) -> bool:
    word = sentence[at]
    if word == STOP:
        return ends_sentence(sentence, at)
    if word in NE or word in ("sans", "non"):
        return at not in sentence.claimed and sentence[at + 1] != "plus"
    return word in BORDERS and at not in sentence.claimed


def _find_aside_end(sentence: Sentence, start: int) -> int | None:
    # The partner may be the aside itself: il n'a, à aucun moment, menti.
    if sentence[start + 2] in ("aucun", "aucune") and sentence[start + 1] in ("à", "en", "d"):
        return start
    for at in range(start + 1, start + ASIDE):
        if sentence[at] == STOP:
            break
        if sentence[at] == PAUSE:
            return at if sentence[at + 1] in PARTNERS else None
    return None


def _negates(sentence: Sentence, at: int, beside_verb: bool) -> bool:
    word = sentence[at]
    if word not in PARTNERS:
        return False
    if word in ("plus", "point"):
        return beside_verb
    if word in ("pas", "personne", "rien"):
        return not is_noun(sentence, at)
    if word in ("nul", "nulle"):
        # Il n'a nul besoin, nulle part; but: ils n'ont pas fait match nul.
        following = sentence[at + 1]
        return following in LEXICON["after_nul"] or (beside_verb and following not in BORDERS)
    return True
