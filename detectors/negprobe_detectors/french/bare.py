"""Whether a negative word negates with no `ne` before it, as in speech: je sais pas."""

from negprobe_detectors.european import BREAKS, STOP, Sentence
from negprobe_detectors.french.clauses import BORDERS, LEXICON, NE, REACH
from negprobe_detectors.french.partners import is_noun


def negates_alone(sentence: Sentence, index: int, *, in_negation: bool) -> bool:
    """`in_negation` says that the clause is already negated: sans parler de personne."""
    word, before, following = sentence[index], sentence[index - 1], sentence[index + 1]
    if word == "point":
        return False
    if word == "plus":
        return _means_no_longer(sentence, index, in_negation=in_negation)
    if word in ("nul", "nulle"):
        # Nul ne le sait, nulle part; but: c'est nul.
        opens_clause = before in BORDERS and following not in BORDERS
        return opens_clause or following in NE or following in LEXICON["after_nul"]
    if word not in ("pas", "personne", "rien"):
        return True
    if is_noun(sentence, index):
        return False
    if word == "personne" and following not in NE:
        # With no article it is still the noun in: aide à personne âgée, type de personne.
        return following not in LEXICON["after_noun_personne"] and (
            in_negation or before not in LEXICON["before_bare_noun"]
        )
    return True


def _means_no_longer(sentence: Sentence, index: int, *, in_negation: bool) -> bool:
    """With no `ne`, only speech tells `plus` from more, so it takes a clear sign."""
    before, following = sentence[index - 1], sentence[index + 1]
    # Plus personne; plus du tout; jamais plus.
    if following in LEXICON["after_plus"] or (following, sentence[index + 2]) == ("du", "tout"):
        return True
    if before == "jamais":
        return in_negation
    # Je sais plus; but: j'en sais plus, ça marche plus vite.
    compares = following in LEXICON["after_more"] or following.endswith("ment")
    knows_more = (sentence[index - 2], before) == ("en", "sais")
    return before in LEXICON["before_plus"] and not compares and not knows_more


def means_ever(sentence: Sentence, index: int) -> bool:
    """Le plus grand navire jamais construit; as-tu jamais vu cela ?"""
    if sentence[index - 1] in LEXICON["subjects"] and sentence.hyphen_after(index - 2):
        return True
    if sentence[index - 1] in LEXICON["conjunctions"]:
        return False
    if sentence[index - 1] in LEXICON["auxiliaries"] and _is_asked_or_supposed(sentence, index):
        return True
    return _follows_superlative(sentence, index)


def _is_asked_or_supposed(sentence: Sentence, index: int) -> bool:
    """Qui a jamais vu cela ? Si vous avez jamais menti; but in speech: si t'as jamais essayé."""
    if sentence[index - 3] in ("si", "s") and sentence[index - 2] in ("vous", "nous"):
        return True
    start = next((at for at in range(index, index - REACH, -1) if sentence[at - 1] in BREAKS), None)
    return (
        start is not None
        and sentence[start - 1] == STOP
        and sentence[start] in LEXICON["which"]
        and not any(sentence[at] in BORDERS for at in range(start + 1, index))
    )


def _follows_superlative(sentence: Sentence, index: int) -> bool:
    """Le meilleur film, le plus grand navire: one stands shortly before, with no break between."""
    for at in range(index - 1, index - 14, -1):
        word = sentence[at]
        if word in BREAKS:
            break
        if word in LEXICON["superlatives"] or (
            word in ("plus", "moins") and sentence[at - 1] in LEXICON["definite"]
        ):
            return True
    return False
