"""An audit's report.html, and what an audit shows in a notebook."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from negprobe.audits.lines import FAILURES, SIDES, Row
from negprobe.audits.record import AuditRecord
from negprobe.judging.lines import ERRORS
from negprobe.protocols import Span
from negprobe.reporting import audit_summary
from negprobe.reporting.audit_cues import cue_grids, cue_tables
from negprobe.reporting.audit_summary import VERDICT_MEANINGS
from negprobe.reporting.browser import Filter, Option, browser_data, kinds_of, plain_options
from negprobe.reporting.pages import (
    Card,
    Cell,
    Example,
    Grid,
    Line,
    Marked,
    capitalised,
    counted,
    render,
)
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.tables import Table

_EXAMPLES = 5_000
_OF_EACH_KIND = 20
_GATES_ON_TOP = 2
_CONTEXT = 60
"""A card shows this many characters on each side of the clause."""
_HALF_CHARACTERS = re.compile("[\ud800-\udfff]")


class Passage(NamedTuple):
    """A passage serves as a `Marked` does, and also has the clause that decided its verdict."""

    text: str
    cues: tuple[Span, ...]
    clause: Span | None

    def excerpt(self) -> tuple[Marked, Marked, Marked]:
        """Give what stands before the clause, the clause, and what follows it."""
        start, end = self.clause or (0, 0)
        first, last = (
            self._cut(start - _CONTEXT, start),
            self._cut(end + _CONTEXT, end + 2 * _CONTEXT),
        )
        before = self._part(first, start, lead="…" if first else "")
        after = self._part(end, last, tail="…" if last < len(self.text) else "")
        return before, self._part(start, end), after

    def stretches(self) -> list[tuple[str, bool]]:
        """Without a clause, show the text from shortly before its first cue."""
        cue = self.cues[0][0] if self.cues else 0
        first = self._cut(cue - 2 * _CONTEXT, cue)
        return self._part(first, len(self.text), lead="…" if first else "").stretches()

    def _cut(self, place: int, limit: int) -> int:
        """Move a cut to the next space before `limit`, so that it splits no word."""
        return max(place, self.text.find(" ", place, limit)) if place > 0 else 0

    def _part(self, start: int, end: int, lead: str = "", tail: str = "") -> Marked:
        shift = len(lead) - start
        cues = [(max(first, start), min(last, end)) for first, last in self.cues]
        shifted = tuple((first + shift, last + shift) for first, last in cues if first < last)
        return Marked(lead + self.text[start:end] + tail, shifted)


def audit_report_html(audit: AuditRecord, most_rows: int = _EXAMPLES) -> str:
    """Make one page that needs no other file."""
    page = render(
        "audit.html",
        **_summary(audit),
        source=audit.source_name,
        meaning=audit_summary.RATE_MEANING,
        figures=[],
        sections=_sections(audit),
        browser=_browser_data(audit, most_rows),
    )
    return _HALF_CHARACTERS.sub("\ufffd", page)


def audit_summary_html(audit: AuditRecord) -> str:
    page = render(
        "summary.html",
        **_summary(audit) | {"counts": [f"{line}." for line in audit_summary.count_lines(audit)]},
        findings=[audit_summary.RATE_MEANING],
        tables=[*audit_summary.tables(audit), *cue_tables(audit)],
    )
    return _HALF_CHARACTERS.sub("\ufffd", page)


def _summary(audit: AuditRecord) -> dict[str, Any]:
    read = counted(len(audit.store.measures) // len(audit.systems), "line")
    told = [f"The source has {read}", *audit_summary.blank_lines(audit)]
    told += audit_summary.filtered_lines(audit)
    return {
        "title": audit_summary.title(audit),
        "pair": audit.pair,
        "cards": _cards(audit),
        "warnings": audit.warnings,
        "counts": [f"{line}." for line in told],
        "left_out": [],
        "signature": audit.signature,
    }


def _cards(audit: AuditRecord) -> list[Card]:
    basis = ["This is error, so lower is better.", *audit_summary.negated_lines(audit)]
    filters = {"outcome": "flagged"} if audit.rates.errors.any() else {}
    verdict = audit_summary.verdict(audit)
    cards = [
        Card("Verdict", verdict, " ".join(basis), filters=filters, gate=_gate(audit)),
        Card("How far to trust it", "A flag is a line to read, and not a proof.", _trust(audit)),
    ]
    headings = ["Worst line", "Second worst"]
    for heading, row in zip(headings, audit_summary.worst_rows(audit, 2), strict=False):
        example = _example(audit, row)
        meaning = VERDICT_MEANINGS[row["verdict"]]
        if row["status"] != "ok":
            meaning = describe_reason(row["status"])
        statement = f"{example.heading}: {meaning}."
        filters = {"outcome": row["verdict"]}
        cards.append(Card(heading, statement, "", example.lines, filters))
    return cards


def _trust(audit: AuditRecord) -> str:
    precision = audit.flag_precision or "The share of its flags that are real errors is not known."
    judge = audit.settings["judge"]
    return f"The judge {'counts cues' if judge == 'rules' else f'is {judge}'}. {precision}"


def _gate(audit: AuditRecord) -> tuple[bool, str] | None:
    if not (gates := audit.gates):
        return None
    # The worst system decides, and it is last.
    messages = [gate.message for gate in reversed(gates) if gate.passed == audit.passed]
    if len(messages) > _GATES_ON_TOP:
        messages[_GATES_ON_TOP:] = [f"and {len(messages) - _GATES_ON_TOP} more"]
    return audit.passed, "; ".join(messages)


def _sections(audit: AuditRecord) -> dict[str, list[Grid]]:
    tables = audit_summary.tables(audit)
    sections = {}
    if len(audit.differences):
        ranking, differences, *tables = tables
        note = (
            "“Wrong alone” counts the lines that only the first, and only the second, gets wrong. "
            "The p-values are McNemar's, adjusted by Holm's method."
        )
        sections["Systems"] = [_grid(ranking, by=1), _grid(differences, note)]
    sections["Verdicts"] = [_verdict_grid(audit)]
    if cues := cue_grids(audit):
        sections["Cues"] = cues
    if tables:
        sections["Quality"] = [_grid(tables[0], " ".join(audit_summary.quality_signatures(audit)))]
    return sections


def _grid(table: Table, note: str = "", by: int = 0) -> Grid:
    """The column `by` names the rows, and so comes first."""

    def cells(row: Sequence[str]) -> list[Cell]:
        return list(map(Cell, [row[by], *row[:by], *row[by + 1 :]]))

    header = [name if name == "chrF" else capitalised(name) for name in table.header]
    return Grid(table.title, cells(header), list(map(cells, table.rows)), note)


def _verdict_grid(audit: AuditRecord) -> Grid:
    rates = audit.rates
    rows = [
        [Cell(name, [f"{capitalised(meaning)}."]), *(Cell(f"{count:,}") for count in rates[name])]
        for name, meaning in VERDICT_MEANINGS.items()
        if name in FAILURES or rates[name].any()
    ]
    names = list(rates.system) if len(rates) > 1 else ["Lines"]
    note = "The first four count as errors."
    return Grid("", [Cell("Verdict"), *map(Cell, names)], rows, note)


def _browser_data(audit: AuditRecord, most: int) -> dict[str, Any]:
    verdicts, systems = audit.store.measures.verdict, len(audit.systems)
    numbers = np.resize(np.arange(systems, dtype=np.int16), len(verdicts))
    facets = pd.DataFrame(
        {"outcome": verdicts, "system": pd.Categorical.from_codes(numbers, pd.Index(audit.systems))}
    )
    kinds = kinds_of(facets)
    others = [np.flatnonzero(verdicts == name) for name in VERDICT_MEANINGS if name not in ERRORS]
    order = np.concatenate([audit.store.worst_first(), *others])
    # Every filter has something to show, however many errors there are.
    is_shown = np.arange(len(order)) < most
    ordered_kinds = kinds[order]
    for kind in range(kinds.max() + 1):
        is_shown[np.flatnonzero(ordered_kinds == kind)[:_OF_EACH_KIND]] = True
    places = order[is_shown].tolist()
    examples = [_example(audit, row) for row in audit.store.take(places)]
    present = [name for name in VERDICT_MEANINGS if name in FAILURES or (verdicts == name).any()]
    outcomes = [Option("flagged", "any error", FAILURES), *plain_options(present)]
    filters = [
        Filter("outcome", "Verdict", outcomes),
        Filter("system", "System", plain_options(audit.systems if systems > 1 else [])),
    ]
    return browser_data(facets, kinds, filters, dict(zip(places, examples, strict=True)))


def _example(audit: AuditRecord, row: Row) -> Example:
    source, translation = (cast(Marked, _passage(row, side)) for side in SIDES)
    is_failure = row["verdict"] in FAILURES
    reading = audit_summary.evidence(row)
    outcome = row["verdict"]
    if row["status"] != "ok":
        outcome += f", as {describe_reason(row['status'])}"
    heading = f"Line {row['line']}" + (f" of {row['system']}" if len(audit.systems) > 1 else "")
    return Example(heading, outcome, is_failure, [Line(source, translation, reading, is_failure)])


def _passage(row: Row, side: str) -> Passage:
    cues = tuple((start, end) for start, end in row[f"{side}_cue_spans"])
    clause = row[f"{side}_clause"]
    return Passage(row[side], cues, clause and (clause[0], clause[1]))
