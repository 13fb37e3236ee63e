"""From variants to rows: translating and detecting, a part at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from negprobe import sampling
from negprobe.analysis.definitions import Definitions
from negprobe.analysis.measures import measures_of
from negprobe.analysis.rows import make_rows
from negprobe.languages import Pair
from negprobe.progress import Progress
from negprobe.protocols import Detector
from negprobe.screening import Screen, screened
from negprobe.spool import Spool
from negprobe.translators.cache.translator import CachedTranslator


@dataclass(frozen=True)
class Judge:
    translator: CachedTranslator
    detector: Detector
    pair: Pair
    definitions: Definitions
    progress: Progress
    extend: Callable[[pd.DataFrame], pd.DataFrame] | None = None

    @cached_property
    def _screen(self) -> Screen:
        """One serves all the parts, since it remembers stock answers."""
        return Screen(self.pair)

    def rows(self, variants: Spool, margin: float | None, seed: int) -> Spool:
        if margin is None:
            return Spool.write(self._judged(variants.parts(), len(variants), "Translating"))

        def measure(mask: np.ndarray) -> pd.DataFrame:
            rows = self._judged(variants.chosen(mask), mask.sum(), "Translating a sample")
            return measures_of(rows, self.pair.source, self.definitions)

        frame = sampling.Frame.of(variants.parts(sampling.COLUMNS))
        weights = sampling.draw(frame, measure, self.definitions, margin, seed)
        # Made again from the kept translations, so that they stand in the input's order.
        rows = self._judged(variants.chosen(weights > 0), (weights > 0).sum(), "Writing the rows")
        return Spool.write(part.assign(weight=weights[part.index]) for part in rows)

    def _judged(
        self, parts: Iterable[pd.DataFrame], total: int, task: str
    ) -> Iterator[pd.DataFrame]:
        def report(start: int, size: int, _: str, done: float, pending: float) -> None:
            self.progress(task, start + size * (done / pending if pending else 1), total)

        start = 0
        for part in parts:
            texts = [*part.original.unique().tolist(), *part.source.tolist()]
            translations = self.translator.translate_all(texts, partial(report, start, len(part)))
            rows = make_rows(
                part, screened(translations, self._screen), self.detector, self.definitions
            )
            yield self.extend(rows) if self.extend else rows
            start += len(part)
