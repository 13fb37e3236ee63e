"""The French word classes, and the landmarks around a `ne`: its verb, its `que` and the stop."""

from negprobe_detectors.european import BREAKS, STOP, Lexicon, Sentence

# Accents stay, for they alone tell `né` from `ne`.
LEXICON = Lexicon("french", str.casefold)

NE = frozenset({"ne", "n"})
QUE = frozenset({"que", "qu"})
PARTNERS = LEXICON["quantifiers"] | {"pas", "point", "plus", "guère", "guere"}
"""The words that negate together with `ne`."""
BORDERS = LEXICON["conjunctions"] | QUE | BREAKS
"""What ends a clause."""


REACH = 30
"""How many tokens from `ne` the rules look. It keeps the time linear in the length of the text."""
ASIDE = 10
"""The most tokens in an aside between a verb and its `pas`: il n'est, dit-on, pas venu."""


def ends_sentence(sentence: Sentence, at: int) -> bool:
    """A stop ends the sentence unless it is an abbreviation's: M. Dupont."""
    if sentence[at] != STOP:
        return False
    word = sentence[at - 1]
    is_initial = len(word) == 1 and word.isalpha() and word not in ("a", "à", "y")
    return at >= len(sentence.words) or not (is_initial or word in LEXICON["abbreviations"])


def find_verb(sentence: Sentence, ne: int) -> int:
    for at in range(ne + 1, ne + ASIDE):
        if sentence[at] not in LEXICON["clitics"]:
            return at
    return ne + 1


def find_que_before(sentence: Sentence, ne: int) -> int | None:
    for at in range(ne - 1, ne - REACH, -1):
        if sentence[at] in QUE:
            return at
        if sentence[at] in NE or ends_sentence(sentence, at):
            break
    return None
