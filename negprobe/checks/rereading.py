"""Having an inference model reread a check's items, to amend or replace the counting of cues.

An item gives the model both readings of each translation: its own source, and the item's other
side. docs/check.md has the rules.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import pandas as pd

from negprobe.checks.collecting import source_detector
from negprobe.checks.items import FREE_NPI, OTHER_SIDE, SIDES
from negprobe.judging.clauses import Text
from negprobe.judging.evidence import LIKELY, SURE
from negprobe.judging.inference import Answer, InferenceModel, Question
from negprobe.languages import UNSPACED
from negprobe.protocols import Detector, Progress
from negprobe.reading.text import normalise

_ERROR = {"negative": "dropped", "affirmative": "invented"}
_LATIN_WORD = re.compile("[a-zß-ɏ]+")
_LONG = 100
"""In a sentence of more characters, the model is given only the clause that differs."""
_SMALLEST = 1e-4
"""The model's probabilities are rounded to this."""


@dataclass
class _Item:
    """A row whose translations are usable, and what the model has said of them so far."""

    row: dict[Any, Any]
    hypotheses: dict[str, str]
    answers: dict[tuple[str, str], Answer | None] = field(default_factory=dict)
    """These are keyed by the side of the translation and the side of the hypothesis."""

    @property
    def is_free(self) -> bool:
        """Neither side is negated, so they are not each other's opposites."""
        return self.shows(FREE_NPI)

    def shows(self, phenomenon: str) -> bool:
        return phenomenon in self.row["phenomena"].split(",")

    def has_untranslated_cue(self, detector: Detector) -> bool:
        """The model reads any language, and would clear "El agua es unsafe" as a rephrasing."""
        cues = {cue.text.lower() for cue in detector.detect(self.row["negative"]).cues}
        negative, affirmative = (
            set(_LATIN_WORD.findall(self.row[f"{side}_translation"].lower())) for side in SIDES
        )
        return bool(cues & (negative - affirmative))

    def question(self, side: str, reading: str) -> Question:
        return Question(self.row[f"{side}_translation"], self.hypotheses[reading])

    def answer(self, side: str, reading: str) -> Answer:
        """What was not asked, or was too long to read, is neither entailed nor contradicted."""
        return self.answers.get((side, reading)) or Answer(0.0, 0.0)

    def lean(self, side: str) -> float:
        """This is over 0 if the side's translation supports its own source more than the other."""
        own, other = (
            math.log((answer.entailment + _SMALLEST) / (answer.contradiction + _SMALLEST))
            for answer in [self.answer(side, side), self.answer(side, OTHER_SIDE[side])]
        )
        return own - other

    def has_control(self, side: str) -> bool:
        """The other side's translation is right, so a fault on this side is the negation's."""
        return self.answer(OTHER_SIDE[side], OTHER_SIDE[side]).entailment > SURE

    def is_contradicted(self, side: str) -> bool:
        return self.answer(side, side).contradiction > LIKELY

    def is_lost(self, side: str) -> bool:
        """The translation says something else, or nothing of its source at all."""
        is_unsupported = self.answer(side, side).entailment < 1 - SURE
        return (is_unsupported or self.is_contradicted(side)) and self.has_control(side)


_Ask = Callable[[Sequence[tuple[_Item, str, str]], str], None]


def reread(
    rows: pd.DataFrame, model: InferenceModel, language: str, counted: bool, progress: Progress
) -> pd.DataFrame:
    """Give the rows with the model's outcomes, and with `ruling` where it overruled counting.

    `language` is that of the sources.
    If no detector has `counted` cues, the model judges alone.
    """

    def ask(wanted: Sequence[tuple[_Item, str, str]], task: str) -> None:
        questions = [item.question(side, reading) for item, side, reading in wanted]
        answers = model.ask(questions, task, progress)
        for (item, side, reading), question in zip(wanted, questions, strict=True):
            item.answers[side, reading] = answers[question]

    records = rows.assign(ruling="").to_dict("records")
    usable = (row for row in records if row["outcome"] != "unusable")
    items = [_Item(row, _hypotheses(row, language)) for row in usable]
    if counted:
        opposed = [item for item in items if not item.is_free]
        passed = [item for item in opposed if item.row["outcome"] == "passed"]
        failed = [item for item in opposed if item.row["outcome"] != "passed"]
        if detector := source_detector(language):
            failed = [item for item in failed if not item.has_untranslated_cue(detector)]
        _clear_rephrasings(failed, ask)
        _fail_misplaced(passed, ask)
    else:
        _judge_alone(items, ask)
    return pd.DataFrame(records, index=rows.index).astype(rows.dtypes.to_dict())


def _clear_rephrasings(items: Sequence[_Item], ask: _Ask) -> None:
    """Pass an item if each translation entails its own source and contradicts the other.

    A question is asked only while the answers before it leave that possible.
    """
    left = [
        (item, item.row["faulty_side"])
        for item in items
        if item.row["negative_translation"] != item.row["affirmative_translation"]
        # The model takes a polarity item that is left over, such as "jemals", for a negation.
        and not item.shows("npi")
        # No question tests a negation that both sides have.
        and not item.row["other_negations"]
    ]
    for _ in SIDES:
        ask([(item, side, side) for item, side in left], "Judging failures")
        left = [(item, side) for item, side in left if item.answer(side, side).entailment > SURE]
        ask([(item, side, OTHER_SIDE[side]) for item, side in left], "Judging opposites")
        left = [
            (item, OTHER_SIDE[side])
            for item, side in left
            if item.answer(side, OTHER_SIDE[side]).contradiction > LIKELY
        ]
    for item, _ in left:
        item.row.update(outcome="passed", faulty_side="", ruling="rephrased")


def _fail_misplaced(items: Sequence[_Item], ask: _Ask) -> None:
    ask([(item, "negative", "negative") for item in items], "Judging passes")
    doubtful = [
        item for item in items if item.is_contradicted("negative") or item.row["other_negations"]
    ]
    ask([(item, "affirmative", "affirmative") for item in doubtful], "Judging controls")
    for item in doubtful:
        for side in SIDES:
            if item.is_contradicted(side) and item.has_control(side):
                item.row.update(outcome="dropped", faulty_side=side, ruling="misplaced")


def _judge_alone(items: Sequence[_Item], ask: _Ask) -> None:
    wanted = [
        (item, side, reading)
        for item in items
        for side in SIDES
        for reading in ([side] if item.is_free else SIDES)
    ]
    ask(wanted, "Judging items")
    for item in items:
        if unread := [side for (side, _), answer in item.answers.items() if answer is None]:
            item.row.update(outcome="unusable", faulty_side=unread[0])
            item.row[f"{unread[0]}_status"] = "too_long"
        elif item.is_free:
            if denied := [side for side in SIDES if item.answer(side, side).contradiction > SURE]:
                item.row.update(outcome="invented", faulty_side=denied[0])
        elif wrong := [side for side in SIDES if item.lean(side) <= 0 or item.is_lost(side)]:
            item.row.update(outcome=_ERROR[wrong[0]], faulty_side=wrong[0])


def _hypotheses(row: dict[Any, Any], language: str) -> dict[str, str]:
    sides = [normalise(row[side]) for side in SIDES]
    if len(sides[0]) > _LONG:
        sides = _differing_clauses(sides[0], sides[1], language)
    # The model has seen little text in capitals. In Japanese or Chinese they are a name: "USB".
    if language not in UNSPACED:
        sides = [text.capitalize() if text.isupper() else text for text in sides]
    return dict(zip(SIDES, sides, strict=True))


def _differing_clauses(negative: str, affirmative: str, language: str) -> list[str]:
    """Cut from both sides the clauses at their start and end that they share."""
    head = _shared_start(negative, affirmative)
    tail = len(negative) - _shared_start(negative[head:][::-1], affirmative[head:][::-1])
    clauses = Text(negative, language).clauses((0, len(negative)))
    start = max((first for first, _ in clauses if first <= head), default=0)
    ends = (last for _, last in clauses if last >= tail and last > start)
    shared_end = len(negative) - min(ends, default=len(negative))
    return [text[start : len(text) - shared_end] for text in [negative, affirmative]]


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))
