"""The record of a check: a row for each item, and how it was made. Every rate comes from it."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, NotRequired, Self

import pandas as pd
from typing_extensions import TypedDict

from negprobe.analysis.intervals import clustered_interval
from negprobe.checks.advice import Advice, advise
from negprobe.checks.causes import CAUSES, OF_METHOD, UNEXPLAINED, Explanation, corpus_cues
from negprobe.checks.floor import Flips
from negprobe.checks.outcomes import ERRORS
from negprobe.checks.suite import phenomenon_meanings
from negprobe.errors import NegprobeError
from negprobe.languages import Pair
from negprobe.runs.labels import relabelled

_WEAKEST = 3
_COUNTED = (*ERRORS, *CAUSES, UNEXPLAINED)
_OF_CORPUS = {"n": 0, "rate": math.nan, "low": math.nan, "high": math.nan, "flagged": 0}
"""A cue that the corpus lacks has these values."""


class CheckSettings(TypedDict):
    """These are the keys that negprobe reads. A check also has those of a run's translator."""

    pair: str
    model: str
    input: str
    items: str
    """A hash of the items, before any --limit."""
    detector: str | None
    """This is None if the judge alone read the translations."""
    fail_under: list[str]
    suite: NotRequired[str | None]
    """The version of the built-in suite, if the items are its."""
    label: NotRequired[str | None]
    limit: NotRequired[int | None]


class SkippedLines(TypedDict):
    reason: str
    count: int
    examples: list[list[int | str]]
    """Each is a line's number and its text."""


class CheckCounts(TypedDict):
    read: int
    made: int
    """How many items there were before any --limit."""
    skipped: list[SkippedLines]
    flips: NotRequired[Flips]
    """A deterministic translator is asked only once, and has none."""


class Rate(NamedTuple):
    """A share of `n` items, with its 95% interval."""

    rate: float
    low: float
    high: float
    n: int

    @classmethod
    def of(cls, rows: pd.DataFrame, outcome: str) -> "Rate":
        """The items that were made from one line count as one unit of the interval."""
        hits = (rows.outcome == outcome).groupby(rows.sentence_id)
        low, high = clustered_interval(hits.sum(), hits.size())
        return cls(float((rows.outcome == outcome).mean()), low, high, len(rows))


def by_phenomenon(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Give the rows of each phenomenon, in the suite's order. An item may be in several."""
    names = rows.phenomena.str.split(",").explode()
    groups = {str(name): rows.loc[part.index] for name, part in names.groupby(names, sort=False)}
    return {name: groups[name] for name in [*phenomenon_meanings(), *groups] if name in groups}


@dataclass(frozen=True, eq=False, repr=False)
class CheckRecord:
    rows: pd.DataFrame
    """One row an item. docs/check.md lists the columns."""
    settings: CheckSettings
    counts: CheckCounts
    signature: str
    warnings: tuple[str, ...]
    explanation: Explanation | None = field(default=None, kw_only=True)
    """How the causes in the rows were found. It is None for a check without --explain."""

    @property
    def pair(self) -> Pair:
        return Pair.parse(self.settings["pair"])

    def with_label(self, label: str | None) -> Self:
        return relabelled(self, label)

    @cached_property
    def score(self) -> Rate:
        """The share of the items that pass."""
        return Rate.of(self.rows, "passed")

    @cached_property
    def errors(self) -> dict[str, Rate]:
        """The shares that are dropped, invented and unusable. With the score they add up to 1."""
        return {kind: Rate.of(self.rows, kind) for kind in ERRORS}

    @cached_property
    def phenomena(self) -> dict[str, Rate]:
        """The score of each phenomenon."""
        return {name: Rate.of(rows, "passed") for name, rows in by_phenomenon(self.rows).items()}

    @property
    def noise_floor(self) -> Rate | None:
        """The share of a sample that passed in one asking and failed in another, if measured."""
        flips = self.counts.get("flips")
        if not flips or not (size := flips["sample"]):
            return None
        flipped = flips["broke"] + flips["mended"]
        hits = [1] * flipped + [0] * (size - flipped)
        return Rate(flipped / size, *clustered_interval(hits, [1] * size), size)

    @property
    def is_noisy(self) -> bool:
        """Whether an item got another translation when the translator was asked again."""
        return "flips" in self.counts and self.counts["flips"]["reworded"] > 0

    @property
    def weakest(self) -> list[str]:
        """Up to three phenomena that have failures, the weakest first.

        They go by the top of their intervals, so that 0 of 1 item doesn't outrank 40 of 100.
        """
        failing = {name: score.high for name, score in self.phenomena.items() if score.rate < 1}
        return sorted(failing, key=failing.__getitem__)[:_WEAKEST]

    @property
    def failures(self) -> pd.DataFrame:
        return self.rows[self.rows.outcome != "passed"]

    def examples(self, phenomenon: str | None = None) -> pd.DataFrame:
        """The failed items, the most telling first: the commonest error, in a short sentence."""
        rows = by_phenomenon(self.rows)[phenomenon] if phenomenon else self.rows
        failed = rows[rows.outcome != "passed"]
        keys = pd.DataFrame(
            {
                "rarity": -failed.groupby("outcome").outcome.transform("size"),
                # Where the translations are the same, no paraphrase can explain the failure.
                "differ": failed.negative_translation != failed.affirmative_translation,
                "length": failed.negative.str.len(),
            }
        )
        return failed.loc[keys.sort_values(list(keys.columns), kind="stable").index]

    @property
    def rates(self) -> pd.DataFrame:
        """The score and the errors, of all items (`phenomenon` is null) and of each phenomenon."""
        groups = [(None, self.rows), *by_phenomenon(self.rows).items()]
        metrics = {"score": "passed"} | {kind: kind for kind in ERRORS}
        records = [
            {"phenomenon": name, "metric": metric, **Rate.of(rows, outcome)._asdict()}
            for name, rows in groups
            for metric, outcome in metrics.items()
        ]
        return pd.DataFrame(records)[["phenomenon", "metric", "n", "rate", "low", "high"]]

    @cached_property
    def causes(self) -> dict[str, Rate]:
        """Each cause's share of the failed items. It is empty without --explain or failures."""
        if not self.explanation or self.failures.empty:
            return {}
        failed = self.failures.assign(outcome=self.failures.cause)
        return {name: Rate.of(failed, name) for name in OF_METHOD[self.explanation["method"]]}

    @cached_property
    def cues(self) -> pd.DataFrame:
        """The failures and their causes for each cue of the source, the most failures first.

        Given a corpus, the columns that begin with `corpus_` are that cue's in its audit.
        """
        if not self.explanation:
            raise NegprobeError("this check has no causes; make it again with --explain")
        records = []
        for cue, rows in self.rows[self.rows.source_cue != ""].groupby("source_cue"):
            counts = Counter([*rows.outcome, *rows.cause])
            failing = rows.assign(outcome=rows.outcome.where(rows.outcome == "passed", "failed"))
            records.append(
                {"cue": cue, "failed": len(rows) - counts["passed"]}
                | Rate.of(failing, "failed")._asdict()
                | {name: counts[name] for name in _COUNTED}
            )
        columns = ["cue", "n", "failed", "rate", "low", "high", *_COUNTED]
        table = pd.DataFrame(records, columns=columns)
        if "corpus" in self.explanation:
            known = corpus_cues(self.explanation, self.pair.source)
            for name, missing in _OF_CORPUS.items():
                values = [known[cue].get(name) if cue in known else missing for cue in table.cue]
                table[f"corpus_{name}"] = pd.Series(values, dtype=type(missing))
        return table.sort_values("failed", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def advice(self) -> list[Advice]:
        """What to try, with the evidence for it. It is empty without --explain."""
        return advise(self.rows, self.cues, self.explanation, self.pair) if self.explanation else []

    def as_dict(self) -> dict[str, Any]:
        """What `negprobe check --json` prints."""
        floor = self.noise_floor if self.is_noisy else None
        return {
            "score": self.score._asdict(),
            "errors": {kind: rate._asdict() for kind, rate in self.errors.items()},
            "phenomena": {name: rate._asdict() for name, rate in self.phenomena.items()},
            "weakest": self.weakest,
            **({"noise_floor": floor._asdict()} if floor else {}),
            **(self._explained() if self.explanation else {}),
            "signature": self.signature,
        }

    def _explained(self) -> dict[str, Any]:
        return {
            "causes": {cause: rate._asdict() for cause, rate in self.causes.items()},
            "cues": self.cues.astype(object).where(self.cues.notna(), None).to_dict("records"),
            "advice": [advice._asdict() for advice in self.advice],
            "explanation": self.explanation,
        }
