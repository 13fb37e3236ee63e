"""Tells the target from every other language of its script that py3langid knows.

A long line shows its language by itself. A short one seldom does, so the screen first finds which
languages the system writes, from all of its lines. docs/unusable.md has the measurements.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from negprobe.languages.descriptions import described
from negprobe.languages.patterns import script_letters
from negprobe.screening.degenerate import content_of, has_unrelated
from negprobe.screening.language_scores import identifier
from negprobe.screening.text import Text, usual_script
from negprobe.wordlists import WordLists

_LANGUAGES = WordLists(Path(__file__).with_name("neighbours.toml"))

# A lead is the log-odds of another language against the target. These make a line clear evidence
# about its file, and enough evidence by itself.
_CLEAR_LEAD, _SURE_LEAD = 10.0, 20.0
# A system writes a language that clearly leads in this many unrelated lines, and this share of all.
_FEWEST_LINES, _SMALLEST_SHARE = 3, 0.05
_SAMPLE = 500
_OVERCONFIDENCE = 2.0
"""The identifier counts overlapping n-grams as independent, so its odds are too extreme."""


class Neighbours:
    """This knows which other languages of the target's script one system answers in."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._sampled = 0
        self._margins: dict[str, float] = {}
        """Each language that the system writes takes a line in which it has a greater lead."""

    def learn(self, lines: Iterable[tuple[Text, Text]]) -> None:
        """Find the languages of these (source, translation), unless a larger sample showed them."""
        if not self._rivals:
            return
        sample = self._sample(lines)
        if len(sample) < self._sampled:
            return
        self._sampled = len(sample)
        leads = {content: self._leads(words) for content, words in sample.items()}
        won: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
        for content, of_line in leads.items():
            if of_line[best := max(of_line, key=of_line.__getitem__)] > _CLEAR_LEAD:
                won[best].append(content)
        self._margins = {}
        for rival, sources in won.items():
            is_common = len(sources) >= _SMALLEST_SHARE * len(sample)
            if is_common and has_unrelated(sources, _FEWEST_LINES):
                lost = sum(of_line[rival] < -_CLEAR_LEAD for of_line in leads.values())
                self._margins[rival] = _OVERCONFIDENCE * math.log((lost + 1) / len(sources))

    def claim(self, source: Text, translation: Text) -> bool:
        """Tell whether the translation is in one of the other languages."""
        # A language's file may name the languages that a single line is told from.
        alone = math.inf if described(self._target).told_from else _SURE_LEAD
        if not self._rivals or (alone == math.inf and not self._margins):
            return False
        words = self._evidence(source, translation)
        leads = self._leads(words) if words else {}
        return any(lead > self._margins.get(rival, alone) for rival, lead in leads.items())

    def _sample(self, lines: Iterable[tuple[Text, Text]]) -> dict[frozenset[str], str]:
        """Draw lines whatever their order, and only one for the shuffled forms of a sentence."""
        sample: dict[frozenset[str], str] = {}
        for source, translation in sorted(lines, key=_place_in_draw):
            content = content_of(source)
            if content not in sample and (words := self._evidence(source, translation)):
                sample[content] = words
                if len(sample) == _SAMPLE:
                    break
        return sample

    def _evidence(self, source: Text, translation: Text) -> str:
        """Keep the words in the target's script that are neither names nor the source's."""
        words = translation.words
        if not translation.prose.isupper():
            # The first word has a capital anyway, but it may be a name if all the others are.
            rest = [word for word in words[1:] if word == word.lower()]
            words = [*words[:1], *rest] if rest or len(words) == 1 else []
        new = {*map(str.lower, words), translation.unspaced} - source.vocabulary
        return " ".join(sorted(filter(script_letters(usual_script(self._target)).match, new)))

    def _leads(self, words: str) -> dict[str, float]:
        scores = dict(identifier().rank(f" {words} "))
        target = max(scores[code] for code in _own_codes(self._target))
        return {rival: scores[rival] - target for rival in self._rivals}

    @cached_property
    def _rivals(self) -> tuple[str, ...]:
        scripts = set(usual_script(self._target).split())
        # Japanese and Chinese have rules of their own.
        if not scripts or not described(self._target).spaces:
            return ()
        if not (own := _own_codes(self._target)):
            return ()
        others = (code for code in identifier().labels if code not in own)
        return tuple(code for code in others if scripts.intersection(usual_script(code).split()))


def _place_in_draw(line: tuple[Text, Text]) -> tuple[int, str]:
    text = f"{line[0].whole}\t{line[1].whole}"
    return zlib.crc32(text.encode(errors="replace")), text


@cache
def _own_codes(target: str) -> tuple[str, ...]:
    """List the identifier's languages that count as the target."""
    codes = [target, *_LANGUAGES.table("same").get(target, "").split()]
    return tuple(code for code in codes if code in identifier().labels)
