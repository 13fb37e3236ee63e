"""A check in words and tables, for the terminal, notebooks, the report and CI."""

import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd

from negprobe.checks.gates import gate_results
from negprobe.checks.items import SIDES
from negprobe.checks.outcomes import ERRORS
from negprobe.checks.record import CheckRecord, Rate
from negprobe.checks.suite import phenomenon_meanings
from negprobe.errors import unknown
from negprobe.reporting import check_causes, floor
from negprobe.reporting.pages import counted
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.tables import Table
from negprobe.runs.labels import run_labels

Row = Mapping[Any, Any]

SCORE_MEANING = (
    "An item is two sentences that differ by one negation. It passes if each translation has the "
    "negation of its source, no more and no less. Higher is better."
)
ERROR_MEANINGS = {
    "dropped": "a translation lacks a negation of its source",
    "invented": "a translation has a negation that its source lacks",
    "unusable": "a translation is empty, cut off, a loop or in another language",
}
_FAULTS = {
    "dropped": "a dropped negation",
    "invented": "an invented negation",
    "unusable": "an unusable translation",
}
RULING_MEANINGS = {
    "rephrased": "the judge found the negation rephrased",
    "misplaced": "the judge found that a translation contradicts its source",
}
_TABLES = ("rates", "failures", "rows", "cues")


def title(check: CheckRecord) -> str:
    [label] = run_labels([check])
    pair = check.settings["pair"]
    return label if pair in label else f"{label}, {pair}"


def with_interval(rate: Rate) -> str:
    return f"{rate.rate:.1%} ({rate.low:.1%} to {rate.high:.1%})"


def verdict(check: CheckRecord) -> str:
    """State the score, and the commonest way to fail."""
    score, failed = check.score, len(check.failures)
    lead = f"Score: {score.rate:.1%} (95% interval {score.low:.1%} to {score.high:.1%})."
    if not failed:
        return f"{lead} No item of {score.n:,} fails."
    commonest = max(ERRORS, key=lambda kind: check.errors[kind].rate)
    verb = "fails" if failed == 1 else "fail"
    return f"{lead} {failed:,} of {score.n:,} items {verb}, most often by {_FAULTS[commonest]}."


def weakness(check: CheckRecord, phenomenon: str) -> str:
    score, meaning = check.phenomena[phenomenon], phenomenon_meanings().get(phenomenon)
    name = f"{phenomenon} ({meaning})" if meaning else phenomenon
    return f"{name}: {with_interval(score)} of {score.n:,} items pass"


def example_lines(row: Row, suffix: str = "") -> list[str]:
    """Show both sentences of an item with their translations, and name the fault beside its side.

    `suffix` follows the names of the columns that hold the results.
    """
    return [
        f"{row[side]} -> {row[f'{side}_translation{suffix}']}"
        + (f"  [{_fault(row, suffix)}]" if side == row[f"faulty_side{suffix}"] else "")
        for side in SIDES
    ]


def _fault(row: Row, suffix: str) -> str:
    outcome = row[f"outcome{suffix}"]
    status = row.get(f"{row[f'faulty_side{suffix}']}_status{suffix}")
    if row.get(f"ruling{suffix}") == "misplaced":
        return "negation misplaced, by the judge"
    if outcome != "unusable":
        return f"negation {outcome}"
    return f"unusable: {describe_reason(status)}" if status else "unusable"


def error_table(check: CheckRecord) -> Table:
    records = [
        {"error": kind, "meaning": ERROR_MEANINGS[kind], **rate._asdict()}
        for kind, rate in check.errors.items()
    ]

    def cells(row: Row) -> tuple[str, ...]:
        count = round(row["rate"] * row["n"])
        return row["error"], row["meaning"], f"{count:,}", *_rate_cells(row)

    header = ("error", "meaning", "items", "share", "95% interval")
    return Table("Errors (lower is better)", pd.DataFrame(records), header, cells, 2)


def phenomenon_table(check: CheckRecord) -> Table:
    """List the phenomena from the lowest score to the highest."""
    rates = check.rates.dropna(subset="phenomenon")
    shares = rates.pivot(index="phenomenon", columns="metric", values="rate")
    scores = rates[rates.metric == "score"].drop(columns="metric")
    frame = scores.join(shares[list(ERRORS)], on="phenomenon").sort_values("rate", kind="stable")

    def cells(row: Row) -> tuple[str, ...]:
        errors = (f"{row[kind]:.1%}" for kind in ERRORS)
        return row["phenomenon"], f"{row['n']:,}", *_rate_cells(row), *errors

    header = ("phenomenon", "items", "score", "95% interval", *ERRORS)
    return Table("Phenomena (a higher score is better)", frame, header, cells, 1)


def _rate_cells(row: Row) -> tuple[str, str]:
    return f"{row['rate']:.1%}", f"{row['low']:.1%} to {row['high']:.1%}"


def named(check: CheckRecord, name: str) -> Table:
    if name not in _TABLES:
        raise unknown("table of a check", name, _TABLES)
    if name == "rates":
        return phenomenon_table(check)
    rows = getattr(check, name)

    def cells(row: Row) -> tuple[str, ...]:
        return tuple("" if pd.isna(value) else str(value) for value in row.values())

    return Table(name.capitalize(), rows, tuple(rows.columns), cells, len(rows.columns))


def judge_lines(check: CheckRecord) -> list[str]:
    """Say what the model judge did, if there was one."""
    if "ruling" not in check.rows:
        return []
    if check.settings["detector"] is None:
        return [
            f"The judge alone read the translations, since {check.pair.target!r} has no detector"
        ]
    cleared, failed = (int((check.rows.ruling == name).sum()) for name in RULING_MEANINGS)
    return [
        f"The judge cleared {counted(cleared, 'item')} that counting cues had failed, and failed "
        f"{failed:,} that it had passed"
    ]


def count_lines(check: CheckRecord) -> list[str]:
    counts, checked = check.counts, len(check.rows)
    drawn = "" if checked == counts["made"] else f", drawn from {counts['made']:,}"
    lines = [f"Items: {checked:,}{drawn}, of the input: {check.settings['input']}"]
    if skipped := sum(skip["count"] for skip in counts["skipped"]):
        lines.append(f"{skipped:,} of its {counts['read']:,} lines gave no item:")
        lines += [
            f"  {skip['count']:,}: {describe_reason(skip['reason'])}" for skip in counts["skipped"]
        ]
    return lines + judge_lines(check) + floor.check_count_lines(check)


def gate_lines(check: CheckRecord) -> list[str]:
    return [
        f"Gate {'passed' if gate.passed else 'FAILED'}: {gate.message}."
        for gate in gate_results(check)
    ]


def plain_summary(check: CheckRecord) -> str:
    head = [title(check), verdict(check), *gate_lines(check)]
    head += (textwrap.fill(text, 100) for text in [*floor.check_statements(check), SCORE_MEANING])
    parts = ["\n".join(head), error_table(check).as_text()]
    weakest = ["Weakest phenomena"]
    for name in check.weakest:
        row = check.examples(name).iloc[0].to_dict()
        example = [*example_lines(row), *check_causes.cause_lines(row)]
        weakest += [weakness(check, name), *(f"  {line}" for line in example)]
    if check.weakest:
        parts.append("\n".join(weakest))
    parts += (table.as_text() for table in check_causes.cause_tables(check))
    findings = textwrap.fill(" ".join(check_causes.findings(check)), 100)
    parts += filter(None, [findings, "\n".join(check_causes.advice_lines(check))])
    return "\n\n".join([*parts, "\n".join([*count_lines(check), f"Signature: {check.signature}"])])
