"""The words that a control may move or delete: those with no part in the sentence's polarity."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from negprobe.languages import has_words
from negprobe.protocols import Cue, Skip
from negprobe_perturbations.english.items import find_items
from negprobe_perturbations.english.probes import DETECTOR, Lifted, Probe, lift

_PUNCTUATION = """.,;:!?…"'“”‘’„«»()[]{}—–-"""
# Left behind, the stop of "Mr." would end a sentence in the middle.
_ABBREVIATION = re.compile(r"(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr)\.|(?:[A-Za-z]\.){2,}")


@dataclass(frozen=True)
class Word:
    """A whitespace-separated word, less the punctuation around it."""

    text: str
    start: int
    end: int
    is_cue: bool
    """Part of a cue of any kind, idioms included."""
    is_item: bool

    @property
    def is_bystander(self) -> bool:
        return has_words(self.text) and not (self.is_cue or self.is_item)


def split_words(sentence: str, npis: Sequence[str]) -> list[Word]:
    cues, items = DETECTOR.detect(sentence).cues, find_items(sentence, npis)
    words = []
    for token in re.finditer("[^ ]+", sentence):
        start = token.end() - len(token[0].lstrip(_PUNCTUATION))
        abbreviation = _ABBREVIATION.match(sentence, start)
        text = token[0].strip(_PUNCTUATION)
        if abbreviation and len(abbreviation[0]) > len(text):
            text = abbreviation[0]
        is_cue = any(cue.start < token.end() and token.start() < cue.end for cue in cues)
        is_item = any(item.start < token.end() and token.start() < item.end for item in items)
        words.append(Word(text, start, start + len(text), is_cue, is_item))
    return words


def lift_word(sentence: str, word: Word) -> Lifted | Skip:
    """Lift the word as a cue is lifted, so that a control differs in nothing but the word."""
    return lift(Probe(sentence, Cue(word.text, word.start, word.end, "clausal"), 0, 0))


def draw(choices: Sequence[int], *key: int | str) -> Iterator[int]:
    """Yield the choices in a random order that depends on `key` alone, in any process."""
    generator = random.Random("\n".join(map(str, key)).encode(errors="surrogatepass"))
    remaining = list(choices)
    while remaining:
        # Of a generator's methods, only random() is promised to be the same in every Python.
        yield remaining.pop(int(generator.random() * len(remaining)))
