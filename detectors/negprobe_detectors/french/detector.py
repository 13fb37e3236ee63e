"""Reads a sentence from left to right, and counts words in negative concord once."""

from dataclasses import dataclass

from negprobe.protocols import Detection
from negprobe_detectors.european import BREAKS, STOP, Sentence
from negprobe_detectors.french.bare import means_ever, negates_alone
from negprobe_detectors.french.clauses import (
    BORDERS,
    LEXICON,
    NE,
    PARTNERS,
    QUE,
    ends_sentence,
    find_verb,
)
from negprobe_detectors.french.idioms import find_idiom, undoes_pas
from negprobe_detectors.french.partners import find_partners, mark_partner

_TRIGGERS = PARTNERS | BORDERS | NE | {"sans", "non"}


@dataclass
class _Concord:
    """What the words so far in a sentence offer to the next negative word."""

    negated: bool = False
    """A negation stands earlier in the sentence, for a `ni` to continue."""
    in_clause: bool = False
    """It stands in this clause, and further negative words merely agree with it."""
    awaits_ne: bool = False
    """A negative subject has yet to meet its verb: Aucun des hommes qui sont venus n'a parlé."""

    def open(self, *, awaits_ne: bool = False) -> None:
        self.negated = self.in_clause = True
        self.awaits_ne = awaits_ne


class FrenchDetector:
    def detect(self, text: str) -> Detection:
        sentence = LEXICON.read(text)
        concord = _Concord()
        for index, word in sentence.unclaimed(_TRIGGERS):
            if ends_sentence(sentence, index):
                concord = _Concord()
            elif word in BORDERS:
                # Concord reaches into a subjunctive: sans que rien bouge, pas qu'aucun souffre.
                concord.in_clause &= word == STOP or (
                    word in QUE and sentence[index - 1] in ("sans", "pas")
                )
            elif word in NE:
                _mark_ne(sentence, index, concord)
            elif word in ("sans", "non"):
                _mark_sans_or_non(sentence, index, concord)
            else:
                _mark_without_ne(sentence, index, concord)
        LEXICON.mark_affixes(sentence)
        return sentence.detection()


def _mark_ne(sentence: Sentence, ne: int, concord: _Concord) -> None:
    if not _is_particle(sentence, ne):
        return
    verb = find_verb(sentence, ne)
    partners = find_partners(sentence, ne, verb)
    has_pas = any(sentence[at] in ("pas", "point") for at in partners)
    # Personne ne vient; il ne mange ni ne boit; pas un ne bouge.
    has_subject = sentence[ne - 1] in LEXICON["subjects"] and not concord.in_clause
    agrees = sentence[ne - 1] == "ni" or (
        concord.awaits_ne and not has_pas and not (has_subject and partners)
    )
    idiom = None if agrees else find_idiom(sentence, ne, verb, partners)
    if idiom is not None:
        for at in (ne, *idiom):
            sentence.mark(at, "idiom")
        return
    sentence.mark(ne, "clausal", counts=not agrees)
    for at in partners:
        mark_partner(sentence, at, counts=False)
    concord.open()


def _is_particle(sentence: Sentence, ne: int) -> bool:
    following = sentence[ne + 1]
    if following in BREAKS or following[:1].isdigit():
        return False
    if sentence[ne] == "n":
        # Not the n of n° 5 or of a formula.
        return sentence.apostrophe_after(ne) or following in LEXICON["elision_hosts"]
    # `Né` loses its accent in capitals: NE EN 1950, NE LE 3 MAI.
    return not (following in ("en", "le") and sentence[ne + 2][:1].isdigit())


def _mark_sans_or_non(sentence: Sentence, index: int, concord: _Concord) -> None:
    word, following = sentence[index], sentence[index + 1]
    if sentence.hyphen_after(index):
        # Les sans-abri, non-violent.
        sentence.mark(index, "affixal", length=2, counts=True)
        return
    # Moi non plus is a negation, but after another it adds none: je ne viens pas non plus.
    neither = (word, following) == ("non", "plus")
    agrees = (neither or following in BREAKS) and concord.negated
    sentence.mark(index, "clausal", length=1 + neither, counts=not agrees)
    concord.open(awaits_ne=concord.awaits_ne)


def _mark_without_ne(sentence: Sentence, index: int, concord: _Concord) -> None:
    """A negative word before its `ne`, after `sans`, or in speech that drops `ne`."""
    word, following = sentence[index], sentence[index + 1]
    if not negates_alone(sentence, index, in_negation=concord.in_clause):
        return
    if word == "pas" and (
        undoes_pas(sentence, index + 1)
        # Pas mal de monde: quite a crowd.
        or (following == "mal" and sentence[index + 2] in ("de", "d"))
    ):
        sentence.mark(index, "idiom", length=2)
    elif word == "jamais" and not concord.in_clause and means_ever(sentence, index):
        sentence.mark(index, "idiom")
    else:
        if word == "ni":
            agrees = concord.negated
        elif word == "pas":
            # `Pas` is outside concord, except straight after `non` or `ni`.
            agrees = concord.in_clause and sentence[index - 1] in ("non", "ni")
        else:
            agrees = concord.in_clause
        mark_partner(sentence, index, counts=not agrees)
        is_subject = word != "pas" or following in ("un", "une", "plus")
        concord.open(awaits_ne=concord.awaits_ne if agrees else is_subject)
