"""German negation. The standard language has no concord, so each negative word is a negation."""

from negprobe.protocols import Detection
from negprobe_detectors.european import BREAKS, STOP, Lexicon, Sentence

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_CORRELATE_REACH = 25
"""How many tokens may lie between `nicht allein` and its `sondern`."""


def _fold(word: str) -> str:
    return word.casefold().translate(_UMLAUTS)


class GermanDetector:
    def __init__(self) -> None:
        self._lexicon = Lexicon("german", _fold)
        self._triggers = self._lexicon["negators"] | {"weder", "noch", "ohne", STOP}

    def detect(self, text: str) -> Detection:
        sentence = self._lexicon.read(text)
        correlative: int | None = None
        for index, word in sentence.unclaimed(self._triggers):
            if word == STOP:
                # The full stop of an ordinal or an abbreviation: weder am 3. Mai noch später.
                if not self._ends_abbreviation(sentence, index):
                    correlative = None
            elif word == "weder":
                sentence.mark(index, "clausal", counts=True)
                correlative = index
            elif word == "noch":
                if correlative is not None and self._means_nor(sentence, correlative, index):
                    sentence.mark(index, "clausal")
                    correlative = index
            else:
                self._mark_negator(sentence, index)
        self._lexicon.mark_affixes(sentence)
        return sentence.detection()

    def _mark_negator(self, sentence: Sentence, index: int) -> None:
        word, following = sentence[index], sentence[index + 1]
        if word == "nicht" and sentence.hyphen_after(index):
            # Nicht-Mitglieder
            sentence.mark(index, "affixal", length=2, counts=True)
        elif (word, following) == ("nicht", "allein") and (
            "sondern" in sentence.words[index : index + _CORRELATE_REACH]
        ):
            # Nicht allein er, sondern auch sie; but: Er ist nicht allein.
            sentence.mark(index, "idiom", length=2)
        else:
            # Paired for emphasis, two negators are one negation: nie und nimmer.
            pair = (sentence[index - 2], sentence[index - 1], word)
            emphatic = self._lexicon["emphatic_pairs"]
            repeats = pair[1] == "und" and pair[0] in emphatic and word in emphatic
            sentence.mark(index, "clausal", counts=not repeats)

    def _means_nor(self, sentence: Sentence, previous: int, index: int) -> bool:
        """Tell `noch`, nor, from `noch`, still. `previous` is the last part of the correlative."""
        if sentence[index - 1] in self._lexicon["always_before_still"]:
            return False
        if sentence[previous] == "weder":
            return True
        # A third member follows closely: weder Geld noch Zeit noch Lust.
        following = sentence[index + 1]
        is_still = (
            sentence[index - 1] in self._lexicon["before_still"]
            or following in self._lexicon["after_still"]
            or following in BREAKS
        )
        return index - previous <= 4 and not is_still

    def _ends_abbreviation(self, sentence: Sentence, index: int) -> bool:
        word = sentence[index - 1]
        return word.isdigit() or len(word) == 1 or word in self._lexicon["abbreviations"]
