"""What a run found, in plain sentences."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from negprobe.reporting.tables import Record, overall, p_value, points

if TYPE_CHECKING:
    from negprobe.results import Run

_ACTIONS = {
    "shuffle": "moving the cue",
    "shuffle-control": "moving another word",
    "remove": "deleting the cue",
    "remove-control": "deleting another word",
    "npi": "deleting the cue beside a polarity item",
    "npi-ablate": "deleting the cue and neutralising the item",
}
_OWN_METRIC = {
    "stayed_affirmative": "After a negation was inserted, the translation stayed affirmative in",
    "negation_invented": "With a polarity item and no negation, the translation was negated in",
}
_ENOUGH_ROWS = 30


def findings(run: "Run") -> list[str]:
    rates = run.rates
    sentences = []
    for name, table in rates.groupby("perturbation", sort=False):
        by_metric = {rate["metric"]: rate for rate in overall(table).to_dict("records")}
        sentences.append(_finding(str(name), by_metric) + _trend(table) + _scope(by_metric))
    gaps = overall(run.differences)
    return sentences + list(map(_gap, gaps[gaps.metric == "polarity_changed"].to_dict("records")))


def _finding(name: str, rates: Mapping[str, Record]) -> str:
    own = next((metric for metric in _OWN_METRIC if metric in rates), None)
    rate = rates[own or "affected"]
    if not rate["n"]:
        return f"No row of {name} could be judged."
    if own:
        return f"{_OWN_METRIC[own]} {_share(rate)} of cases."
    return (
        f"{_capitalised(_action(name))} changed the translation in {_share(rate)} of "
        f"cases, and its polarity in {_share(rates['polarity_changed'])}."
    )


def _trend(rates: pd.DataFrame) -> str:
    curve = rates[(rates.metric == "polarity_changed") & (rates.n >= _ENOUGH_ROWS)]
    if len(known := curve.dropna(subset="distance").to_dict("records")) < 2:
        return ""
    near, far, peak = known[0], known[-1], max(known, key=lambda point: point["rate"])
    # The two ends alone would hide a curve that rises and falls again.
    between = [peak] if peak["rate"] > max(near["rate"], far["rate"]) else []
    *first, last = (
        f"in {_share(one)} at distance {one['distance']}" for one in [near, *between, far]
    )
    return f" Polarity changed {', '.join(first)}, and {last}."


def _scope(rates: Mapping[str, Record]) -> str:
    if not (rate := rates.get("scope_changed")) or rate["n"] < _ENOUGH_ROWS:
        return ""
    return f" Where both translations were negated, the negated span changed in {_share(rate)}."


def _gap(gap: Record) -> str:
    if gap["low"] > 0 or gap["high"] < 0:
        how = f"{'more' if gap['difference'] > 0 else 'less'} often than"
    else:
        how = "at a rate that these data can't tell from that of"
    p = p_value(gap["p"])
    return (
        f"{_capitalised(_action(gap['perturbation']))} changed polarity {how} "
        f"{_action(gap['against'])}: {points(gap['difference'])} points ({points(gap['low'])} to "
        f"{points(gap['high'])}; p {p if p.startswith('≤') else '= ' + p})."
    )


def _action(name: str) -> str:
    return _ACTIONS.get(name, f"the perturbation {name}")


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _share(rate: Record) -> str:
    return f"{rate['rate']:.1%} ({100 * rate['low']:.1f}–{rate['high']:.1%})"
