"""The judge that counts cues, and needs no model."""

from collections.abc import Sequence

from negprobe.analysis.verdicts import WORDINGS, Side, verdict_by_counting
from negprobe.errors import NegprobeError
from negprobe.files import files_hash
from negprobe.judging.lines import ERRORS, Line, LineJudge
from negprobe.languages import Pair
from negprobe.protocols import Judgement, Progress, silent


class CountingJudge(LineJudge):
    flag_precision = (
        "On WMT22's systems, 42 of the 253 lines that counting flagged were real errors "
        "(17%, model-labelled)."
    )

    def __init__(self, pair: Pair, remedy: str = "use --judge auto") -> None:
        """`remedy` says how else a language without a detector could be judged."""
        self._pair, self._remedy = pair, remedy
        self.settings = {"judge": "rules", "judge_rules": files_hash([WORDINGS])}

    def judge(self, lines: Sequence[Line], progress: Progress = silent) -> list[Judgement]:
        judgements = []
        for line in lines:
            if not (judgement := counted(line, self._pair)):
                language = self._pair.target if line.in_source else self._pair.source
                raise NegprobeError(
                    f"counting needs a detector for each side, and there is none for "
                    f"{language!r}; give one with --detector, or {self._remedy}"
                )
            judgements.append(judgement)
        return judgements


def counted(line: Line, pair: Pair) -> Judgement | None:
    """Judge a line by its counts, or give None if a side has no detector.

    An error scores over 0.5. A changed polarity comes before a changed count, then a drop before an
    addition, then the larger difference, then the shorter source, which is harder to rephrase.
    """
    before, after = line.in_source, line.in_translation
    if not (before and after):
        return None
    verdict = verdict_by_counting(
        Side(line.source, pair.source, before), Side(line.translation, pair.target, after)
    )
    if verdict not in ERRORS:
        return Judgement(verdict, 0.0)
    band = 0.5 if before.negated and after.negated else 0.75
    if verdict == "dropped":
        band += 0.125
    # Shortness adds at most 1, so it never outweighs a larger difference.
    size = abs(before.count - after.count) + 100 / (100 + len(line.source))
    return Judgement(verdict, band + 0.125 * size / (size + 1))
