"""Each line gets its verdict here, and is then kept on disk with a few numbers left in memory."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd

from negprobe.analysis.cues import cue_names
from negprobe.audits.texts import TextLine
from negprobe.judging import Line, LineJudge
from negprobe.judging.lines import ERRORS
from negprobe.languages import Pair, has_words
from negprobe.plugins import detect_all
from negprobe.protocols import Detection, Detector, Judgement, Progress, Span, Status, Verdict
from negprobe.reading.limits import held
from negprobe.screening import Screen

FAILURES = (*ERRORS, "unusable")
"""These verdicts count against a system."""
VERDICTS = (*get_args(Verdict), "unusable")
SIDES = ("source", "translation")
COLUMNS = (
    *("line", "verdict", "score", "status", "source_count", "translation_count"),
    *("source_cues", "translation_cues", *SIDES, "source_clause", "translation_clause"),
)

Row = dict[str, Any]
"""A row is one system's translation of one line. It has `COLUMNS`, `system`, and the cues'
spans and names."""


class Auditor:
    """An auditor judges blocks of lines. A side whose language has no detector has None."""

    def __init__(
        self,
        pair: Pair,
        systems: Sequence[str],
        detectors: Sequence[Detector | None],
        judge: LineJudge,
    ) -> None:
        self._screens = {system: Screen(pair) for system in systems}
        self._source_detector, self._target_detector = detectors
        self._pair, self._judge = pair, judge

    def rows(self, block: Sequence[TextLine], progress: Progress) -> list[Row]:
        """Give the rows in the order of the lines, and within a line in that of the systems."""
        in_sources = _detections(self._source_detector, (line.source for line in block))
        in_targets = _detections(
            self._target_detector, (text for line in block for text in line.translations)
        )
        statuses = [
            screen.statuses([(line.source, line.translations[place]) for line in block])
            for place, screen in enumerate(self._screens.values())
        ]
        found: list[tuple[int, str, Line, Status]] = []
        for (number, source, translations, _), *of_line in zip(block, *statuses, strict=True):
            for system, text, status in zip(self._screens, translations, of_line, strict=True):
                line = Line(source, text, in_sources[source], in_targets[text])
                is_empty = has_words(source) and not has_words(text)
                found.append((number, system, line, "empty" if is_empty else status))
        # Systems often agree on a line, which is then judged once.
        asked = {
            (line.source, line.translation): line
            for _, _, line, status in found
            if status == "ok" and has_words(line.translation)
        }
        answers = self._judge.judge(list(asked.values()), progress) if asked else []
        judgements = dict(zip(asked, answers, strict=True))
        return [
            {"system": system, "line": number}
            | _row(line, status, judgements.get((line.source, line.translation)), self._pair)
            for number, system, line, status in found
        ]


def _detections(detector: Detector | None, texts: Iterable[str]) -> dict[str, Detection | None]:
    distinct: dict[str, Detection | None] = dict.fromkeys(texts)
    if detector is None:
        return distinct
    return dict(zip(distinct, detect_all(detector, distinct), strict=True))


def _row(line: Line, status: Status, judgement: Judgement | None, pair: Pair) -> Row:
    clauses: Sequence[Span | None] = [None, None]
    if status == "empty" and line.in_source and line.in_source.negated:
        verdict, score = "dropped", 1.0
    elif status != "ok":
        verdict, score = "unusable", 1.0
    elif judgement is None:
        # Neither side has a word.
        verdict, score = "none", 0.0
    else:
        verdict, score = judgement.verdict, round(float(judgement.score), 6)
        clauses = [judgement.source_clause, judgement.translation_clause]
    row: Row = {"verdict": verdict, "score": score, "status": status}
    row |= {"source": line.source, "translation": line.translation}
    detections = [line.in_source, line.in_translation]
    sides = zip(SIDES, [pair.source, pair.target], detections, clauses, strict=True)
    for side, language, detection, clause in sides:
        cues = [cue for cue in detection.cues if cue.kind != "idiom"] if detection else []
        row[f"{side}_count"] = detection and int(detection.count)
        row[f"{side}_cues"] = detection and [cue.text for cue in cues]
        row[f"{side}_cue_spans"] = [[int(cue.start), int(cue.end)] for cue in cues]
        row[f"{side}_cue_names"] = cue_names(detection, language) if detection else []
        row[f"{side}_clause"] = clause and list(map(int, clause))
    return row


@dataclass(frozen=True, eq=False)
class LineStore:
    """The rows are kept as JSON, and the row of a line's system is at line * systems + system."""

    _rows: Sequence[str]
    measures: pd.DataFrame
    """Each row has its `verdict`, `status` and `score`, whether its source `has_words` and
    `is_negated`, and the keys that order rows of equal score."""

    @classmethod
    def of(cls, blocks: Iterable[Sequence[Row]]) -> "LineStore":
        parts = []

        def texts() -> Iterator[str]:
            for rows in blocks:
                parts.append(_measures(rows))
                yield from (json.dumps(row, ensure_ascii=False) for row in rows)

        rows = held(texts())
        return cls(rows, pd.concat(parts, ignore_index=True))

    def __iter__(self) -> Iterator[Row]:
        return map(json.loads, self._rows)

    def take(self, places: Iterable[int]) -> list[Row]:
        return [json.loads(self._rows[place]) for place in places]

    def worst_first(self) -> np.ndarray:
        """Give the places of the errors, by falling score.

        Among equal scores a changed polarity comes before a changed count, then a drop before an
        addition, then the larger difference, then the shorter source, which leaves less room for
        rephrasing.
        """
        errors = self.measures[self.measures.verdict.isin(ERRORS)]
        keys = [-errors.score, errors.both_negated, errors.verdict == "added"]
        keys += [-errors.count_gap, errors.source_length]
        return np.asarray(errors.index[np.lexsort(keys[::-1])])


def _measures(rows: Sequence[Row]) -> pd.DataFrame:
    counts = np.array([[row[f"{side}_count"] or 0 for side in SIDES] for row in rows])
    return pd.DataFrame(
        {
            "verdict": pd.Categorical([row["verdict"] for row in rows], VERDICTS),
            "status": pd.Categorical([row["status"] for row in rows], get_args(Status)),
            "score": np.array([row["score"] for row in rows], dtype=np.float32),
            "has_words": [has_words(row["source"]) for row in rows],
            "is_negated": counts[:, 0] > 0,
            "both_negated": counts.all(axis=1),
            "count_gap": np.ptp(counts, axis=1).clip(max=100).astype(np.int8),
            "source_length": np.array([len(row["source"]) for row in rows], dtype=np.int32),
        }
    )
