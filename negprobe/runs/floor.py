"""The noise floor: the rates that a translator gets by chance, when nothing is perturbed.

A sample of the originals is translated a second time. In each of their rows, that translation
takes the place of the variant's, so the floor has the weights and denominators of its rate.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NotRequired

import pandas as pd
from typing_extensions import TypedDict

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.measures import SOURCE_COLUMNS, measures_of, text_hashes
from negprobe.analysis.metrics import CHANGES
from negprobe.runs.spool import RowStore

SAMPLE = 200
"""How many originals of each perturbation are translated again. Perturbations share most."""

FLOOR_METRICS = ("affected", "polarity_changed", "negation_lost", "fewer_cues")
"""These are false wherever the two translations are the same."""

_READ = [*SOURCE_COLUMNS, "original_translation", "original_cue_count"]


class Repeat(TypedDict):
    """An original's second translation."""

    original: str
    translation: str
    status: str
    cue_count: int | None
    negated: NotRequired[bool]
    """This is there if the judge, which counts no cues, told the polarity."""


class Repeats(TypedDict):
    sample: int
    """A perturbation's floor rests on this many of its originals, the first in `answers`."""
    answers: list[Repeat]
    """In the order of the draw. There are none if the translator failed when it was asked again."""


def draw_originals(rows: RowStore, seed: int) -> list[str]:
    """Draw `SAMPLE` originals that could be judged from each perturbation, in a random order."""
    drawn = []
    for part in rows.parts(["perturbation", "original", "status"]):
        judged = part[part.status == "ok"].drop_duplicates()
        drawn.append(_first(judged.assign(place=text_hashes(f"{seed} " + judged.original)), SAMPLE))
    return list(_first(pd.concat(drawn), SAMPLE).original.unique())


def floor_definitions(definitions: Definitions) -> Definitions:
    metrics = {
        name: metric for name, metric in definitions.metrics.items() if name in FLOOR_METRICS
    }
    return replace(definitions, metrics=metrics)


def floor_measures(
    rows: RowStore, repeats: Repeats, language: str, definitions: Definitions
) -> pd.DataFrame:
    """Give the measures that the sampled rows would have if each variant were its original."""
    answers = pd.DataFrame(repeats["answers"], columns=list(Repeat.__annotations__))
    answers = answers.astype(
        {"original": "str", "translation": "str", "cue_count": "Int64", "negated": "boolean"}
    )
    asked = pd.concat(_judged_rows_of(answers.original, rows)).drop(columns="status")
    asked = asked.merge(answers.reset_index(names="place"), on="original")
    sample = _first(asked, repeats["sample"])[["perturbation", "original"]]
    asked = asked.merge(sample)
    negated = asked.negated.fillna(asked.cue_count > 0)
    is_same = asked.translation == asked.original_translation
    asked = asked.assign(negated=negated.mask(is_same, asked.original_negated))
    values = {
        metric.name: metric.value(asked)
        for metric in CHANGES
        if metric.value and metric.name in FLOOR_METRICS
    }
    return measures_of([asked.assign(**values)], language, floor_definitions(definitions))


def with_floor(rates: pd.DataFrame, floors: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `floor`, `floor_low` and `floor_high`, which are null where there is none."""
    keys = [name for name in ["perturbation", "group", "metric", "distance"] if name in rates]
    names = {"rate": "floor", "low": "floor_low", "high": "floor_high"}
    return rates.merge(floors[[*keys, *names]].rename(columns=names), how="left", on=keys)


def _judged_rows_of(originals: "pd.Series[str]", rows: RowStore) -> Iterator[pd.DataFrame]:
    for part in rows.parts(_READ):
        yield part[part.original.isin(originals) & (part.status == "ok")]


def _first(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """Keep one row for each of the first originals of each perturbation, by `place`."""
    distinct = rows.drop_duplicates(["perturbation", "original"]).sort_values("place")
    return distinct.groupby("perturbation").head(count)
