"""`contrast` tells how often a model prefers correct translations to wrong ones (Sennrich 2017)."""

import json
import os
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from negprobe.analysis.accuracy import Rule, judge_sets, make_accuracy
from negprobe.errors import NegprobeError, describe_counts, recording_warnings, unknown, warn
from negprobe.files import text_hash, user_path
from negprobe.languages import Pair
from negprobe.protocols import Progress, silent
from negprobe.reading.contrastive import Sets, read_scores, read_suite
from negprobe.reading.contrastive.sets import ContrastSet, Suite
from negprobe.runs.sampling import draw_up_to
from negprobe.signature import make_signature, model_settings
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelKeywords, ModelOptions, require_positive
from negprobe.translators.scoring import score_sets, spelt_for_model
from negprobe.version import __version__

_CHOICES = {
    "better": ("lower", "higher"),
    "ties": ("fail", "pass"),
    "normalise": ("length", "none"),
}
_ALSO_SIGNED = ("sets", "scores", "better", "normalise", "detokenized", "ties")
# In float32, the same tokens can score this much apart in two batches.
_NOISE = 2e-6

_Judged = tuple[pd.DataFrame, dict[str, Any]]
"""These are the verdicts, and the settings that led to them."""


@dataclass(frozen=True, eq=False, repr=False)
class Contrast:
    """The result has a verdict on each set in `sets`, from which the accuracy is computed."""

    sets: pd.DataFrame
    settings: dict[str, Any]
    signature: str
    warnings: tuple[str, ...] = ()

    @property
    def accuracy(self) -> pd.DataFrame:
        return make_accuracy(self.sets)

    @property
    def skipped(self) -> dict[str, int]:
        """Count the sets that are in no accuracy, by reason."""
        counts = self.sets.status.value_counts()
        return {str(status): int(count) for status, count in counts.items() if status != "ok"}

    def __repr__(self) -> str:
        return "\n".join([self._table().to_string(index=False), *self._notes()])

    def _repr_html_(self) -> str:
        lines = [*self._notes(), *(f"Warning: {warning}" for warning in self.warnings)]
        notes = "<br>".join(map(escape, lines))
        return f"<div>{self._table().to_html(index=False, escape=True)}<p>{notes}</p></div>"

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "category": row["category"],
                "n": f"{row['n']:,}",
                "accuracy": f"{row['accuracy']:.2%}" if row["n"] else "-",
                "95% interval": f"{row['low']:.2%} to {row['high']:.2%}" if row["n"] else "-",
                "ties": f"{row['ties']:,}",
            }
            for row in self.accuracy.to_dict("records")
        )

    def _notes(self) -> list[str]:
        return [
            f"Sets: {len(self.sets):,}; in no accuracy: {describe_counts(self.skipped)}. "
            f"Ties {self.settings['ties']}.",
            f"Signature: {self.signature}",
        ]


def contrast(
    sets: Sets,
    *,
    pair: str | None = None,
    scores: str | os.PathLike[str] | None = None,
    better: str | None = None,
    normalise: str | None = None,
    ties: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **model: Unpack[ModelKeywords],
) -> Contrast:
    """Measure how often a correct translation scores better than all the wrong ones of its set.

    `sets` is the path of a table or of a published test set, a DataFrame, or tuples of
    (source, correct, wrong, ...). The model's log-probabilities are divided by length unless
    `normalise` is "none". `scores` names stored scores to use in place of a model, and `better`
    says whether "lower" or "higher" ones are. `ties` is "fail" or "pass"; by default they pass
    only in Tang et al.'s score files.
    """
    options = ModelOptions(**model)
    require_positive("--limit", limit)
    for name, value in [("better", better), ("ties", ties), ("normalise", normalise)]:
        if value is not None and value not in _CHOICES[name]:
            raise unknown(f"--{name}", value, _CHOICES[name])
    if scores is None and better:
        raise NegprobeError("--better describes stored scores; give --scores, or drop it")
    if scores is not None and normalise:
        raise NegprobeError("--normalise has no effect on stored scores; drop it")
    with recording_warnings() as warnings:
        suite = read_suite(sets, Pair.parse(pair) if pair else None, encoding)
        drawn = [suite.sets[place] for place in draw_up_to(limit, len(suite.sets), seed)]
        if scores is None:
            rows, settings = _by_model(suite, drawn, options, normalise or "length", ties, progress)
        else:
            options.refuse([field.name for field in fields(options)], "stored scores")
            rows, settings = _by_file(suite, drawn, user_path(scores), better, ties, encoding)
        _warn_of_doubts(rows, settings)
    texts = [[each.category, each.source, *each.targets] for each in suite.sets]
    settings |= {"input": suite.name, "sets": text_hash(json.dumps(texts))}
    if limit:
        settings |= {"limit": limit, "seed": seed}
    also_signed = [f"{key}:{settings[key]}" for key in _ALSO_SIGNED if settings.get(key)]
    signature = "|".join([make_signature(settings), *also_signed])
    return Contrast(rows, settings, signature, tuple(warnings))


def _by_model(
    suite: Suite,
    sets: list[ContrastSet],
    options: ModelOptions,
    normalise: str,
    ties: str | None,
    progress: Progress,
) -> _Judged:
    options.refuse(["beam"], "the score of a given translation")
    rule = Rule("higher", ties or "fail", _NOISE)
    sets, detokenized = spelt_for_model(sets, suite.pair, options)
    sources = [contrast_set.source for contrast_set in sets]
    with open_translator(suite.pair, options, sources) as translator:
        scores = score_sets(sets, translator.backend, normalise == "length", progress)
    settings = model_settings(suite.pair, translator.info)
    settings |= {
        "beam": None,
        "normalise": normalise,
        "detokenized": detokenized,
        "ties": rule.ties,
    }
    return judge_sets(sets, scores, rule), settings


def _by_file(
    suite: Suite,
    sets: list[ContrastSet],
    path: Path,
    better: str | None,
    ties: str | None,
    encoding: str | None,
) -> _Judged:
    stored = read_scores(path, suite, encoding)
    if not (better or stored.is_tang):
        raise NegprobeError(
            "the scores don't say which way is better; give --better lower for costs such as "
            "Sockeye's, or --better higher for log-probabilities"
        )
    # Tang et al.'s script takes the first of the lowest scores, which is the correct one's.
    rule = Rule(better or "lower", ties or ("pass" if stored.is_tang else "fail"))
    settings = {
        "negprobe": __version__,
        "pair": str(suite.pair),
        "scores": text_hash(json.dumps(stored.by_set)),
        "better": rule.better,
        "ties": rule.ties,
    }
    scores = [stored.by_set[contrast_set.number] for contrast_set in sets]
    return judge_sets(sets, scores, rule), settings


def _warn_of_doubts(rows: pd.DataFrame, settings: dict[str, Any]) -> None:
    judged = rows[rows.status == "ok"]
    n, tied, passed = len(judged), int(judged.tie.sum()), int(judged.passed.sum())
    if n < len(rows):
        warn(
            f"{len(rows) - n:,} of {len(rows):,} sets are in no accuracy: they are too long for "
            "the model, or a wrong translation is identical to the correct one"
        )
    if tied > n / 100:
        warn(
            f"{tied:,} of {n:,} sets are ties, which {settings['ties']}; the scores may be "
            "rounded, or the words that differ may be unknown to the model"
        )
    beaten = int((~judged.passed & ~judged.tie).sum())
    if "better" in settings and beaten > n / 2:
        warn(f"only {passed:,} of {n:,} sets pass; check that {settings['better']} is better")
