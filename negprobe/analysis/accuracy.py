"""From scores to a verdict on each set, and from the verdicts to accuracy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from negprobe.analysis.intervals import clustered_interval
from negprobe.reading.contrastive.sets import ALL, ContrastSet, Scores

_TYPES: dict[str, Any] = {
    "correct_score": float,
    "wrong_score": float,
    "tie": "boolean",
    "passed": "boolean",
}


@dataclass(frozen=True)
class Rule:
    better: str
    """higher or lower"""
    ties: str
    """pass or fail"""
    noise: float = 0.0
    """Scores this close are equal."""


def judge_sets(sets: Sequence[ContrastSet], scores: Sequence[Scores], rule: Rule) -> pd.DataFrame:
    records = [
        {
            "set_id": one.number,
            "category": one.category,
            "source": one.source,
            "correct": one.targets[0],
            **_verdict(one.targets, values, rule),
        }
        for one, values in zip(sets, scores, strict=True)
    ]
    return pd.DataFrame(records).astype(_TYPES)


def make_accuracy(sets: pd.DataFrame) -> pd.DataFrame:
    groups = dict(list(sets.groupby("category", sort=False)))
    # One category is its own total.
    groups |= {ALL: sets} if len(groups) > 1 else {}
    return pd.DataFrame([{"category": name, **_accuracy(one)} for name, one in groups.items()])


def _verdict(targets: Sequence[str], scores: Scores, rule: Rule) -> dict[str, Any]:
    """The correct translation must beat the best of the wrong ones."""
    if targets[0] in targets[1:]:
        return {"wrong": targets[0], "status": "identical", **dict.fromkeys(_TYPES)}
    if scores is None:
        return {"wrong": targets[1], "status": "too_long", **dict.fromkeys(_TYPES)}
    sign = 1 if rule.better == "higher" else -1
    rival = max(range(1, len(scores)), key=lambda i: sign * scores[i])
    margin = sign * (scores[0] - scores[rival])
    tie = math.isclose(scores[0], scores[rival], rel_tol=rule.noise, abs_tol=rule.noise)
    return {
        "wrong": targets[rival],
        "status": "ok",
        "correct_score": scores[0],
        "wrong_score": scores[rival],
        "tie": tie,
        "passed": rule.ties == "pass" if tie else margin > 0,
    }


def _accuracy(sets: pd.DataFrame) -> dict[str, float]:
    judged = sets[sets.status == "ok"]
    n, passed = len(judged), int(judged.passed.sum())
    by_source = judged.groupby("source").passed
    low, high = clustered_interval(by_source.sum(), by_source.size()) if n else (math.nan,) * 2
    return {
        "n": n,
        "passed": passed,
        "ties": int(judged.tie.sum()),
        "skipped": len(sets) - n,
        "accuracy": passed / n if n else math.nan,
        "low": low,
        "high": high,
    }
