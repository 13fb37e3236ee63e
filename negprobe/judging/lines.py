"""What a judge is given, and what every kind of judge offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from negprobe.protocols import Detection, Judgement, Progress, silent

ERRORS = ("dropped", "added", "reversed")


@dataclass(frozen=True)
class Line:
    """A source and its usable translation. A side whose language has no detector has None."""

    source: str
    translation: str
    in_source: Detection | None
    in_translation: Detection | None

    @property
    def has_blind_side(self) -> bool:
        """A side with no detector may hide a negation anywhere."""
        return not (self.in_source and self.in_translation)

    @property
    def has_cue(self) -> bool:
        """A word such as "refuse" is a cue too, although it is not counted."""
        return any(
            found.negated or any(cue.kind != "idiom" for cue in found.cues)
            for found in [self.in_source, self.in_translation]
            if found
        )


class LineJudge(ABC):
    settings: dict[str, object]
    """What the signature says of the judge."""
    flag_precision: str = ""
    """A sentence on the measured share of this judge's flags that are real errors."""

    @abstractmethod
    def judge(self, lines: Sequence[Line], progress: Progress = silent) -> list[Judgement]:
        """Give a judgement for each line. It doesn't depend on the other lines."""


def lines_to_read(lines: Sequence[Line], all_lines: bool) -> list[int]:
    """Give the places of the lines that may hold a negation, or of all of them."""
    return [
        place
        for place, line in enumerate(lines)
        if all_lines or line.has_cue or line.has_blind_side
    ]
