"""Tells the target from every other language of its script that py3langid knows.

A long line shows its language by itself. A short one seldom does, so the screen first finds which
languages the system writes, and how often. docs/unusable.md has the measurements.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from negprobe.languages.descriptions import described
from negprobe.languages.patterns import script_letters
from negprobe.screening.degenerate import content_of, has_unrelated
from negprobe.screening.language_scores import IDENTIFIED, identifier, learnt_script
from negprobe.screening.text import Text, usual_script

_Line = tuple[Text, Text]
"""This is a source and its translation."""
_Sample = dict[frozenset[str], dict[str, float]]
"""For the words of each source that was drawn, this has each language's lead in the translation."""

# A lead is the log-odds of another language against the target. These make a line clear evidence
# about its file, and enough evidence by itself.
_CLEAR_LEAD, _SURE_LEAD = 10.0, 20.0
# A system writes a language that clearly leads in this many unrelated lines, and this share of all.
_FEWEST_LINES, _SMALLEST_SHARE = 3, 0.05
_SAMPLE = 500
_OVERCONFIDENCE = 2.0
"""The identifier counts overlapping n-grams as independent, so its odds are too extreme."""
_NEARLY_ALL = 0.9
"""A line must be this likely to be in a language. So one that fits the target better is marked
only if the language has more than this share of the lines."""


class Neighbours:
    """This knows which other languages of the target's script one system answers in."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._written: set[str] = set()
        """These are the languages that the system was found to write, in any part so far."""
        self._margins: dict[str, float] = {}
        """In the current part, each of them takes a line in which it has a greater lead."""

    def learn(self, passed: Sequence[_Line], foreign: Sequence[_Line]) -> None:
        """Set the margins for one part of a file, from the languages' shares of that part.

        `passed` has the lines that no other rule marks, and `foreign` those that are marked only
        for their language. These may be refusals, so they count only if nearly all is like them.
        """
        if not self._rivals:
            return
        sample = self._sample([*passed, *foreign])
        shares = _shares(sample, _clear_languages(sample) | self._written)
        if foreign and max(shares.values(), default=0) < _NEARLY_ALL:
            sample = self._sample(passed)
            shares = _shares(sample, _clear_languages(sample) | self._written)
        self._written.update(shares)
        self._margins = {
            rival: _margin(share, len(sample)) for rival, share in shares.items() if share
        }

    def claim(self, source: Text, translation: Text) -> bool:
        """Tell whether the translation is in one of the other languages."""
        # A language's file may name the languages that a single line is told from.
        alone = math.inf if described(self._target).told_from else _SURE_LEAD
        if not self._rivals or (alone == math.inf and not self._margins):
            return False
        words = self._evidence(source, translation)
        leads = self._leads(words) if words else {}
        return any(
            lead > min(self._margins.get(rival, alone), alone) for rival, lead in leads.items()
        )

    def _sample(self, lines: Iterable[_Line]) -> _Sample:
        """Draw lines whatever their order, and only one of those with the same words on a side."""
        sample: _Sample = {}
        answers: set[frozenset[str]] = set()
        for source, translation in sorted(lines, key=_place_in_draw):
            content, answer = content_of(source), content_of(translation)
            is_new = content not in sample and answer not in answers
            if is_new and (words := self._evidence(source, translation)):
                sample[content] = self._leads(words)
                answers.add(answer)
                if len(sample) == _SAMPLE:
                    break
        return sample

    def _evidence(self, source: Text, translation: Text) -> str:
        """Keep the words that are neither names nor the source's, and are in a learnt script."""
        words = translation.words
        if not translation.prose.isupper():
            # The first word has a capital anyway, but it may be a name if all the others are.
            rest = [word for word in words[1:] if word == word.lower()]
            words = [*words[:1], *rest] if rest or len(words) == 1 else []
        new = {*map(str.lower, words), translation.unspaced} - source.vocabulary
        return " ".join(sorted(filter(script_letters(self._scripts).match, new)))

    def _leads(self, words: str) -> dict[str, float]:
        scores = dict(identifier().rank(f" {words} "))
        target = max(scores[code] for code in _own_codes(self._target))
        return {rival: scores[rival] - target for rival in self._rivals}

    @cached_property
    def _scripts(self) -> str:
        """Name the target's scripts in which the identifier knows it or one of its varieties."""
        own = _own_codes(self._target)
        learnt = {script for code in own for script in learnt_script(code).split()}
        return " ".join(sorted(learnt.intersection(usual_script(self._target).split())))

    @cached_property
    def _rivals(self) -> tuple[str, ...]:
        # Japanese and Chinese have rules of their own.
        if not described(self._target).spaces or not (scripts := set(self._scripts.split())):
            return ()
        own = _own_codes(self._target)
        others = (code for code in identifier().labels if code not in own)
        return tuple(code for code in others if scripts.intersection(learnt_script(code).split()))


def _clear_languages(sample: _Sample) -> set[str]:
    """Find the languages that clearly lead in enough of the lines."""
    won: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
    for content, leads in sample.items():
        if leads[best := max(leads, key=leads.__getitem__)] > _CLEAR_LEAD:
            won[best].append(content)
    return {
        rival
        for rival, sources in won.items()
        if len(sources) >= _SMALLEST_SHARE * len(sample) and has_unrelated(sources, _FEWEST_LINES)
    }


def _shares(sample: _Sample, languages: set[str]) -> dict[str, float]:
    """Estimate each language's share of all the lines, beside the target's, by EM."""
    if not sample or not languages:
        return {}
    import numpy as np

    rivals = sorted(languages)
    # The last column is the target, which has no lead over itself.
    leads = np.array([[*(line[rival] for rival in rivals), 0.0] for line in sample.values()])
    fits = np.exp((leads - leads.max(axis=1, keepdims=True)) / _OVERCONFIDENCE)
    shares = np.full(len(rivals) + 1, 1 / (len(rivals) + 1))
    for _ in range(50):
        weights = fits * shares
        shares = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)
    found = dict(zip(rivals, shares.tolist(), strict=False))
    # The identifier divides a Croatian file among Croatian, Bosnian and Serbian.
    return {rival: sum(found.get(code, 0.0) for code in _own_codes(rival)) for rival in rivals}


def _margin(share: float, lines: int) -> float:
    """Return the lead that makes a line nearly sure to be in a language with this share."""
    # One more line is counted against the language, so that a few lines prove little.
    odds_against = ((1 - share) * lines + 1) / (share * lines)
    return _OVERCONFIDENCE * math.log(odds_against * _NEARLY_ALL / (1 - _NEARLY_ALL))


def _place_in_draw(line: _Line) -> tuple[int, str]:
    text = f"{line[0].whole}\t{line[1].whole}"
    return zlib.crc32(text.encode(errors="replace")), text


@cache
def _own_codes(target: str) -> tuple[str, ...]:
    """List the identifier's languages that count as the target."""
    codes = [target, *IDENTIFIED.table("same").get(target, "").split()]
    return tuple(code for code in codes if code in identifier().labels)
