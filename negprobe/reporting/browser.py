"""The data of a page's table of examples: which rows it holds, and what its filters count.

A *facet* is a column that a filter chooses by, and a *kind* is one combination of the facets'
values. The page knows how many rows of each kind there are in all, and so can say "13 of 24".
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from negprobe.reporting.pages import Example, Marked


class Option(NamedTuple):
    value: str
    label: str
    accepts: Sequence[str]
    """The values of the facet that it shows."""


class Filter(NamedTuple):
    facet: str
    label: str
    options: Sequence[Option]


def plain_options(values: Iterable[str]) -> list[Option]:
    return [Option(value, value, [value]) for value in values if value]


def kinds_of(facets: pd.DataFrame) -> np.ndarray:
    """Number each row's kind. The facets hold text, which is empty where one doesn't apply."""
    return facets.groupby(list(facets.columns), observed=True).ngroup().to_numpy()


def draw(kinds: np.ndarray, is_failure: np.ndarray, most: int, cost: Any = 1) -> np.ndarray:
    """Choose the places of `most` rows: the failures first, and from each kind in turn.

    A kind whose rows have twice the `cost` gets half as many turns. Up to a fifth of the room is
    kept for one row of each kind that isn't a failure, so that every filter has something to show.
    """
    rows = pd.DataFrame({"kind": kinds, "is_success": ~is_failure, "cost": cost})
    rows = rows.sample(frac=1, random_state=0)
    rows["turn"] = rows.groupby(["kind", "is_success"]).cumcount() * rows.cost
    rows = rows.sort_values(["is_success", "turn", "cost"], kind="stable")
    firsts = rows.drop_duplicates("kind")
    kept = firsts.index[firsts.is_success][: most // 5]
    return np.asarray(pd.unique(np.concatenate([kept, rows.index[:most]])))[:most]


def browser_data(
    facets: pd.DataFrame,
    kinds: np.ndarray,
    filters: Sequence[Filter],
    examples: Mapping[int, Example],
) -> dict[str, Any]:
    """`examples` are keyed by their places in `facets`, in the order in which they are shown."""
    _, firsts, totals = np.unique(kinds, return_index=True, return_counts=True)
    # Each distinct text is listed once, and the rows refer to it by number.
    texts: dict[Marked, int] = {}

    def number(text: Marked) -> int:
        return texts.setdefault(text, len(texts))

    rows = [
        [
            int(kinds[place]),
            example.heading,
            example.outcome,
            example.is_failure,
            example.as_written,
            example.distance,
            [
                [number(line.source), number(line.translation), line.reading, line.is_faulty]
                for line in example.lines
            ],
        ]
        for place, example in examples.items()
    ]
    return {
        "filters": [shown for shown in filters if shown.options],
        "kinds": facets.iloc[firsts].to_dict("list"),
        "totals": totals.tolist(),
        "rows": rows,
        "texts": list(texts),
    }
