"""What a run found, in plain sentences."""

from collections.abc import Mapping

import pandas as pd

from negprobe.analysis.definitions import Definitions, Experiment
from negprobe.analysis.metrics import POLARITY_UNSURE
from negprobe.analysis.npi_effects import ALL_ITEMS, ORIGINAL
from negprobe.analysis.rates import ENOUGH_ROWS
from negprobe.reporting.expectations import expectations
from negprobe.reporting.floor import run_statement
from negprobe.reporting.pages import capitalised, counted
from negprobe.reporting.tables import (
    Record,
    floor_text,
    overall,
    points_and_interval,
    several_negations,
)
from negprobe.runs.record import RunRecord


def findings(run: RunRecord) -> list[str]:
    if run.is_unusable:
        return []
    several = {rate["perturbation"]: rate for rate in several_negations(run).to_dict("records")}
    expected, judged = expectations(run), run.measures[run.measures.ok]
    paragraphs = [run_statement(run)] if run.is_noisy else []
    for name, table in run.rates.groupby("perturbation", sort=False):
        experiment = run.definitions.experiments[str(name)]
        sentences = _overall(experiment, run.definitions, table, several.get(name))
        if count := judged.unit[judged.perturbation == str(name)].nunique():
            if "polarity_changed" in run.definitions.metrics:
                sentences.append(expected[str(name)].text)
            sentences.append(f"This rests on {counted(count, 'sentence')}.")
        paragraphs.append(" ".join(sentences))
    gaps = overall(run.differences)
    changes = gaps[gaps.metric == "polarity_changed"].to_dict("records")
    paragraphs += [_gap(gap, run.definitions) for gap in changes]
    effects = run.npi_effects
    # Where the neutral form is a control of its own, its gap is stated above.
    unstated = effects[(effects["item"] == ALL_ITEMS) & (effects.against == ORIGINAL)]
    return paragraphs + [_npi_effect(effect) for effect in unstated.to_dict("records")]


def _overall(
    experiment: Experiment, definitions: Definitions, table: pd.DataFrame, several: Record | None
) -> list[str]:
    """`several` is `fewer_cues` on the originals that the polarity rates leave out."""
    rates = {rate["metric"]: rate for rate in overall(table).to_dict("records") if rate["n"]}
    if "affected" not in rates:
        return [f"No row of {experiment.name} could be judged."]
    sentences = [
        f"After {experiment.action}, {definitions.metrics[name].definition} in "
        f"{_share(rates[name])} of cases."
        for name in experiment.own_metrics
        if name in rates
    ]
    if sentences and experiment.originals == "affirmative":
        return sentences
    changed = f"{capitalised(experiment.action)} changed the translation in "
    changed += f"{_share(rates['affected'])} of cases"
    if "polarity_changed" in rates:
        changed += f", and its polarity in {_share(rates['polarity_changed'])}"
        changed += " of those with one negation" if several else ""
    sentences = [f"{changed}.", *_floor(rates), *sentences, *_trend(table)]
    if (unsure := rates.get(POLARITY_UNSURE.name)) and unsure["rate"]:
        sentences.append(f"The judge could not tell the polarity in {_share(unsure)} of cases.")
    if several:
        sentences.append(
            "Where the original has another negation, the translation had fewer in "
            f"{_share(several)} of {several['n']:,} cases."
        )
    if (scope := rates.get("scope_changed")) and scope["n"] >= ENOUGH_ROWS:
        sentences.append(
            f"Where both translations were negated, the negated span changed in {_share(scope)}."
        )
    return sentences


def _floor(rates: Mapping[str, Record]) -> list[str]:
    affected, polarity = (
        floor_text(rates.get(name, {})) for name in ["affected", "polarity_changed"]
    )
    if not affected:
        return []
    also = f", and its polarity in {polarity}" if polarity else ""
    return [f"Merely asking again changed the translation in {affected}{also}."]


def _trend(rates: pd.DataFrame) -> list[str]:
    curve = rates[(rates.metric == "polarity_changed") & (rates.n >= ENOUGH_ROWS)]
    if len(known := curve.dropna(subset="distance").to_dict("records")) < 2:
        return []
    near, far, peak = known[0], known[-1], max(known, key=lambda point: point["rate"])
    # The two ends alone would hide a curve that rises and falls again.
    between = [peak] if peak["rate"] > max(near["rate"], far["rate"]) else []
    *first, last = (
        f"in {_share(point)} at distance {point['distance']}" for point in [near, *between, far]
    )
    return [f"Polarity changed {', '.join(first)}, and {last}."]


def _gap(gap: Record, definitions: Definitions) -> str:
    if gap["low"] > 0 or gap["high"] < 0:
        how = f"{'more' if gap['difference'] > 0 else 'less'} often than"
    else:
        how = "at a rate that these data can't tell from that of"
    action, other = (
        definitions.experiments[gap[key]].action for key in ["perturbation", "against"]
    )
    return f"{capitalised(action)} changed polarity {how} {other}: {points_and_interval(gap)}."


def _npi_effect(effect: Record) -> str:
    return (
        f"In {effect['perturbation']}, {effect['rate']:.1%} of translations are negated with the "
        f"polarity item, and {effect['rate_against']:.1%} with its neutral form: "
        f"{points_and_interval(effect)}."
    )


def _share(rate: Record) -> str:
    return f"{rate['rate']:.1%} ({100 * rate['low']:.1f}–{rate['high']:.1%})"
