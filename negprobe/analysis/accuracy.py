"""Gives each contrastive set a verdict from its scores, and each category an accuracy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from negprobe.analysis.intervals import clustered_interval
from negprobe.reading.contrastive.sets import ALL, ContrastSet, Scores

# These columns are null for a set that can't be judged.
_VERDICT_TYPES: dict[str, Any] = {
    "correct_score": float,
    "wrong_score": float,
    "tie": "boolean",
    "passed": "boolean",
}


@dataclass(frozen=True)
class Rule:
    """The rule says how the scores of a set are compared."""

    better: str
    """The better score is the "higher" or the "lower" one."""
    ties: str
    """Ties "pass" or "fail"."""
    noise: float = 0.0
    """Scores this close are equal."""


def judge_sets(sets: Sequence[ContrastSet], scores: Sequence[Scores], rule: Rule) -> pd.DataFrame:
    """Return a row for each set, with the columns that docs/contrast.md lists."""
    records = [
        {
            "set_id": contrast_set.number,
            "category": contrast_set.category,
            "source": contrast_set.source,
            "correct": contrast_set.targets[0],
            **_verdict(contrast_set.targets, set_scores, rule),
        }
        for contrast_set, set_scores in zip(sets, scores, strict=True)
    ]
    return pd.DataFrame(records).astype(_VERDICT_TYPES)


def make_accuracy(sets: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each category of the judged sets and, if there are several, their total."""
    categories = list(sets.groupby("category", sort=False))
    if len(categories) > 1:
        categories.append((ALL, sets))
    return pd.DataFrame([{"category": name, **_accuracy(rows)} for name, rows in categories])


def _verdict(targets: Sequence[str], scores: Scores, rule: Rule) -> dict[str, Any]:
    """The correct translation must beat the best of the wrong ones."""
    correct, *wrong = targets
    if correct in wrong:
        return {"wrong": correct, "status": "identical", **dict.fromkeys(_VERDICT_TYPES)}
    if scores is None:
        return {"wrong": wrong[0], "status": "too_long", **dict.fromkeys(_VERDICT_TYPES)}
    best = max if rule.better == "higher" else min
    correct_score, *wrong_scores = scores
    wrong_score = best(wrong_scores)
    tie = math.isclose(correct_score, wrong_score, rel_tol=rule.noise, abs_tol=rule.noise)
    return {
        "wrong": wrong[wrong_scores.index(wrong_score)],
        "status": "ok",
        "correct_score": correct_score,
        "wrong_score": wrong_score,
        "tie": tie,
        "passed": rule.ties == "pass" if tie else best(scores) == correct_score,
    }


def _accuracy(sets: pd.DataFrame) -> dict[str, float]:
    judged = sets[sets.status == "ok"]
    n, passed = len(judged), int(judged.passed.sum())
    by_source = judged.groupby("source").passed
    low, high = clustered_interval(by_source.sum(), by_source.size()) if n else (math.nan, math.nan)
    return {
        "n": n,
        "passed": passed,
        "ties": int(judged.tie.sum()),
        "skipped": len(sets) - n,
        "accuracy": passed / n if n else math.nan,
        "low": low,
        "high": high,
    }
