"""The rows without their text: some 30 bytes each, and all that the statistics need."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.metrics import within_denominator
from negprobe.languages import UNSPACED
from negprobe.protocols import Metric

SOURCE_COLUMNS = (
    *("sentence_id", "cue_index", "perturbation", "distance", "npi", "other_cues", "original"),
    *("status", "original_negated", "weight", "in_scope"),
)
"""What `measures_of` reads besides the metrics, where the rows have it."""

_NUMBERS = {"sentence_id": "int32", "cue_index": "int32", "distance": "Int32"}
_LABELS = ("perturbation", "npi", "status")


class Trials(NamedTuple):
    """The rows in a metric's denominator: for each, its sentence, its value and its weight."""

    units: np.ndarray
    hits: np.ndarray
    weights: np.ndarray


def measures_of(
    parts: Iterable[pd.DataFrame], language: str, definitions: Definitions
) -> pd.DataFrame:
    """Adds `ok`, `length` and `unit`, which numbers the distinct sentences from 0.

    A sentence that the input repeats is no new evidence, so its copies form one unit.
    """
    compact, firsts = [], []
    for part in parts:
        compact.append(_compact(part, language, definitions))
        first = part.drop_duplicates("sentence_id")
        firsts.append(pd.Series(text_hashes(first.original), index=first.sentence_id))
    labels = {name: union_categoricals([part.pop(name) for part in compact]) for name in _LABELS}
    names = dict.fromkeys([*definitions.experiments, *labels["perturbation"].categories])
    labels["perturbation"] = labels["perturbation"].set_categories(pd.Index(list(names)))
    measures = pd.concat(compact, ignore_index=True).assign(**labels)
    hashes = pd.concat(firsts)
    hashes = hashes[~hashes.index.duplicated()]
    units = pd.factorize(hashes)[0].astype("int32")
    return measures.assign(unit=units[hashes.index.get_indexer(pd.Index(measures.sentence_id))])


def trials_of(measures: pd.DataFrame, metric: Metric) -> Trials:
    values, weights = measures[metric.name], weights_of(measures)
    places = np.flatnonzero(values.notna().to_numpy())
    if metric.per_sentence:
        # Under --margin, a sentence is drawn as often as the likeliest of its rows is.
        places = places[np.argsort(weights[places], kind="stable")]
        _, firsts = np.unique(measures.sentence_id.to_numpy()[places], return_index=True)
        places = places[firsts]
    hits = values.to_numpy(dtype=bool, na_value=False)
    return Trials(measures.unit.to_numpy()[places], hits[places], weights[places])


def text_hashes(texts: "pd.Series[str]") -> np.ndarray:
    """64 bits for each text, the same in every process."""
    return pd.util.hash_array(texts.to_numpy(dtype=object))


def weights_of(measures: pd.DataFrame) -> np.ndarray:
    """How many variants each row stands for."""
    return measures.weight.to_numpy() if "weight" in measures else np.ones(len(measures))


def length_unit(language: str) -> str:
    return "characters" if language in UNSPACED else "words"


def _compact(rows: pd.DataFrame, language: str, definitions: Definitions) -> pd.DataFrame:
    codes, originals = pd.factorize(rows.original)
    size = len if language in UNSPACED else lambda text: len(text.split())
    lengths = np.array([size(text) for text in originals], dtype="int32")
    # Runs of formats 1 and 2 hold false, and not null, outside a metric's denominator.
    values = {
        name: within_denominator(rows[name], metric, rows)
        for name, metric in definitions.metrics.items()
    }
    return pd.DataFrame(
        {
            **{name: rows[name].astype(kind) for name, kind in _NUMBERS.items()},  # type: ignore[call-overload]
            **{name: rows[name].astype("str").astype("category") for name in _LABELS},
            **values,
            "original_negated": rows.original_negated.astype("boolean"),
            **{name: rows[name] for name in ["weight", "in_scope"] if name in rows},
            "has_other_cues": rows.other_cues > 0,
            "length": lengths[codes],
            "ok": rows.status == "ok",
        }
    )
