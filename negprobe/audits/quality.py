"""chrF and BLEU of the lines whose source is negated and of the others (Hossain et al. 2020)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd
from sacrebleu.metrics import BLEU, CHRF

from negprobe.analysis.quality import Quality
from negprobe.audits.lines import Row

_GROUPS = ("negated", "other", "all")
# sacreBLEU holds every n-gram of the references that it is given.
_LINES_AT_ONCE = 200


class QualityTally:
    """A tally adds up sacreBLEU's counts, so its scores are those of the whole text at once."""

    def __init__(self, systems: Sequence[str], language: str) -> None:
        self._systems = systems
        self._metrics = CHRF(), BLEU(trg_lang=language, force=True)
        self._lines: Counter[tuple[str, str]] = Counter()
        self._counts: dict[tuple[str, str], list[np.ndarray]] = {}

    def add(self, rows: Sequence[Row], references: Sequence[str]) -> None:
        """Count a block of rows, which has one row for each reference and system."""
        groups = defaultdict(list)
        for row, (reference, _) in zip(rows, product(references, self._systems), strict=True):
            count = row["source_count"]
            group = "all" if count is None else "negated" if count else "other"
            groups[row["system"], group].append((row["translation"], reference))
        for key, pairs in groups.items():
            self._lines[key] += len(pairs)
            totals = self._counts.setdefault(key, [np.array(0) for _ in self._metrics])
            for start in range(0, len(pairs), _LINES_AT_ONCE):
                translations, wanted = zip(*pairs[start : start + _LINES_AT_ONCE], strict=True)
                for place, metric in enumerate(self._metrics):
                    counts = metric._extract_corpus_statistics(translations, [wanted])
                    totals[place] = totals[place] + np.sum(counts, axis=0)

    def table(self) -> pd.DataFrame:
        """A group with no line has no row. With no source detector, the one group is `all`."""
        return pd.DataFrame(
            {"system": system, "sentences": group, **asdict(self._quality((system, group)))}
            for system, group in product(self._systems, _GROUPS)
            if (system, group) in self._lines
        )

    def _quality(self, key: tuple[str, str]) -> Quality:
        chrf, bleu = (
            metric._compute_score_from_stats(counts.tolist()).score
            for metric, counts in zip(self._metrics, self._counts[key], strict=True)
        )
        signatures = (str(metric.get_signature()) for metric in self._metrics)
        return Quality(self._lines[key], chrf, bleu, *signatures)
