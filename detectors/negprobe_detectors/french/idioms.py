"""A `ne` that denies nothing: restrictive, expletive, or after a comparative."""

from negprobe_detectors.european import BREAKS, PAUSE, Sentence
from negprobe_detectors.french.clauses import (
    ASIDE,
    LEXICON,
    NE,
    QUE,
    REACH,
    ends_sentence,
    find_que_before,
)


def find_idiom(sentence: Sentence, ne: int, verb: int, partners: list[int]) -> list[int] | None:
    """The words that make an idiom with `ne`, or None if it negates."""
    words = [sentence[at] for at in partners]
    if not partners:
        if _is_expletive(sentence, ne, verb):
            return []
        # Il n'a que vingt ans. Failing that it is the literary ne: je ne saurais le dire.
        que = _find_restrictive(sentence, verb)
        return None if que is None else [que]
    if words == ["jamais"] and _is_comparison(sentence, ne, verb):
        # Plus heureux qu'il ne l'a jamais été.
        return partners
    if words in (["pas"], ["plus"]):
        following = partners[0] + 1
        if following in sentence.claimed:
            return None
        # Il n'en reste pas moins vrai.
        if undoes_pas(sentence, following) or (
            sentence[following] == "moins" and sentence[ne + 1] == "en"
        ):
            return [*partners, following]
    if words in (["pas"], ["plus"], ["guère"], ["jamais"]):
        return _find_restrictive_pair(sentence, verb, partners[0])
    return None


def undoes_pas(sentence: Sentence, at: int) -> bool:
    """Pas seulement; pas moins de dix, which stresses the number."""
    return sentence[at] in LEXICON["only"] or (
        sentence[at] == "moins" and sentence[at + 1] in ("de", "d")
    )


def _find_restrictive_pair(sentence: Sentence, verb: int, at: int) -> list[int] | None:
    """Il ne reste plus que toi; il n'y a pas que ça; but je ne crois plus qu'il vienne."""
    que = at + 1
    if sentence[que] not in QUE or que in sentence.claimed:
        return None
    following = sentence[que + 1]
    if following in LEXICON["subjects"] and sentence[que + 2] not in BREAKS:
        return None
    if following in LEXICON["prepositions"] or sentence[verb] in LEXICON["auxiliaries"]:
        return [at, que]
    takes_clause = sentence[verb].startswith(tuple(LEXICON["clause_verbs"]))
    return None if takes_clause or sentence[at] == "pas" else [at, que]


def _find_restrictive(sentence: Sentence, verb: int) -> int | None:
    for at in range(verb + 1, verb + REACH):
        word = sentence[at]
        if word in NE or ends_sentence(sentence, at):
            break
        # Another clause begins: Si je ne me trompe, il a dit que oui.
        if word == PAUSE and sentence[at + 1] in LEXICON["subjects"] | {"mais", "car"}:
            break
        if word in QUE and at not in sentence.claimed:
            # Je ne sais que faire; on ne peut nier qu'il a raison.
            return None if _opens_clause(sentence, verb, at) else at
    return None


def _opens_clause(sentence: Sentence, verb: int, que: int) -> bool:
    following = sentence[que + 1]
    if sentence[verb] not in LEXICON["bare_ne_verbs"]:
        return False
    if que == verb + 1:
        return sentence[verb].startswith("sa") and following in LEXICON["after_savoir_que"]
    # After one comma it belongs to a noun: il ne peut venir, selon la lettre que Paul a lue.
    pauses = sum(sentence[at] == PAUSE for at in range(verb, que))
    if pauses == 1:
        return True
    return following in LEXICON["subjects"] or sentence[que - 1] in LEXICON["clause_infinitives"]


def _is_expletive(sentence: Sentence, ne: int, verb: int) -> bool:
    """Avant qu'il ne parte; je crains qu'il ne pleuve; plus grand que je ne pensais."""
    que = find_que_before(sentence, ne)
    if que is None:
        return False
    if sentence[que - 1] in LEXICON["expletive_conjunctions"]:
        return True
    stems = tuple(LEXICON["expletive_stems"])
    before = [sentence[at] for at in range(que - ASIDE, que)]
    if any(word.startswith(stems) for word in before[-6:]):
        return True
    # `Il est plus sûr qu'il n'a que dix ans` has a comparative too, but it means only.
    return _find_restrictive(sentence, verb) is None and any(
        word in LEXICON["comparatives"] for word in before
    )


def _is_comparison(sentence: Sentence, ne: int, verb: int) -> bool:
    que = find_que_before(sentence, ne)
    if que is None:
        return False
    # Le plus petit chat que je n'aie jamais vu; but: le seul pays que je n'ai jamais vu.
    if any(
        sentence[at] in ("plus", "moins") and sentence[at - 1] in ("le", "la", "les")
        for at in range(que - 3, que - 1)
    ):
        return True
    # The pronoun stands for the thing compared, and lets the comparative be further off.
    reach = 6 if sentence[verb - 1] in ("l", "le", "en") else 1
    return any(sentence[at] in LEXICON["comparatives"] for at in range(que - reach, que))
