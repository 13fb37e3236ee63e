"""An explained check in words and tables: its causes, its cues beside the corpus's, and advice."""

import textwrap

import pandas as pd

from negprobe.checks.causes import UNEXPLAINED, Explanation, corpus_cues
from negprobe.checks.outcomes import ERRORS
from negprobe.checks.record import CheckRecord
from negprobe.reporting.pages import WITH_INTERVAL, Cell, Grid, capitalised, counted, interval
from negprobe.reporting.tables import Record, Table

_CUES_IN_SUMMARY = 8
_CUES_ON_PAGE = 20
_TARGET_CUES = 8
_CORPUS_HEADER = (Cell("Pairs in the corpus"), Cell("Unmatched", [WITH_INTERVAL]))
NO_CORPUS = "Give --corpus the training corpus, or its audit, to set its cues beside these."
PLACEHOLDERS = (
    "PAIRS is the training corpus, and MORE.tsv has the new pairs. MODEL is a Marian or Sockeye "
    "model, and CHECK is this check's folder."
)


def cause_meanings(explanation: Explanation) -> dict[str, str]:
    best = f"among the {explanation['n_best']} best"
    if explanation["method"] == "scores":
        best = "at least a hundredth as likely"
    return {
        "ignored": "both sides got one translation",
        "outranked": f"the right polarity is {best}",
        "absent": f"the right polarity is not {best}",
        UNEXPLAINED: "scores alone can't tell the cause",
    }


def describe_cause(row: Record) -> str:
    """Say why an item failed, as in "outranked: rank 2, margin 0.04"."""
    return ": ".join(filter(None, [row["cause"], candidate_place(row)]))


def candidate_place(row: Record) -> str:
    facts: list[str] = [] if pd.isna(row["rank"]) else [f"rank {row['rank']:.0f}"]
    return ", ".join(facts if pd.isna(row["margin"]) else [*facts, f"margin {row['margin']:z.2f}"])


def cause_lines(row: Record) -> list[str]:
    """Give the line that follows a failed item's translations, if the check was explained."""
    if not row.get("cause"):
        return []
    return [f"[{describe_cause(row)}] {row['candidate']}".rstrip()]


def cause_tables(check: CheckRecord) -> list[Table]:
    if not (check.explanation and check.causes):
        return []
    meanings = cause_meanings(check.explanation)
    records = [{"cause": cause, **rate._asdict()} for cause, rate in check.causes.items()]

    def cells(row: Record) -> tuple[str, ...]:
        count, share = f"{round(row['rate'] * row['n']):,}", f"{row['rate']:.1%}"
        return row["cause"], meanings[row["cause"]], count, share, interval(row["low"], row["high"])

    header = ("cause", "meaning", "items", "of failures", "95% interval")
    tables = [Table("Why items fail", pd.DataFrame(records), header, cells, 2)]
    return tables if check.cues.empty else [*tables, _cue_table(check)]


def _cue_table(check: CheckRecord) -> Table:
    has_corpus = "corpus_n" in check.cues

    def cells(cue: Record) -> tuple[str, ...]:
        counts = (f"{cue[name]:,}" for name in ["n", "failed", *check.causes])
        if not has_corpus:
            return cue["cue"], *counts
        unmatched = f"{cue['corpus_rate']:.1%}" if cue["corpus_n"] else "-"
        return cue["cue"], *counts, f"{cue['corpus_n']:,}", unmatched

    of_corpus = ["corpus pairs", "unmatched"] if has_corpus else []
    title = "Cues, the most failures first"
    if has_corpus:
        title += " (an unmatched pair of the corpus has no negation in its translation)"
    header = ("cue", "items", "fail", *check.causes, *of_corpus)
    return Table(title, check.cues.head(_CUES_IN_SUMMARY), header, cells, 1)


def findings(check: CheckRecord) -> list[str]:
    """Say how near the right polarity came."""
    if not (check.explanation and check.causes):
        return []
    failed, found = check.failures, []
    ignored = failed[failed.cause == "ignored"]
    if len(ignored) and (count := check.explanation["n_best"]):
        found.append(
            f"The right polarity is among the {count} best for {ignored['rank'].count():,} of the "
            f"{counted(len(ignored), 'ignored item')} too."
        )
    if len(margins := failed.margin[failed.cause == "outranked"].dropna()):
        found.append(
            f"The median margin of the outranked items is {margins.median():z.2f}. A margin is "
            "the log-probability per token by which the model prefers its own translation."
        )
    return found


def advice_lines(check: CheckRecord) -> list[str]:
    if not (check.explanation and check.advice):
        return []
    lines = ["What to try"]
    for number, advice in enumerate(check.advice, 1):
        text = f"{number}. {advice.remedy} {advice.evidence}"
        lines += textwrap.wrap(text, 100, subsequent_indent="   ", break_on_hyphens=False)
        lines += [f"     {command}" for command in advice.commands]
    return [*lines, *(line for note in advice_notes(check) for line in textwrap.wrap(note, 100))]


def advice_notes(check: CheckRecord) -> list[str]:
    notes = [PLACEHOLDERS] if any(advice.commands for advice in check.advice) else []
    return notes if "corpus" in (check.explanation or {}) else [*notes, NO_CORPUS]


def cause_grids(check: CheckRecord) -> list[Grid]:
    if not (check.explanation and check.causes):
        return []
    meanings, failed = cause_meanings(check.explanation), check.failures
    rows = []
    for cause, rate in check.causes.items():
        errors = failed.outcome[failed.cause == cause].value_counts()
        rows.append(
            [
                Cell(cause, [f"{capitalised(meanings[cause])}."]),
                Cell(f"{rate.rate:.1%}", [interval(rate.low, rate.high)]),
                Cell(f"{errors.sum():,} of {rate.n:,}"),
                Cell("", [f"{errors[kind]:,} {kind}" for kind in ERRORS if kind in errors]),
            ]
        )
    header = [
        Cell("Cause"),
        Cell("Of the failures", [WITH_INTERVAL]),
        Cell("Items"),
        Cell("Errors"),
    ]
    grids = [Grid("", header, rows, " ".join(findings(check)))]
    if len(check.cues):
        grids.append(_cue_grid(check, check.explanation))
    if corpus_cues(check.explanation, check.pair.target):
        grids.append(_target_grid(check, check.explanation))
    return grids


def _cue_grid(check: CheckRecord, explanation: Explanation) -> Grid:
    known, corpus = corpus_cues(explanation, check.pair.source), explanation.get("corpus")
    rows = []
    for cue in check.cues.head(_CUES_ON_PAGE).to_dict("records"):
        cells = [
            Cell(cue["cue"], [counted(cue["n"], "item")]),
            Cell(f"{cue['rate']:.1%}", [interval(cue["low"], cue["high"])]),
            Cell("", [f"{cue[cause]:,} {cause}" for cause in check.causes if cue[cause]]),
        ]
        rows.append([*cells, *(_corpus_cells(known.get(cue["cue"])) if corpus else [])])
    header = [Cell("Cue"), Cell("Fail", [WITH_INTERVAL]), Cell("Causes")]
    note = "An item goes by the cue that only its negative side has. The most failures come first."
    if not corpus:
        return Grid("Cues of the source", header, rows, note)
    note += (
        " A pair of the corpus is unmatched if its other side has no negation. Many such pairs are "
        f"right rephrasings; the audit doubts those that are flagged. Corpus: {corpus['name']}."
    )
    title = "Cues of the source, in the check and in the training corpus"
    return Grid(title, [*header, *_CORPUS_HEADER], rows, note)


def _target_grid(check: CheckRecord, explanation: Explanation) -> Grid:
    cues = list(corpus_cues(explanation, check.pair.target).values())[: 1 + _TARGET_CUES]
    invented = int((check.rows.outcome == "invented").sum())
    note = (
        "A pair whose translation alone is negated may teach a model to invent a negation, as it "
        f"does in {counted(invented, 'item')}."
    )
    rows = [[Cell(cue["cue"]), *_corpus_cells(cue)] for cue in cues]
    title = "Cues of the training corpus's translations"
    return Grid(title, [Cell("Cue"), *_CORPUS_HEADER], rows, note)


def _corpus_cells(cue: Record | None) -> list[Cell]:
    if not cue:
        return [Cell("0"), Cell("")]
    return [
        Cell(f"{cue['n']:,}", [f"{cue['flagged']:,} flagged"]),
        Cell(f"{cue['rate']:.1%}", [interval(cue["low"], cue["high"])]),
    ]
