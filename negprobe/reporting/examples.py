"""The rows that the report shows, with the cues in them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from negprobe.analysis.metrics import UNTOUCHED
from negprobe.languages import Pair
from negprobe.plugins import detectors_by_language, load_detector
from negprobe.results import Run, measures, rows_of

EXAMPLES = 1_000

_SIDES = [["original", "source"], ["original_translation", "translation"]]
_FACTS = ["sentence_id", "perturbation", "distance", "npi", "status"]
_FLAGS = ["original_negated", "negated", "affected", "fewer_cues"]
_UNTOUCHED = [metric.name for metric in UNTOUCHED.values()]


def examples(run: Run, most: int) -> dict[str, Any]:
    """Each distinct text is listed once with its cues, and rows refer to it by number."""
    rows = rows_of(run).take(_draw(measures(run).perturbation, most))
    pair = Pair.parse(run.settings["pair"])
    finders = [_finder("default", pair.source), _finder(run.settings["detector"], pair.target)]
    texts: list[tuple[str, list[tuple[int, int]]]] = []
    table = rows[[*_FACTS, *_FLAGS, *(name for name in _UNTOUCHED if name in rows)]].astype(object)
    for columns, find in zip(_SIDES, finders, strict=True):
        codes, distinct = pd.factorize(rows[columns].to_numpy().ravel())
        table[columns] = codes.reshape(-1, 2) + len(texts)
        texts += ((text, find(text)) for text in distinct)
    records = table.astype(object).where(table.notna(), None).to_dict("split")
    return {"columns": records["columns"], "rows": records["data"], "texts": texts}


def _draw(perturbations: "pd.Series[str]", most: int) -> np.ndarray:
    """At random, and as evenly as can be from the perturbations, so that a small one shows."""
    order = np.random.default_rng(0).permutation(len(perturbations))
    shuffled = perturbations.iloc[order]
    turns = shuffled.groupby(shuffled).cumcount().to_numpy()
    return order[np.argsort(turns, kind="stable")[:most]]


@cache
def _finder(name: str, language: str) -> Callable[[str], list[tuple[int, int]]]:
    """Only an installed detector: a saved run must not make negprobe import what it names."""
    if name not in detectors_by_language().get(language, []):
        return lambda _: []
    detect = load_detector(name, language).detect
    return lambda text: [(cue.start, cue.end) for cue in detect(text).cues if cue.kind != "idiom"]
