"""Romanian negation. Concord is strict: `nimic` and its like lean on a `nu` or a `fără`."""

from dataclasses import dataclass, field

from negprobe.protocols import Detection
from negprobe_detectors.european import BREAKS, STOP, Lexicon, Sentence, strip_accents

_REACH = 12
"""How many tokens may lie between `nu` and the `decât` that makes it mean `only`."""


def _fold(word: str) -> str:
    # Text comes with cedillas, with commas below or with no diacritics at all.
    return strip_accents(word.casefold())


@dataclass
class _Concord:
    """The negative words of one sentence, or of one side of a `dar`."""

    licensed: bool = False
    correlative: bool = False
    """The last `nu` came after a `nici`."""
    last_nu: int = -1
    dependants: list[int] = field(default_factory=list)

    def close(self, sentence: Sentence) -> None:
        # With no verb to carry `nu`, they negate by themselves: Nicio problemă.
        for order, index in enumerate(self.dependants):
            sentence.mark(index, "clausal", counts=order == 0 and not self.licensed)


class RomanianDetector:
    def __init__(self) -> None:
        self._lexicon = lexicon = Lexicon("romanian", _fold)
        self._borders = lexicon["adversatives"] | {STOP}
        self._triggers = lexicon["dependants"] | self._borders | {"nu", "n", "fara", "non"}

    def detect(self, text: str) -> Detection:
        sentence = self._lexicon.read(text)
        self._lexicon.mark_affixes(sentence)
        concord = _Concord()
        for index, word in sentence.unclaimed(self._triggers):
            if word in self._borders:
                if word != STOP or not self._ends_abbreviation(sentence, index):
                    concord.close(sentence)
                    concord = _Concord()
            elif word == "non":
                if sentence[index + 1] not in BREAKS:
                    sentence.mark(index, "affixal", length=2, counts=True)
            elif word == "fara":
                sentence.mark(index, "clausal", counts=True)
                concord.licensed = True
            elif word in ("nu", "n"):
                self._mark_nu(sentence, index, concord)
            else:
                concord.dependants.append(index)
                # A negative participle or gerund licenses them too: nespunând nimic.
                concord.licensed |= self._follows_negative_form(sentence, index)
        concord.close(sentence)
        return sentence.detection()

    def _mark_nu(self, sentence: Sentence, index: int, concord: _Concord) -> None:
        if sentence[index] == "n" and not self._is_elided_nu(sentence, index):
            return
        before, verb = sentence[index - 1], self._find_verb(sentence, index)
        if before == "pana" or (sentence[index - 2], before) in (("pana", "cand"), ("pana", "ce")):
            # Expletive: Pleacă până nu e prea târziu, leave before it is too late.
            sentence.mark(index, "idiom")
        elif (only := self._find_only(sentence, index, verb, concord)) is not None:
            sentence.mark(index, "idiom")
            sentence.mark(only, "idiom")
        else:
            # Nici nu mănâncă, nici nu doarme: one negation, like neither … nor.
            after_nici = any(
                sentence[at] == "nici" and at > concord.last_nu for at in concord.dependants[-2:]
            )
            # Nu cred, nu: the second only repeats the first.
            repeats = concord.licensed and before in BREAKS and sentence[index + 1] in BREAKS
            agrees = repeats or (after_nici and concord.correlative)
            sentence.mark(index, "clausal", counts=not agrees)
            concord.correlative, concord.last_nu = after_nici, index
            concord.licensed = True

    def _is_elided_nu(self, sentence: Sentence, index: int) -> bool:
        """N-am and, tokenised, n - am or n am; but not the variable n, or N-acetil."""
        if sentence[index + 1] in self._lexicon["elision_hosts"]:
            return True
        joined = sentence.hyphen_after(index) or sentence.apostrophe_after(index)
        return joined and sentence[index + 1].startswith(tuple(self._lexicon["elision_stems"]))

    def _find_verb(self, sentence: Sentence, index: int) -> int:
        for at in range(index + 1, index + _REACH):
            if sentence[at] not in self._lexicon["preverbal"]:
                return at
        return index + 1

    def _find_only(self, sentence: Sentence, nu: int, verb: int, concord: _Concord) -> int | None:
        """The word that turns `nu` into `only` or `not only`."""
        lexicon = self._lexicon
        # Nu e doar o glumă; n-a fost numai vina ta.
        for at in (verb, verb + 1):
            if sentence[at] in BREAKS:
                return None
            if sentence[at] in ("doar", "numai") and at not in sentence.claimed:
                return at
        # Nimeni nu știe decât el: the subject is still negative.
        if concord.dependants and not concord.licensed:
            return None
        # N-am decât doi lei; but after a comparative it is `than`: Nu e mai bun decât mine.
        for at in range(verb, verb + _REACH):
            word = sentence[at]
            if word == "decat":
                return None if at in sentence.claimed else at
            if word in BREAKS or word in lexicon["blocks_only"] or word in lexicon["dependants"]:
                break
        return None

    def _follows_negative_form(self, sentence: Sentence, index: int) -> bool:
        return any(
            sentence[at].startswith("ne") and at in sentence.claimed
            for at in range(index - 4, index)
        )

    def _ends_abbreviation(self, sentence: Sentence, index: int) -> bool:
        word = sentence[index - 1]
        return (len(word) == 1 and word.isalpha()) or word in self._lexicon["abbreviations"]
