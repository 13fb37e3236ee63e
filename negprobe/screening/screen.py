"""Gives each translation the status `ok`, `wrong_language` or `degenerate`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from negprobe.languages import Pair, has_words
from negprobe.protocols import Status, Translation
from negprobe.screening.language import is_copy, is_foreign
from negprobe.screening.messages import is_error_message
from negprobe.screening.repetition import StockAnswers, is_loop
from negprobe.screening.text import Text


class Screen:
    """Screens one system's translations. It remembers stock answers from call to call."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self._stock_answers = StockAnswers()

    def statuses(self, lines: Sequence[tuple[str, str]]) -> list[Status]:
        """The status of each (source, translation). A translation without words is `ok` here."""
        distinct = [line for line in dict.fromkeys(lines) if has_words(line[1])]
        texts = {text: Text.of(text) for text in {text for line in distinct for text in line}}
        parsed = [(texts[source], texts[translation]) for source, translation in distinct]
        self._stock_answers.learn(parsed)
        found = {line: self._status(*sides) for line, sides in zip(distinct, parsed, strict=True)}
        return [found.get(line, "ok") for line in lines]

    def _status(self, source: Text, translation: Text) -> Status:
        if (
            is_error_message(source, translation, self._pair.target)
            or is_copy(source, translation, self._pair)
            or is_foreign(source, translation, self._pair.target)
        ):
            return "wrong_language"
        if translation in self._stock_answers or is_loop(source, translation):
            return "degenerate"
        return "ok"


def screened(translations: Mapping[str, Translation], screen: Screen) -> dict[str, Translation]:
    """`translations`, which are keyed by their sources, with the unusable ones marked."""
    lines = [
        (source, result.text) for source, result in translations.items() if result.status == "ok"
    ]
    marked = {
        source: replace(translations[source], status=status)
        for (source, _), status in zip(lines, screen.statuses(lines), strict=True)
        if status != "ok"
    }
    return {**translations, **marked}
