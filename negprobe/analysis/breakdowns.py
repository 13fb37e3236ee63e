"""Rates for groups of rows: by direction, sentence length, polarity item and so on."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.measures import length_unit
from negprobe.analysis.rates import RATE_COLUMNS, make_rates
from negprobe.errors import unknown

# Fixed, so that the groups of different runs are the same.
_LONGEST = (7, 12, 20, 35)


def _direction(measures: pd.DataFrame, language: str) -> pd.Categorical:
    distances = measures.distance.to_numpy(dtype=int, na_value=0)
    return _groups(np.select([distances < 0, distances > 0], [0, 1], default=-1), ["left", "right"])


def _length(measures: pd.DataFrame, language: str) -> pd.Categorical:
    starts = [1, *(longest + 1 for longest in _LONGEST)]
    spans = [f"{start}–{end}" for start, end in zip(starts, _LONGEST, strict=False)]
    names = [f"{span} {length_unit(language)}" for span in [*spans, f"over {_LONGEST[-1]}"]]
    return _groups(np.searchsorted(_LONGEST, measures.length), names)


def _other_cues(measures: pd.DataFrame, language: str) -> pd.Categorical:
    return _groups(measures.has_other_cues.to_numpy(dtype=int), ["no other cue", "other cues"])


def _scope(measures: pd.DataFrame, language: str) -> pd.Categorical:
    if "in_scope" not in measures:
        return _groups(np.full(len(measures), -1), [])
    outside = (~measures.in_scope).astype("Int8").to_numpy(dtype=int, na_value=-1)
    return _groups(outside, ["inside the scope", "outside the scope"])


def _groups(codes: np.ndarray, names: list[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))


GROUPINGS: dict[str, Callable[[pd.DataFrame, str], pd.Categorical]] = {
    "direction": _direction,
    "length": _length,
    "npi": lambda measures, _: pd.Categorical(measures.npi),
    "other_cues": _other_cues,
    "scope": _scope,
}


def make_breakdown(
    measures: pd.DataFrame,
    definitions: Definitions,
    by: str,
    language: str,
    only: Collection[str] | None = None,
    by_distance: bool = True,
) -> pd.DataFrame:
    """The rates, with a `group` column. Rows that are in no group are left out."""
    if by not in GROUPINGS:
        raise unknown("grouping", by, GROUPINGS)
    tables = [
        make_rates(part, definitions, only, by_distance).assign(group=str(group))
        for group, part in measures.groupby(pd.Series(GROUPINGS[by](measures, language)))
    ]
    columns = {"perturbation": "str", "group": "str"} | RATE_COLUMNS
    table = pd.concat(tables) if tables else pd.DataFrame(columns=list(columns))
    order = {name: place for place, name in enumerate(measures.perturbation.cat.categories)}
    table = table.sort_values("perturbation", key=lambda names: names.map(order), kind="stable")
    return table[list(columns)].astype(columns).reset_index(drop=True)
