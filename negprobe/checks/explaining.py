"""Why an item failed, from what else the model would have said. docs/explain.md has the rules."""

import math
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import Any, NamedTuple

import pandas as pd

from negprobe.analysis.cues import cue_names
from negprobe.checks.causes import UNEXPLAINED, Explanation
from negprobe.checks.collecting import source_detector
from negprobe.checks.item_judge import ItemJudge, Trial
from negprobe.checks.items import FREE_NPI, OTHER_SIDE, SIDES, CheckItem
from negprobe.errors import NegprobeError, warn
from negprobe.files import ASSETS
from negprobe.languages import Pair
from negprobe.plugins import detect_all
from negprobe.protocols import Likelihood, NBest, Progress, Scoring, Translation, Translator
from negprobe.reading.text import cleaned_translations, normalise
from negprobe.screening import Screen
from negprobe.translators.n_best import n_best_lists
from negprobe.translators.scoring import likelihoods_of
from negprobe.wordlists import WordLists

_EDITS = WordLists(ASSETS / "polarity-edits.toml")
_SHORTEST_LIST = 12
_WORST_ODDS = 100
"""With no list, a candidate is outranked if the model prefers its own translation by no more."""

_Scores = Mapping[tuple[str, str], Likelihood | None]


class _Candidate(NamedTuple):
    text: str
    rank: int | None = None
    score: float | None = None


class _Cause(NamedTuple):
    cause: str = ""
    rank: int | None = None
    margin: float | None = None
    candidate: str = ""


@dataclass
class _Failure:
    item: CheckItem
    row: Mapping[Any, Any]
    candidates: dict[str, list[_Candidate]] = field(default_factory=dict)
    """Each of `sides` has its usable alternatives here."""
    right: list[_Candidate] = field(default_factory=list)
    """The item passes with any of these on its faulty side."""

    @property
    def side(self) -> str:
        return str(self.row["faulty_side"])

    @property
    def sides(self) -> list[str]:
        """Give the faulty side, and the other if its negations may be wrong too."""
        other = OTHER_SIDE[self.side]
        is_negative = other == "negative" and FREE_NPI not in self.item.phenomena
        wanted = self.item.other_negations + (1 if is_negative else 0)
        count = self.row[f"{other}_cue_count"]
        is_sound = self.given(other) and (pd.isna(count) or count == wanted)
        return [self.side] if is_sound else [self.side, other]

    @property
    def is_ignored(self) -> bool:
        """The sides of `free-npi` have one polarity, so there one translation is no fault."""
        if self.row["outcome"] == "unusable" or FREE_NPI in self.item.phenomena:
            return False
        texts = (self.row[f"{side}_translation"].casefold() for side in SIDES)
        return len({"".join(filter(str.isalnum, text)) for text in texts}) == 1

    def source(self, side: str) -> str:
        return normalise(getattr(self.item, side))

    def given(self, side: str) -> list[str]:
        """List the translation that was checked, if it is usable."""
        return [self.row[f"{side}_translation"]] if self.row[f"{side}_status"] == "ok" else []

    def trials(self, text: str) -> list[Trial]:
        """Put `text` on the faulty side, beside the other's translation and its alternatives."""
        other, needs_reading = OTHER_SIDE[self.side], self.row.get("ruling") == "misplaced"
        partners = [*self.given(other), *(one.text for one in self.candidates.get(other, []))]
        return [
            Trial(self.item, **{self.side: text, other: partner}, needs_reading=needs_reading)
            for partner in dict.fromkeys(partners)
        ]


class Explainer:
    """Making one refuses a translator that can't be explained, so do that before the work."""

    def __init__(self, translator: Translator, pair: Pair, screen: Screen) -> None:
        """`screen` is the check's, which knows the system's stock answers and other languages."""
        self._translator, self._pair, self._screen = translator, pair, screen
        self._count = max(_SHORTEST_LIST, 2 * (translator.info.beam or 0))
        if isinstance(translator, NBest):
            self.explanation = Explanation(method="n-best", n_best=self._count)
            return
        if not isinstance(translator, Scoring):
            raise NegprobeError(
                f"the translator {translator.info.name!r} gives neither n-best lists nor scores; "
                "drop --explain and --corpus, or give --model a Hugging Face or Sockeye model"
            )
        self.explanation = Explanation(method="scores", n_best=None)
        if pair.target not in _EDITS.entries:
            warn(
                f"the translator has no n-best lists, and negprobe has no rules to negate a "
                f"translation into {pair.target!r}, so many failures will be unexplained"
            )

    def explained(
        self, items: Sequence[CheckItem], rows: pd.DataFrame, judge: ItemJudge, progress: Progress
    ) -> pd.DataFrame:
        """Add `causes.COLUMNS` to the rows of `items`, and change nothing else."""
        has_failed = (rows.outcome != "passed").tolist()
        records = zip(items, rows.to_dict("records"), strict=True)
        failures = [_Failure(item, row) for item, row in compress(records, has_failed)]
        self._find_candidates(failures, progress)
        # A list has its best candidates first, while edits must all be scored to find the best.
        _choose_right(failures, judge, 1 if isinstance(self._translator, NBest) else sys.maxsize)
        found = iter(self._causes(failures, progress))
        causes = pd.DataFrame([next(found) if failed else _Cause() for failed in has_failed])
        causes = causes.astype({"rank": "Int64", "margin": float}).set_axis(rows.index)
        return rows.assign(source_cue=_source_cues(items, self._pair.source)).join(causes)

    def _find_candidates(self, failures: Sequence[_Failure], progress: Progress) -> None:
        if not isinstance(self._translator, NBest):
            for failure in failures:
                # The other side's edits are not scored, so a few of each rule serve as well as all.
                failure.candidates = {
                    side: _edits(failure, self._pair.target, None if side == failure.side else 2)
                    for side in failure.sides
                }
            return
        sources = [failure.source(side) for failure in failures for side in failure.sides]
        lists = n_best_lists(sources, self._translator, self._count, progress)
        usable = {source: self._usable(source, found) for source, found in lists.items()}
        for failure in failures:
            failure.candidates = {side: usable[failure.source(side)] for side in failure.sides}

    def _usable(self, source: str, found: Sequence[Translation]) -> list[_Candidate]:
        cleaned = [cleaned_translations({source: one})[source] for one in found]
        statuses = self._screen.statuses([(source, one.text) for one in cleaned])
        return [
            _Candidate(one.text, rank, one.score)
            for rank, (one, status) in enumerate(zip(cleaned, statuses, strict=True), 1)
            if one.status == status == "ok"
        ]

    def _causes(self, failures: Sequence[_Failure], progress: Progress) -> list[_Cause]:
        has_lists = isinstance(self._translator, NBest)
        pairs = {
            (failure.source(failure.side), text): None
            for failure in failures
            for given in failure.given(failure.side)
            for candidate in failure.right
            for text in [given, candidate.text]
        }
        scores: _Scores = {}
        if pairs and isinstance(self._translator, Scoring):
            scores = likelihoods_of(list(pairs), self._translator, progress)
        return [(_by_list if has_lists else _by_scores)(failure, scores) for failure in failures]


def edited(text: str, language: str, places: int | None = None) -> list[str]:
    """Give the text with a negation put in or taken out, at up to `places` for each rule."""
    return [
        text[: match.start()] + match.expand(becomes) + text[match.end() :]
        for pattern, becomes in _EDITS.entries.get(language, [])
        for match in islice(re.finditer(pattern, text), places)
    ]


def _edits(failure: _Failure, language: str, places: int | None) -> list[_Candidate]:
    texts = [text for side in SIDES for text in failure.given(side)]
    texts += [edit for text in texts for edit in edited(text, language, places)]
    return list(map(_Candidate, dict.fromkeys(texts)))


def _choose_right(failures: Sequence[_Failure], judge: ItemJudge, at_once: int) -> None:
    """Try each failure's candidates, `at_once` of them at a time, until some are right."""

    def passing(groups: Sequence[Sequence[Trial]]) -> list[bool]:
        answers = iter(judge.passes([trial for group in groups for trial in group]))
        return [True in list(islice(answers, len(group))) for group in groups]

    # If the other side's alternatives mend an item alone, they would make any candidate look right.
    twofold = [one for one in failures if len(one.sides) > 1 and one.given(one.side)]
    as_checked = [failure.trials(*failure.given(failure.side)) for failure in twofold]
    for failure in compress(twofold, passing(as_checked)):
        del failure.candidates[OTHER_SIDE[failure.side]]

    longest = max((len(failure.candidates[failure.side]) for failure in failures), default=0)
    for start in range(0, longest, at_once):
        asked = [
            (failure, candidate)
            for failure in failures
            for candidate in failure.candidates[failure.side][start : start + at_once]
            if not failure.right and candidate.text not in failure.given(failure.side)
        ]
        answers = passing([failure.trials(candidate.text) for failure, candidate in asked])
        for failure, candidate in compress(asked, answers):
            failure.right.append(candidate)


def _by_list(failure: _Failure, scores: _Scores) -> _Cause:
    if not failure.right:
        return _Cause("ignored" if failure.is_ignored else "absent")
    best, margin = failure.right[0], None
    if gap := _gap(failure, best, scores):
        margin = gap.per_token
    elif best.score is not None:
        listed = failure.candidates[failure.side]
        own = next((one.score for one in listed if one.text in failure.given(failure.side)), None)
        margin = None if own is None else best.score - own
    return _Cause("ignored" if failure.is_ignored else "outranked", best.rank, margin, best.text)


def _by_scores(failure: _Failure, scores: _Scores) -> _Cause:
    gaps = {one.text: gap for one in failure.right if (gap := _gap(failure, one, scores))}
    if not gaps:
        return _Cause("ignored" if failure.is_ignored else UNEXPLAINED)
    best = min(gaps, key=lambda text: gaps[text].total)
    # A likely edit proves that the model can say it. Unlikely ones don't prove that it can't,
    # since it may word the right polarity in a way that no edit does.
    cause = "outranked" if gaps[best].total <= math.log(_WORST_ODDS) else UNEXPLAINED
    return _Cause("ignored" if failure.is_ignored else cause, None, gaps[best].per_token, best)


class _Gap(NamedTuple):
    """The checked translation's log-probability is this much higher than a candidate's."""

    total: float
    per_token: float


def _gap(failure: _Failure, candidate: _Candidate, scores: _Scores) -> _Gap | None:
    source = failure.source(failure.side)
    given = scores.get((source, failure.row[f"{failure.side}_translation"]))
    other = scores.get((source, candidate.text))
    if not (given and other):
        return None
    per_token = given.log_probability / given.tokens - other.log_probability / other.tokens
    return _Gap(given.log_probability - other.log_probability, per_token)


def _source_cues(items: Sequence[CheckItem], language: str) -> list[str]:
    """Name the cue that only each item's negative side has, or give an empty text."""
    if not (detector := source_detector(language)):
        return [""] * len(items)
    negatives, affirmatives = (
        [
            Counter(cue_names(detection, language))
            for detection in detect_all(detector, [getattr(item, side) for item in items])
        ]
        for side in SIDES
    )
    return [
        next(iter(more - fewer), "") for more, fewer in zip(negatives, affirmatives, strict=True)
    ]
