"""What to try next, from the causes of a check's failures and the cues of its training corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from negprobe.checks.causes import ANY_CUE, CorpusCue, Explanation, corpus_cues
from negprobe.defaults import AUGMENTED_DIRECTIONS
from negprobe.languages import Pair

_NAMED = 3
_FEWEST_FAILURES = 5
_RARE_SHARE = 0.02
"""A cue is rare if it is in a smaller share of the corpus's negated lines."""
_NOISY_SHARE = 0.1
"""A cue is noisy if the whole interval of its unmatched pairs lies above this."""


class Advice(NamedTuple):
    remedy: str
    evidence: str
    items: int
    """The evidence is of this many failed items. One item may count for several remedies."""
    commands: tuple[str, ...] = ()


def advise(
    rows: pd.DataFrame, cues: pd.DataFrame, explanation: Explanation, pair: Pair
) -> list[Advice]:
    """Give the remedies that the evidence speaks for, those for the most items first."""
    failed = rows[rows.outcome != "passed"]
    # An unusable translation says nothing of how the model handles negation.
    wrong = failed[failed.outcome != "unusable"]
    found = [
        *_contrasts(wrong, pair),
        *_wider_beam(failed, explanation),
        *_more_data(wrong, cues, explanation, pair),
        *_filter(wrong, cues, explanation, pair),
        *_unusable(failed),
    ]
    return sorted(found, key=lambda advice: -advice.items)


def _contrasts(wrong: pd.DataFrame, pair: Pair) -> Iterator[Advice]:
    ignored, outranked = (int((wrong.cause == cause).sum()) for cause in ["ignored", "outranked"])
    if not ignored + outranked:
        return
    augment = f"negprobe augment --pair {pair} --input PAIRS --out MORE.tsv --check CHECK"
    yield Advice(
        "Fine-tune on pairs that differ only by a negation.",
        f"Unusable output aside, the cue was ignored in {_items(ignored)}, and the right polarity "
        f"was outranked in {outranked:,}. In such pairs only the cue shows the polarity.",
        ignored + outranked,
        (*([augment] if str(pair) in AUGMENTED_DIRECTIONS else []), _train(pair, "MORE.tsv")),
    )


def _wider_beam(failed: pd.DataFrame, explanation: Explanation) -> Iterator[Advice]:
    if first := int((failed["rank"] == 1).sum()):
        yield Advice(
            f"Check again with --beam {explanation['n_best']}.",
            f"The wider search put the right polarity first for {_items(first)}. It may break "
            "items that pass now, so compare the two checks.",
            first,
        )


def _more_data(
    wrong: pd.DataFrame, cues: pd.DataFrame, explanation: Explanation, pair: Pair
) -> Iterator[Advice]:
    absent = wrong[wrong.cause == "absent"]
    if len(absent):
        commonest = absent.phenomena.str.split(",").explode().value_counts().head(_NAMED)
        yield Advice(
            "Train on more sentences like those that fail.",
            f"Unusable output aside, the right polarity was absent for {_items(len(absent))}, "
            "most often in "
            f"{', '.join(f'{name} ({count:,})' for name, count in commonest.items())}. "
            "Reranking the model's best translations can't mend those.",
            len(absent),
        )
    if not (negated := corpus_cues(explanation, pair.source).get(ANY_CUE)):
        return
    weak = _weak(cues)
    rare = weak[weak.corpus_n < _RARE_SHARE * negated["n"]].head(_NAMED)
    if len(rare):
        facts = (
            f"“{cue['cue']}” is in {cue['corpus_n']:,} pairs, and dropped in "
            f"{cue['dropped']:,} of {_items(cue['n'])}"
            for cue in rare.to_dict("records")
        )
        yield Advice(
            "Add pairs with the cues that the corpus seldom has.",
            f"Of the corpus's {negated['n']:,} pairs with a negated source, {'; '.join(facts)}.",
            int(rare.dropped.sum()),
        )


def _filter(
    wrong: pd.DataFrame, cues: pd.DataFrame, explanation: Explanation, pair: Pair
) -> Iterator[Advice]:
    facts, items = [], 0
    sources = corpus_cues(explanation, pair.source)
    weak = [cue for cue in _weak(cues).to_dict("records") if _is_noisy(sources.get(cue["cue"]))]
    for cue in weak[:_NAMED]:
        items += cue["dropped"]
        facts.append(
            f"“{cue['cue']}” is dropped in {cue['dropped']:,} of {_items(cue['n'])}, and "
            f"{_unmatched(sources[cue['cue']], 'its pairs', 'translation')}."
        )
    targets = corpus_cues(explanation, pair.target).get(ANY_CUE)
    invented = int((wrong.outcome == "invented").sum())
    if targets and invented >= _FEWEST_FAILURES and _is_noisy(targets):
        items += invented
        facts.append(
            f"A negation is invented in {_items(invented)}, and "
            f"{_unmatched(targets, 'the pairs with a negated translation', 'source')}."
        )
    if facts:
        audit = f"negprobe audit --pair {pair} --input PAIRS --filtered CLEAN.tsv --out AUDIT"
        yield Advice(
            "Read the corpus's doubtful pairs and, if they are wrong, train without them.",
            " ".join(facts),
            items,
            (f"{audit} > /dev/null", _train(pair, "CLEAN.tsv")),
        )


def _unusable(failed: pd.DataFrame) -> Iterator[Advice]:
    if count := int((failed.outcome == "unusable").sum()):
        yield Advice(
            "Look at the unusable translations.",
            f"A translation is empty, cut off, a loop or in another language in {_items(count)}. "
            "Data about negation won't mend that; check that the model suits such sentences.",
            count,
        )


def _weak(cues: pd.DataFrame) -> pd.DataFrame:
    """Give the cues that are dropped at least as often as all cues are, the most drops first."""
    is_weak = cues.dropped * cues.n.sum() >= cues.dropped.sum() * cues.n
    weak: pd.DataFrame = cues[is_weak & (cues.dropped >= _FEWEST_FAILURES)]
    return weak.sort_values("dropped", ascending=False, kind="stable")


def _is_noisy(cue: CorpusCue | None) -> bool:
    return cue is not None and cue["low"] > _NOISY_SHARE and cue["flagged"] >= _FEWEST_FAILURES


def _unmatched(cue: CorpusCue, pairs: str, side: str) -> str:
    return (
        f"{cue['rate']:.0%} of {pairs} have no negation in the {side} "
        f"({cue['flagged']:,} are flagged)"
    )


def _train(pair: Pair, file: str) -> str:
    return f"negprobe train --pair {pair} --init MODEL --input {file} --out NEW"


def _items(count: int) -> str:
    return f"{count:,} item{'' if count == 1 else 's'}"
