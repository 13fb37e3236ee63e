"""The noise floor of a run or a check, in words. A translator that never varied gets one line."""

import pandas as pd

from negprobe.checks.floor import Flips
from negprobe.checks.record import CheckRecord
from negprobe.reporting.pages import counted
from negprobe.reporting.tables import floor_text, overall
from negprobe.runs.record import RunRecord

_EXAMPLES = 2
_FAILED = "Noise floor: not measured, since the translator failed when it was asked again"
_FILES = "Noise floor: not measured, since a file of translations can't be asked again"
_REMEDY = "see the noise floor, and turn its sampling off if you can"


def run_warning(run: RunRecord) -> str:
    return (
        f"the translator changed {_changed(run)} when it was asked again, so the rates of change "
        f"include chance; {_REMEDY}"
    )


def run_statement(run: RunRecord) -> str:
    return (
        f"Noise floor: asked again, the translator changed {_changed(run)}. A rate's floor is its "
        "value when nothing is perturbed, and a rate near its floor shows no effect."
    )


def comparison_statement(run: RunRecord) -> str:
    rates = overall(run.rates).dropna(subset="floor")
    floors = (
        f"{rate['perturbation']} {rate['metric']} {floor_text(rate)}"
        for rate in rates.to_dict("records")
        if rate["metric"] in ("affected", "polarity_changed")
    )
    return (
        "a difference in a rate of change may come from this run's noise floor, and not from how "
        f"it handles negation. Its floors are: {'; '.join(floors)}."
    )


def examples(run: RunRecord) -> list[tuple[str, str]]:
    """Give short originals with both of their translations, first those that differ in cues."""
    table = _answers(run).query("translation != original_translation")
    keys = table.assign(
        has_same_cues=table.cue_count == table.original_cue_count, length=table.original.str.len()
    )
    shown = keys.sort_values(["has_same_cues", "length"]).head(_EXAMPLES)
    both = shown.original_translation + "  |  " + shown.translation
    return list(zip(shown.original, both, strict=True))


def run_count_lines(run: RunRecord) -> list[str]:
    if not run.repeats:
        return [_FILES] if run.settings.get("backend") == "files" else []
    if not (answers := run.repeats["answers"]):
        return [_FAILED]
    lines = []
    if not run.is_noisy and (usable := len(_answers(run))):
        lines.append(f"Noise floor: 0 of {counted(usable, 'translation')} changed when asked again")
    if unusable := sum(answer["status"] != "ok" for answer in answers):
        lines.append(
            f"Second translations that are unusable, and in no noise floor: {unusable:,} of "
            f"{len(answers):,}"
        )
    return lines


def check_warning(flips: Flips) -> str:
    return (
        f"{flips['broke'] + flips['mended']:,} of {counted(flips['sample'], 'item')} passed once "
        f"and failed once when the translator was asked twice; {_REMEDY}"
    )


def check_statements(check: CheckRecord) -> list[str]:
    if not (check.is_noisy and (floor := check.noise_floor)):
        return []
    flips = check.counts["flips"]
    return [
        f"Noise floor: asked again, the translator reworded {flips['reworded']:,} of "
        f"{counted(floor.n, 'item')}, and {floor.rate:.1%} ({floor.low:.1%} to {floor.high:.1%}) "
        f"flipped between passing and failing: {flips['broke']:,} broke and {flips['mended']:,} "
        "were mended by chance."
    ]


def check_count_lines(check: CheckRecord) -> list[str]:
    if not (flips := check.counts.get("flips")):
        return [_FILES] if check.settings.get("backend") == "files" else []
    if not flips["sample"]:
        return [_FAILED]
    steady = f"Noise floor: 0 of {counted(flips['sample'], 'item')} changed when asked again"
    return [] if check.is_noisy else [steady]


def _changed(run: RunRecord) -> str:
    table = _answers(run)
    changed = (table.translation != table.original_translation).sum()
    return f"{changed:,} of {counted(len(table), 'translation')}"


def _answers(run: RunRecord) -> pd.DataFrame:
    """Give each usable second translation beside the first."""
    assert run.repeats
    second = pd.DataFrame(run.repeats["answers"]).query("status == 'ok'")
    parts = run.store.parts(["original", "original_translation", "original_cue_count"])
    first = pd.concat(part[part.original.isin(second.original)] for part in parts)
    return first.drop_duplicates("original").merge(second, on="original")
