"""Judges items by counting and then by the inference model, for a check or for its explanation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from negprobe.checks.items import SIDES, CheckItem
from negprobe.checks.outcomes import make_rows
from negprobe.checks.rereading import reread
from negprobe.judging import InferenceModel
from negprobe.languages import Pair
from negprobe.protocols import Detector, Progress, Translation


class Trial(NamedTuple):
    """A trial is an item with other usable translations than those that were checked."""

    item: CheckItem
    negative: str
    affirmative: str
    needs_reading: bool
    """The judge failed this item although its counts were right, so it must read the trial too."""


@dataclass(frozen=True)
class ItemJudge:
    detector: Detector | None
    reader: InferenceModel | None
    pair: Pair
    progress: Progress

    def rows(
        self, items: Sequence[CheckItem], translations: Sequence[Mapping[str, Translation]]
    ) -> pd.DataFrame:
        """Give a row for each item. `translations` has those of each item, by side."""
        return self._reread(make_rows(items, translations, self.detector, self.pair.target))

    def passes(self, trials: Sequence[Trial]) -> list[bool]:
        """The inference model is slow, so here it reads only what the detector can't decide."""
        if not trials:
            return []
        items = [trial.item for trial in trials]
        texts = [{side: Translation(getattr(trial, side)) for side in SIDES} for trial in trials]
        rows = make_rows(items, texts, self.detector, self.pair.target)
        is_undecided = pd.Series([trial.needs_reading or not self.detector for trial in trials])
        if len(unread := rows[(rows.outcome == "passed") & is_undecided]):
            rows.loc[unread.index, "outcome"] = self._reread(unread).outcome
        return (rows.outcome == "passed").tolist()

    def _reread(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.reader:
            return rows
        return reread(rows, self.reader, self.pair.source, bool(self.detector), self.progress)
