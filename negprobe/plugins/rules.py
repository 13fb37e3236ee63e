"""The detector that the rules of a language file make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from negprobe.languages.descriptions import Language
from negprobe.languages.patterns import Notation, Pattern, compiled_pattern
from negprobe.protocols import Cue, CueKind, Detection, Span

# No word inside an address is a cue: no-reply@example.org.
_ADDRESS = r"(?<![!-~])(?=[!-~]{0,100}?(?:://|\w@\w|www\.))[!-~]+"
_SENTENCE_END = r"[!?;…。！？；।؟]|[.:](?!\w)"


@dataclass(frozen=True)
class Rule:
    cues: Pattern
    example: str
    kind: CueKind | Literal["none"] = "clausal"
    before: Pattern = ""
    after: Pattern = ""
    concord: Literal["negates", "agrees", "depends"] = "negates"
    count: int | None = None
    """How many negations the example has."""

    def expression(self, notation: Notation, group: str) -> str:
        edge = notation.edge
        cues = notation.expression(self.cues) + edge
        expression = f"(?P<{group}>{cues})"
        if self.before:
            expression = f"(?={cues})(?<={edge}{notation.expression(self.before)} ?){expression}"
        if self.after:
            expression += f"(?= ?{notation.expression(self.after)}{edge})"
        return expression


class RuleDetector:
    """Reads a text from left to right. At each word, the first rule that fits gives the cue."""

    def __init__(
        self,
        language: Language,
        rules: Sequence[Rule],
        strict_concord: bool,
        borders: Pattern,
        content: str,
    ) -> None:
        self.language = language
        self.content = content
        """The text of the file, which the detector's hash is made from."""
        self.rules = {f"rule{number}": rule for number, rule in enumerate(rules)}
        self._strict_concord = strict_concord
        notation = language.notation
        choices = [rule.expression(notation, group) for group, rule in self.rules.items()]
        if borders:
            choices.append(f"(?P<border>{notation.expression(borders)}{notation.edge})")
        choices.append(f"(?P<border>{_SENTENCE_END})")
        self._expression = f"{_ADDRESS}|{notation.edge}(?:{'|'.join(choices)})"

    def detect(self, text: str) -> Detection:
        cues: list[Cue] = []
        count = 0
        # Concord is open once the clause has a negation. With strict concord, a word that agrees
        # may come first, and then awaits the verb's negator: Никто не пришёл.
        is_open = awaits_negator = False
        for (start, end), rule in self.matches(text):
            if rule is None:
                is_open = awaits_negator = False
                continue
            if rule.kind == "none" or (rule.concord == "depends" and not is_open):
                continue
            cues.append(Cue(text[start:end], start, end, rule.kind))
            if rule.kind == "affixal":
                count += 1
            elif rule.kind == "clausal":
                if rule.concord == "negates":
                    count += not awaits_negator
                    awaits_negator = False
                else:
                    count += not is_open
                    awaits_negator = awaits_negator or (self._strict_concord and not is_open)
                is_open = True
        return Detection(tuple(cues), count)

    def matches(self, text: str) -> Iterator[tuple[Span, Rule | None]]:
        """Give each cue with its rule, and each border of concord with None."""
        compiled = compiled_pattern(self._expression)
        for span, group in self.language.notation.matches(compiled, text):
            if group:
                yield span, self.rules.get(group)
