"""A run's rows as the page shows them: what became of each, and whether it is a failure."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from negprobe.reporting.browser import Filter, Option, browser_data, draw, kinds_of, plain_options
from negprobe.reporting.expectations import expectations, symptom_of
from negprobe.reporting.pages import Example, Line, Marked, cue_marker
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.tables import Record
from negprobe.runs.comparison import with_untouched_metrics
from negprobe.runs.record import RunRecord
from negprobe.runs.rows import parse_spans

FAILURE = "wrong or suspect"
UNUSABLE = "unusable translation"
ORIGINALS = {"original_dropped": "negation dropped", "original_invented": "negation invented"}


class RunExamples:
    def __init__(self, run: RunRecord) -> None:
        self._run = run
        self.measures = with_untouched_metrics(run.measures, run.definitions)
        self._bad_original = _holds(self.measures.original_dropped)
        self._bad_original |= _holds(self.measures.original_invented)
        self._unusable = (self.measures.status != "ok").to_numpy()

    @cached_property
    def _bad_variant(self) -> np.ndarray:
        """Whether the variant's translation did what its perturbation gave it no reason to."""
        rows, found = self.measures, np.zeros(len(self.measures), dtype=bool)
        several = rows.has_other_cues.to_numpy()
        for name, expectation in expectations(self._run).items():
            if not (symptom := symptom_of(self._run, name, expectation)):
                continue
            bad = _holds(rows[symptom.metric] == symptom.value)
            if symptom == expectation.symptom:
                # With a second negation the polarity stays, and only the count can tell.
                good = expectation.good.get("fewer_cues")
                is_counted = bool(good) and "fewer_cues" in rows
                by_count = _holds(rows.fewer_cues == (good == "lower")) if is_counted else False
                bad = np.where(several, by_count, bad)
            found |= bad & (rows.perturbation == name).to_numpy()
        return found

    @cached_property
    def facets(self) -> pd.DataFrame:
        rows = self.measures
        is_failure = self._bad_variant | self._bad_original | self._unusable
        is_unjudged = self._polarities.isna().any(axis="columns").to_numpy() | self._run.is_unusable
        distances = pd.Categorical(rows.distance).rename_categories(str)
        return pd.DataFrame(
            {
                "result": _first_true(
                    {FAILURE: is_failure, "not judged": is_unjudged}, "as expected"
                ),
                "perturbation": rows.perturbation,
                "outcome": self._outcomes(),
                "original": _first_true(
                    {label: _holds(rows[name]) for name, label in ORIGINALS.items()}, ""
                ),
                "distance": distances.add_categories([""]).fillna(""),
                "npi": rows.npi.cat.add_categories([""]).fillna(""),
            }
        )

    @cached_property
    def _polarities(self) -> pd.DataFrame:
        return pd.concat(self._run.store.parts(["original_negated", "negated"]), ignore_index=True)

    def _outcomes(self) -> "pd.Categorical[str]":
        # The measures of an unusable run are all null, and its rows are still worth reading.
        names = ["affected", "fewer_cues"]
        rows = pd.concat(self._run.store.parts(names), ignore_index=True).reindex(columns=names)
        before, after = _holds(self._polarities.original_negated), _holds(self._polarities.negated)
        is_unknown = self._polarities.isna().any(axis="columns").to_numpy()
        lost = self._run.definitions.metrics.get("negation_lost")
        left_out = self.measures.has_other_cues.to_numpy()
        left_out = left_out & bool(lost and lost.no_other_cues)
        conditions = {
            UNUSABLE: self._unusable,
            "changed, polarity unknown": is_unknown & _holds(rows.affected),
            "same translation, polarity unknown": is_unknown,
            # These are the rows that the metric `negation_lost` counts.
            "negation lost": before & ~after & ~left_out,
            "several negations, all lost": before & ~after,
            "negation gained": after & ~before,
            "fewer negations, still negated": _holds(rows.fewer_cues),
            "reworded, same polarity": _holds(rows.affected),
        }
        return _first_true(conditions, "same translation")

    def browser_data(self, most: int) -> dict[str, Any]:
        rows, facets = self.measures, self.facets
        # An original's error is the same in all of its rows, so one of them is enough to keep.
        is_first = ~rows.duplicated(["sentence_id", "perturbation"]).to_numpy()
        ranks = np.select(
            [
                self._bad_variant & ~self._bad_original,
                self._bad_original & is_first,
                self._unusable,
            ],
            [0, 1, 2],
            default=np.where(self._bad_original, 3, 4),
        )
        reach = rows.distance.abs().clip(lower=1).to_numpy(dtype=int, na_value=1)
        kinds = kinds_of(facets)
        places = np.sort(draw(kinds, ranks < 3, most, cost=reach))
        places = places[np.lexsort([reach[places], ranks[places]])]
        filters = [
            Filter(facet, label, plain_options(facets[facet].unique().sort_values()))
            for facet, label in [
                ("result", "Result"),
                ("perturbation", "Perturbation"),
                ("outcome", "The variant's translation"),
                ("original", "Error in the original's translation"),
                ("npi", "Polarity item"),
            ]
        ]
        filters.insert(3, Filter("distance", "Distance moved", _distance_options(rows.distance)))
        return browser_data(facets, kinds, filters, self.at(places.tolist()))

    def at(self, places: Iterable[int]) -> dict[int, Example]:
        places = list(places)
        rows = self._run.store.take(places).loc[places]
        records = rows.astype(object).where(rows.notna(), None).to_dict("records")
        facets = self.facets.iloc[places].to_dict("records")
        mark_source = cache(cue_marker("default", self._run.pair.source))

        def line(row: Record, source: str, prefix: str, is_faulty: bool) -> Line:
            text, negated = row[f"{prefix}translation"], row[f"{prefix}negated"]
            if "cue_spans" in row:
                translation = Marked(text, tuple(parse_spans(row[f"{prefix}cue_spans"] or "")))
            else:  # Runs of formats 1 and 2 did not save their cues.
                detector = self._run.settings["detector"] or ""
                translation = cue_marker(detector, self._run.pair.target)(text)
            is_unusable = negated is None
            if "original_status" in row:
                faulty = "source" if row["original_status"] == "ok" else "original"
                is_unusable = row["status"] != "ok" and source == faulty
            readings = {True: "negated", False: "affirmative", None: "polarity unknown"}
            reading = "unusable" if is_unusable else readings[negated]
            return Line(mark_source(row[source]), translation, reading, is_faulty or is_unusable)

        examples = {}
        for place, row, facet in zip(places, records, facets, strict=True):
            distance = row["distance"]
            moved = "" if distance is None else f", {_signed(distance)}"
            outcome = facet["outcome"] if row["status"] == "ok" else describe_reason(row["status"])
            examples[place] = Example(
                f"Line {row['sentence_id']}, {row['perturbation']}{moved}",
                f"original's {facet['original']}; {outcome}" if facet["original"] else outcome,
                facet["result"] == FAILURE,
                [
                    line(row, "original", "original_", bool(self._bad_original[place])),
                    line(row, "source", "", bool(self._bad_variant[place])),
                ],
                row.get("as_written"),
                distance,
            )
        return examples

    def unusable_lines(self, status: str, most: int) -> list[Line]:
        rows = self.measures[self.measures.status == status].drop_duplicates("sentence_id")
        examples = self.at(rows.nsmallest(most, "length").index)
        return [example.faulty_line for example in examples.values()]


def _distance_options(distances: "pd.Series[int]") -> list[Option]:
    found = {int(distance) for distance in distances.dropna().unique()}
    options = []
    for size in sorted({abs(distance) for distance in found}):
        signed = sorted(found & {-size, size})
        options.append(Option(f"±{size}", f"{size} in either direction", list(map(str, signed))))
        options += (Option(str(one), _signed(one), [str(one)]) for one in signed)
    return options


def _signed(distance: int) -> str:
    return f"{abs(distance)} to the {'left' if distance < 0 else 'right'}"


def _holds(values: "pd.Series[bool]") -> np.ndarray:
    return values.to_numpy(dtype=bool, na_value=False, copy=True)


def _first_true(conditions: dict[str, np.ndarray], otherwise: str) -> "pd.Categorical[str]":
    """Give each row the name of the first condition that holds for it."""
    codes = np.select(list(conditions.values()), range(len(conditions)), default=len(conditions))
    return pd.Categorical.from_codes(codes, pd.Index([*conditions, otherwise]))
