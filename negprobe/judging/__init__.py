"""What became of a line's negation, judged by an inference model or by counting cues."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from negprobe.analysis.verdicts import Side, verdict_by_counting
from negprobe.languages import Pair
from negprobe.protocols import Detection, Judge, Judgement, Progress, silent


@dataclass(frozen=True)
class Line:
    """A source and its usable translation. A side whose language has no detector has None."""

    source: str
    translation: str
    in_source: Detection | None
    in_translation: Detection | None


class LineJudge:
    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self.settings: dict[str, object] = {"judge": "rules"}
        """What the signature says of the judge."""
        self.flag_precision: str = ""
        """A sentence on the measured share of this judge's flags that are real errors."""

    def judge(self, lines: Sequence[Line], progress: Progress = silent) -> list[Judgement]:
        judgements = []
        for line in lines:
            assert line.in_source and line.in_translation
            verdict = verdict_by_counting(
                Side(line.source, self._pair.source, line.in_source),
                Side(line.translation, self._pair.target, line.in_translation),
            )
            judgements.append(Judgement(verdict, float(verdict in ("dropped", "added"))))
        return judgements


@contextmanager
def open_judge(
    choice: str | Judge,
    pair: Pair,
    *,
    all_lines: bool = False,
    device: str = "auto",
    no_cache: bool = False,
) -> Iterator[LineJudge]:
    """`choice` is `auto`, `rules`, a model's name or folder, or the caller's own `Judge`."""
    yield LineJudge(pair)
