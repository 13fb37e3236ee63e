"""A caller's own `Judge`, and checking what it answers."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import get_args

from negprobe.errors import NegprobeError
from negprobe.judging.lines import ERRORS, Line, LineJudge, lines_to_read
from negprobe.plugins import plugin_name
from negprobe.protocols import Judge, Judgement, Progress, Verdict, silent

_VERDICTS = get_args(Verdict)


class OwnJudge(LineJudge):
    def __init__(self, judge: Judge, all_lines: bool) -> None:
        self._judge, self._all_lines = judge, all_lines
        self._name = plugin_name(judge)
        self.settings = {"judge": self._name, "all_lines": all_lines or None}

    def judge(self, lines: Sequence[Line], progress: Progress = silent) -> list[Judgement]:
        judgements = [Judgement("none", 0.0)] * len(lines)
        if not (places := lines_to_read(lines, self._all_lines)):
            return judgements
        pairs = [(lines[place].source, lines[place].translation) for place in places]
        given = self._judge.judge(pairs)
        answers = list(given) if hasattr(given, "__iter__") and not isinstance(given, str) else []
        if len(answers) != len(pairs):
            raise NegprobeError(
                f"the judge {self._name} gave {len(answers)} verdicts for {len(pairs)} lines; "
                "it must give a list with one for each"
            )
        for place, answer in zip(places, answers, strict=True):
            judgements[place] = self._checked(answer, lines[place])
        progress("Judging", len(places), len(places))
        return judgements

    def _checked(self, answer: Verdict | Judgement, line: Line) -> Judgement:
        verdict = answer.verdict if isinstance(answer, Judgement) else answer
        if not isinstance(verdict, str) or verdict not in _VERDICTS:
            raise NegprobeError(
                f"the judge {self._name} gave the verdict {verdict!r:.60}; "
                f"it must give one of {', '.join(_VERDICTS)}"
            )
        if not isinstance(answer, Judgement):
            return Judgement(verdict, 1.0 if verdict in ERRORS else 0.0)
        score: object = answer.score
        if not (isinstance(score, Real) and 0 <= float(score) <= 1):
            raise NegprobeError(
                f"the judge {self._name} gave the score {score!r:.60}; it must be from 0 to 1"
            )
        clauses = [
            (answer.source_clause, line.source),
            (answer.translation_clause, line.translation),
        ]
        for span, text in clauses:
            if span is not None and not _is_span(span, text):
                raise NegprobeError(
                    f"the judge {self._name} gave the clause {span!r:.60} for a text of "
                    f"{len(text)} characters; it must be a start and an end within that text"
                )
        return replace(answer, score=float(score))


def _is_span(span: object, text: str) -> bool:
    match span:
        case (Integral() as start, Integral() as end):
            return 0 <= int(start) <= int(end) <= len(text)
    return False
