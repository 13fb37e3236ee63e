"""A check's report.html, and what checks and rankings show in a notebook."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from negprobe.checks.gates import GateResult, gate_results
from negprobe.checks.items import SIDES
from negprobe.checks.outcomes import ERRORS
from negprobe.checks.ranking import RankingRecord
from negprobe.checks.record import CheckRecord, Rate, by_phenomenon
from negprobe.checks.suite import phenomenon_meanings
from negprobe.reporting import check_causes, check_summary, floor, ranking_summary
from negprobe.reporting.browser import Filter, Option, browser_data, draw, kinds_of, plain_options
from negprobe.reporting.pages import (
    WITH_INTERVAL,
    Card,
    Cell,
    Example,
    Figure,
    Grid,
    Line,
    Marked,
    capitalised,
    counted,
    cue_marker,
    interval,
    quoted_line,
    reason_grid,
    render,
)
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.tables import Record
from negprobe.runs.rows import parse_spans

_EXAMPLES = 5_000
_GATES_ON_TOP = 2
_CAPTION = (
    "The share of the items that pass, for all items and then for each phenomenon, the weakest "
    "first. Higher is better. Lines are 95% intervals; the table of phenomena counts the items."
)


def check_report_html(check: CheckRecord, figure: bytes, most_rows: int | None = None) -> str:
    """Make one page that needs no other file. `figure` is the PNG of the phenomena."""
    return render(
        "check.html",
        **_summary(check),
        source=check.settings["input"],
        meaning=check_summary.SCORE_MEANING,
        judge=check_summary.judge_lines(check),
        figures=[Figure("The score of each phenomenon", _CAPTION, figure)],
        sections=_sections(check),
        causes=check_causes.cause_grids(check),
        advice=check.advice,
        advice_notes=check_causes.advice_notes(check),
        browser=_browser_data(check, most_rows or _EXAMPLES),
    )


def check_summary_html(check: CheckRecord) -> str:
    return render(
        "summary.html",
        **_summary(check),
        findings=[
            check_summary.SCORE_MEANING,
            *check_causes.findings(check),
            *(f"{advice.remedy} {advice.evidence}" for advice in check.advice),
        ],
        tables=[
            check_summary.error_table(check),
            check_summary.phenomenon_table(check),
            *check_causes.cause_tables(check),
        ],
    )


def ranking_html(ranking: RankingRecord) -> str:
    return render(
        "ranking.html",
        warnings=ranking.warnings,
        gates=ranking_summary.gate_lines(ranking),
        tables=[
            ranking_summary.ranking_table(ranking),
            *ranking_summary.difference_tables(ranking),
        ],
        floors=ranking_summary.floor_lines(ranking),
        changes=ranking_summary.change_lists(ranking, 3),
    )


def _summary(check: CheckRecord) -> dict[str, Any]:
    counts, checked = check.counts, len(check.rows)
    told = [f"{counted(counts['read'], 'line')} gave {counted(counts['made'], 'item')}."]
    if checked < counts["made"]:
        told.append(f"--limit drew {checked:,} of them, evenly from the phenomena.")
    lines = [*check_summary.judge_lines(check), *floor.check_count_lines(check)]
    return {
        "title": check_summary.title(check),
        "pair": check.pair,
        "cards": _cards(check),
        "warnings": check.warnings,
        "counts": [*told, *(f"{line}." for line in lines)],
        "left_out": _left_out(check),
        "signature": check.signature,
    }


def _cards(check: CheckRecord) -> list[Card]:
    errors = ", ".join(f"{rate.rate:.1%} {kind}" for kind, rate in check.errors.items())
    verdict = Card(
        "Verdict",
        check_summary.verdict(check),
        "The score is the share of sentence pairs whose negation is translated rightly, so higher "
        f"is better. The rest are errors: {errors}."
        + "".join(f" {text}" for text in floor.check_statements(check)),
        filters={"outcome": "failed"} if len(check.failures) else {},
        gate=_gate(gate_results(check)),
    )
    cards = [verdict]
    headings = ["Worst weakness", "Second weakest", "Third weakest"]
    for heading, name in zip(headings, check.weakest, strict=False):
        (example,) = _examples(check, check.examples(name).head(1))
        score, meaning = check.phenomena[name], phenomenon_meanings().get(name)
        subject = f"{name} ({meaning})" if meaning else name
        statement = f"{subject}: {score.rate:.1%} of {counted(score.n, 'item')} pass."
        basis = f"The 95% interval is {interval(score.low, score.high)}, and higher is better."
        filters = {"phenomenon": name, "outcome": "failed"}
        cards.append(Card(heading, statement, basis, example.lines[: len(SIDES)], filters))
    return cards


def _gate(gates: Sequence[GateResult]) -> tuple[bool, str] | None:
    """Say whether all of the gates passed, and quote the first few that decide it."""
    if not gates:
        return None
    failed = [gate for gate in gates if not gate.passed]
    messages = [gate.message for gate in failed or gates]
    if len(messages) > _GATES_ON_TOP:
        messages[_GATES_ON_TOP:] = [f"and {len(messages) - _GATES_ON_TOP} more"]
    return not failed, "; ".join(messages)


def _sections(check: CheckRecord) -> dict[str, list[Grid]]:
    errors = [
        [Cell(kind, [f"{capitalised(check_summary.ERROR_MEANINGS[kind])}."]), *_rate_cells(rate)]
        for kind, rate in check.errors.items()
    ]
    header = [Cell("Error"), Cell("Share", [WITH_INTERVAL]), Cell("Rests on")]
    note = "Lower is better. Each failed item has one kind, so these and the score add up to 100%."
    sections = {
        "Errors": [Grid("", header, errors, note)],
        "Phenomena": [_scores("Phenomenon", by_phenomenon(check.rows), phenomenon_meanings())],
    }
    if len(domains := {str(name): rows for name, rows in check.rows.groupby("domain")}) > 1:
        named = {name or "(none)": rows for name, rows in domains.items()}
        sections["Domains"] = [_scores("Domain", named, {})]
    if len(gates := gate_results(check)) > 1:
        results = [
            [Cell(capitalised(gate.message)), Cell("passed" if gate.passed else "failed")]
            for gate in gates
        ]
        sections["Gates"] = [Grid("", [Cell("--fail-under"), Cell("Result")], results)]
    return sections


def _rate_cells(rate: Rate) -> list[Cell]:
    basis = f"{round(rate.rate * rate.n):,} of {counted(rate.n, 'item')}"
    return [Cell(f"{rate.rate:.1%}", [interval(rate.low, rate.high)]), Cell(basis)]


def _scores(by: str, groups: dict[str, pd.DataFrame], meanings: dict[str, str]) -> Grid:
    scores = {name: Rate.of(rows, "passed") for name, rows in groups.items()}
    cells = []
    for name in sorted(scores, key=lambda name: scores[name].rate):
        errors = groups[name].outcome.value_counts()
        failed = [f"{errors[kind]:,} {kind}" for kind in ERRORS if kind in errors]
        label = Cell(name, [f"{capitalised(meanings[name])}."] if name in meanings else [])
        cells.append([label, *_rate_cells(scores[name]), Cell("", failed or ["none"])])
    header = [Cell(by), Cell("Score", [WITH_INTERVAL]), Cell("Pass"), Cell("Fail")]
    return Grid("", header, cells, "The score is the share of items that pass. Higher is better.")


def _left_out(check: CheckRecord) -> list[Grid]:
    skipped = [
        (
            skip["reason"],
            [counted(skip["count"], "line")],
            [quoted_line(*line) for line in skip["examples"]],
        )
        for skip in check.counts["skipped"]
    ]
    unusable = check.rows[check.rows.outcome == "unusable"]
    statuses = unusable.negative_status.where(
        unusable.faulty_side == "negative", unusable.affirmative_status
    )
    causes = [
        (
            str(status),
            [counted(len(rows), "item")],
            [example.faulty_line.as_text() for example in _examples(check, rows.head(3))],
        )
        for status, rows in unusable.groupby(statuses)
    ]
    return [
        reason_grid("Lines that gave no item", skipped),
        reason_grid("Unusable translations, which fail their items", causes),
    ]


def _browser_data(check: CheckRecord, most: int) -> dict[str, Any]:
    # In the order in which they are shown.
    rows = pd.concat([check.examples(), check.rows[check.rows.outcome == "passed"]])
    facets = pd.DataFrame(
        {"outcome": rows.outcome, "phenomenon": rows.phenomena, "domain": rows.domain.fillna("")}
    )
    facets = facets.assign(cause=rows.get("cause", "")).reset_index(drop=True)
    kinds = kinds_of(facets)
    places = np.sort(draw(kinds, (facets.outcome != "passed").to_numpy(), most))
    lists = facets.phenomenon.unique()
    phenomena = [
        Option(name, name, [names for names in lists if name in names.split(",")])
        for name in check.phenomena
    ]
    outcomes = [Option("failed", "any failure", ERRORS), *plain_options([*ERRORS, "passed"])]
    filters = [
        Filter("outcome", "Outcome", outcomes),
        Filter("cause", "Cause", plain_options(check.causes)),
        Filter("phenomenon", "Phenomenon", phenomena),
        Filter("domain", "Domain", plain_options(sorted(facets.domain.unique()))),
    ]
    examples = dict(zip(places.tolist(), _examples(check, rows.iloc[places]), strict=True))
    return browser_data(facets, kinds, filters, examples)


def _examples(check: CheckRecord, rows: pd.DataFrame) -> list[Example]:
    mark_source = cue_marker("default", check.pair.source)

    def line(row: Record, side: str) -> Line:
        spans = tuple(parse_spans(row[f"{side}_cue_spans"]))
        is_faulty = row["faulty_side"] == side
        if row[f"{side}_status"] != "ok":
            reading, is_faulty = "unusable", True
        elif is_faulty:
            reading = f"negation {row.get('ruling') or row['outcome']}"
        elif pd.isna(row[f"{side}_cue_count"]):
            reading = "not counted"
        elif count := row[f"{side}_cue_count"]:
            reading = "negated" if count == 1 else counted(count, "negation")
        else:
            reading = "a negative word" if spans else "affirmative"
        translation = Marked(row[f"{side}_translation"], spans)
        return Line(mark_source(row[side]), translation, reading, is_faulty)

    def example(row: Record) -> Example:
        outcome = row["outcome"]
        if outcome == "unusable":
            outcome += f", as {describe_reason(row[row['faulty_side'] + '_status'])}"
        facts = [f"Line {row['sentence_id']}", *row["phenomena"].split(","), row["domain"]]
        lines = [line(row, side) for side in SIDES]
        if row.get("ruling"):
            outcome += f", as {check_summary.RULING_MEANINGS[row['ruling']]}"
        if row.get("cause"):
            outcome += f"; {row['cause']}"
        if row.get("candidate"):
            place = check_causes.candidate_place(row)
            reading = ", ".join(filter(None, ["would pass", place]))
            source = mark_source(row[row["faulty_side"]])
            lines.append(Line(source, Marked(row["candidate"]), reading, False))
        return Example(", ".join(filter(None, facts)), outcome, outcome != "passed", lines)

    return list(map(example, rows.to_dict("records")))
