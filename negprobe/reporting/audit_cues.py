"""An audit's table of cues, for the terminal and for its page."""

import pandas as pd

from negprobe.audits.record import AuditRecord
from negprobe.reporting.pages import WITH_INTERVAL, Cell, Grid, interval, shorten
from negprobe.reporting.tables import Record, Table

UNMATCHED_MEANING = (
    "The share is of the lines with this cue whose other side has no negation at all. Many of them "
    "are right rephrasings; the judge doubts those that are flagged."
)
_IN_SUMMARY = 10
_ON_PAGE = 30


def cue_tables(audit: AuditRecord) -> list[Table]:
    """Give a lone system's commonest cues. The page and the files have those of several."""
    if len(audit.systems) > 1 or audit.cues.empty:
        return []

    def cells(row: Record) -> tuple[str, ...]:
        counts = f"{row['n']:,}", f"{row['unmatched']:,}"
        share = f"{row['rate']:.1%}", interval(row["low"], row["high"])
        return row["language"], *counts, *share, f"{row['flagged']:,}", row["cue"]

    # The cue is last, since the width of Japanese and Chinese would shift the columns after it.
    header = ("side", "lines", "unmatched", "share", "95% interval", "flagged", "cue")
    commonest = audit.cues.groupby("side").head(1 + _IN_SUMMARY)
    return [Table("Cues whose other side has no negation", commonest, header, cells, 1)]


def cue_grids(audit: AuditRecord) -> list[Grid]:
    is_one = len(audit.systems) == 1
    return [
        _grid(cues, "" if is_one else f"{name[0]}: ", is_folded=not is_one)
        for name, cues in audit.cues.groupby(["side"] if is_one else ["system", "side"], sort=False)
    ]


def _grid(cues: pd.DataFrame, whose: str, is_folded: bool) -> Grid:
    rows = [
        [
            Cell(row["cue"]),
            Cell(f"{row['rate']:.1%}", [interval(row["low"], row["high"])]),
            Cell(f"{row['unmatched']:,} of {row['n']:,}", [f"{row['flagged']:,} flagged"]),
            Cell("", _example(row)),
        ]
        for row in cues.head(1 + _ON_PAGE).to_dict("records")
    ]
    first = cues.iloc[0]
    notes = [UNMATCHED_MEANING]
    if first.basis == "judge":
        notes.append("The other side has no detector, so the judge's verdicts are counted.")
    if len(cues) > len(rows):
        notes.append(f"These are the {_ON_PAGE} commonest cues; cues.csv has them all.")
    header = [Cell("Cue"), Cell("Unmatched", [WITH_INTERVAL]), Cell("Lines"), Cell("For example")]
    title = f"{whose}Cues of the {first.side} ({first.language})"
    return Grid(title, header, rows, " ".join(notes), is_folded)


def _example(row: Record) -> list[str]:
    if not row["unmatched"]:
        return []
    source, translation = shorten(row["example_source"]), shorten(row["example_translation"])
    return [f"Line {row['example_line']}: {source} → {translation}"]
