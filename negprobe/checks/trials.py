"""Whether an item would pass with other translations than those that were checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from negprobe.checks.items import SIDES, CheckItem
from negprobe.checks.outcomes import make_rows
from negprobe.checks.rereading import reread
from negprobe.judging import InferenceModel
from negprobe.languages import Pair
from negprobe.protocols import Detector, Progress, Translation


class Trial(NamedTuple):
    """A trial is an item with a usable translation of each side."""

    item: CheckItem
    negative: str
    affirmative: str
    needs_reading: bool
    """The judge failed this item although its counts were right, so it must read the trial too."""


@dataclass(frozen=True)
class TrialJudge:
    """The inference model is slow, so it reads only what the detector can't decide."""

    detector: Detector | None
    reader: InferenceModel | None
    pair: Pair
    progress: Progress

    def passes(self, trials: Sequence[Trial]) -> list[bool]:
        if not trials:
            return []
        # `make_rows` finds a translation by its source, and here a source has many.
        items, translations = [], {}
        for number, trial in enumerate(trials):
            keys = [f"{side} {number}" for side in SIDES]
            items.append(replace(trial.item, negative=keys[0], affirmative=keys[1]))
            translations[keys[0]] = Translation(trial.negative)
            translations[keys[1]] = Translation(trial.affirmative)
        rows = make_rows(items, translations, self.detector, self.pair.target)
        for side in SIDES:
            rows[side] = [getattr(trial.item, side) for trial in trials]
        passed = rows.outcome == "passed"
        is_undecided = np.array([trial.needs_reading or not self.detector for trial in trials])
        unread = rows[passed & is_undecided]
        if self.reader and len(unread):
            read = reread(unread, self.reader, self.pair.source, bool(self.detector), self.progress)
            passed[read.index] = read.outcome == "passed"
        return passed.tolist()
