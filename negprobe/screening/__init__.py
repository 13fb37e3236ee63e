"""Gives each translation the status `ok`, `wrong_language` or `degenerate`.

docs/unusable.md describes the rules and their measurements.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from negprobe.languages import Pair, has_words
from negprobe.protocols import Status, Translation
from negprobe.screening.degenerate import StockAnswers, is_loop
from negprobe.screening.neighbours import Neighbours
from negprobe.screening.text import Text
from negprobe.screening.wrong_language import has_wrong_form, is_foreign, is_wrong_language


class Screen:
    """A screen checks one system's translations, and remembers its habits from call to call."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self._stock_answers = StockAnswers()
        self._neighbours = Neighbours(pair.target)

    def statuses(self, lines: Sequence[tuple[str, str]]) -> list[Status]:
        """Return the status of each (source, translation). One without words is `ok` here."""
        parse = cache(Text.of)
        parsed = {
            (source, translation): (parse(source), parse(translation))
            for source, translation in lines
            if has_words(translation)
        }
        self._stock_answers.learn(parsed.values())
        statuses: dict[tuple[str, str], Status] = {}
        passed, foreign = {}, []
        for line, (source, translation) in parsed.items():
            if has_wrong_form(source, translation, self._pair):
                statuses[line] = "wrong_language"
                continue
            is_degenerate = translation in self._stock_answers or is_loop(source, translation)
            if is_foreign(source, translation, self._pair):
                statuses[line] = "wrong_language"
                if not is_degenerate:
                    foreign.append((source, translation))
            elif is_degenerate:
                statuses[line] = "degenerate"
            else:
                passed[line] = (source, translation)
        self._neighbours.learn(list(passed.values()), foreign)
        for line, texts in passed.items():
            if self._neighbours.claim(*texts):
                statuses[line] = "wrong_language"
        return [statuses.get(line, "ok") for line in lines]


def screened(translations: Mapping[str, Translation], screen: Screen) -> dict[str, Translation]:
    """Return `translations`, which are keyed by their sources, with the unusable ones marked."""
    lines = [
        (source, result.text) for source, result in translations.items() if result.status == "ok"
    ]
    marked = {
        source: replace(translations[source], status=status)
        for (source, _), status in zip(lines, screen.statuses(lines), strict=True)
        if status != "ok"
    }
    return {**translations, **marked}


def is_source_in_another_language(sources: Sequence[str], pair: Pair) -> bool:
    """Tell whether most of ten or more lines are not in the language that the pair starts from."""
    lines = list(filter(has_words, sources[:: len(sources) // 300 + 1]))
    nothing, backwards = Text.of(""), Pair(pair.target, pair.source)
    foreign = sum(is_wrong_language(nothing, Text.of(line), backwards) for line in lines)
    return len(lines) >= 10 and 2 * foreign > len(lines)
