"""The tables that a run is shown in, and their text as LaTeX, Markdown and CSV."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from negprobe.analysis.bootstrap import RESAMPLES
from negprobe.analysis.breakdowns import GROUPINGS
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.errors import escape_controls, unknown
from negprobe.runs.record import RunRecord

Record = Mapping[Any, Any]

NAMES = ("rates", "distances", "differences", "npi-effects", *GROUPINGS, "skipped", "rows")
# The short tables leave out the near twins of `polarity_changed`, and what describes the originals.
_DETAILS = (
    "no_cue",
    "negation_lost",
    "fewer_cues",
    *(metric.name for metric in UNTOUCHED.values()),
)


_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ these would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "≤": r"$\leq$",
    "−": "$-$",
    "–": "--",
}
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|\b_|_\b")
# Also after a semicolon, where a spreadsheet in many locales starts a new cell.
_FORMULA = r"""((?:^|[;\t\r\n])[\s"]*)([=+\-@＝＋－＠])"""


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    header: tuple[str, ...]
    cells: Callable[[Record], tuple[str, ...]]
    labels: int
    """How many columns are text. The rest are numbers, and stand to the right."""

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        return [self.cells(record) for record in self.frame.to_dict("records")]

    def as_text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = (
            "  ".join(
                cell.ljust(width) if place < self.labels else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in [self.header, *self.rows]
        )
        return "\n".join([self.title, *lines])


def named(run: RunRecord, name: str) -> Table:
    if name not in NAMES:
        raise unknown("table", name, NAMES)
    if name in GROUPINGS:
        return rate_table(f"Rates by {name}", overall(run.rates_by(name)))
    makers = {
        "rates": lambda: rate_table("Rates", overall(run.rates)),
        "distances": lambda: rate_table("Rates by distance", run.rates.dropna(subset="distance")),
        "differences": lambda: difference_table("Differences", overall(run.differences)),
        "npi-effects": lambda: npi_effect_table(run.npi_effects),
        "skipped": lambda: _skipped(run.counts),
        "rows": lambda: _plain("Rows", run.rows, len(run.rows.columns)),
    }
    return makers[name]()


def overall(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.distance.isna()].drop(columns="distance")


def headline(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table.metric.isin(_DETAILS)]


def several_negations(run: RunRecord) -> pd.DataFrame:
    """`fewer_cues` on the rows that the polarity metrics leave out for their second negation."""
    metrics = run.definitions.metrics
    if "fewer_cues" not in metrics or not metrics["polarity_changed"].no_other_cues:
        return pd.DataFrame()
    rates = overall(run.rates_by("other_cues"))
    wanted = (rates.group == "other cues") & (rates.metric == "fewer_cues") & (rates.n > 0)
    return rates[wanted].drop(columns="group")


def rate_table(title: str, rates: pd.DataFrame) -> Table:
    keys = [name for name in ["perturbation", "group", "metric", "distance"] if name in rates]

    def cells(rate: Record) -> tuple[str, ...]:
        shares = (f"{rate['rate']:.1%}", f"{rate['low']:.1%} to {rate['high']:.1%}")
        numbers = f"{rate['n']:,}", *(shares if rate["n"] else "--")
        floor = [floor_text(rate)] if "floor" in rate else []
        return *(str(rate[key]) for key in keys), *numbers, *floor

    header = (*keys, "rows", "rate", "95% interval", *(["noise floor"] if "floor" in rates else []))
    return Table(title, rates, header, cells, len(keys))


def floor_text(rate: Record) -> str:
    """Give a rate's noise floor with its interval, or nothing if it has none."""
    if pd.isna(rate.get("floor")):
        return ""
    return f"{rate['floor']:.1%} ({100 * rate['floor_low']:.1f}–{rate['floor_high']:.1%})"


def difference_table(title: str, differences: pd.DataFrame) -> Table:
    keys = ["perturbation", *([] if "run" in differences else ["against"]), "metric"]

    def cells(gap: Record) -> tuple[str, ...]:
        sizes = " / ".join(dict.fromkeys(f"{gap[name]:,}" for name in ["n", "n_against"]))
        rates = f"{gap['rate']:.1%} − {gap['rate_against']:.1%}"
        interval = f"{points(gap['low'])} to {points(gap['high'])}"
        numbers = sizes, rates, points(gap["difference"]), interval, p_value(gap["p"])
        return *(gap[key] for key in keys), *numbers

    header = (*keys, "rows", "rates", "points", "95% interval", "p")
    return Table(title, differences, header, cells, len(keys))


def npi_effect_table(effects: pd.DataFrame) -> Table:
    def cells(effect: Record) -> tuple[str, ...]:
        return (
            effect["perturbation"],
            effect["item"],
            f"{effect['n']:,}",
            f"{effect['rate']:.1%}",
            f"{effect['rate_against']:.1%}",
            f"{effect['gained']:,} / {effect['lost']:,}",
            points(effect["difference"]),
            f"{points(effect['low'])} to {points(effect['high'])}",
            exact_p_value(effect["p_adjusted"]),
        )

    header = (
        *("perturbation", "item", "rows", "negated with the item", "with its neutral form"),
        *("gained / lost", "points", "95% interval", "adjusted p"),
    )
    return Table("Effects of polarity items", effects, header, cells, 2)


def run_differences(differences: pd.DataFrame) -> list[Table]:
    groups = overall(differences).groupby(["run", "against"], sort=False)
    return [difference_table(f"{run} minus {against}", part) for (run, against), part in groups]


def points(difference: float) -> str:
    return f"{round(100 * difference, 1) + 0:+.1f}".replace("-", "−")


def points_and_interval(gap: Record) -> str:
    p = p_value(gap["p"])
    interval = f"{points(gap['low'])} to {points(gap['high'])}"
    return f"{points(gap['difference'])} points ({interval}; p {p if '≤' in p else '= ' + p})"


def p_value(p: float) -> str:
    least = 2 / RESAMPLES
    return f"≤ {least:g}" if p <= 1.1 * least else f"{p:.3f}"


def exact_p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _skipped(counts: Record) -> Table:
    records = [
        (name, reason, unit, count)
        for name, tally in counts["perturbations"].items()
        for key, unit in [("skipped", "sentences"), ("skipped_cues", "cues or moves")]
        for reason, count in tally[key].items()
    ]
    frame = pd.DataFrame(records, columns=["perturbation", "reason", "unit", "count"])
    return _plain("Skipped", frame, 3)


def _plain(title: str, frame: pd.DataFrame, labels: int) -> Table:
    def cells(record: Record) -> tuple[str, ...]:
        return tuple("" if pd.isna(value) else str(value) for value in record.values())

    return Table(title, frame, tuple(frame.columns), cells, labels)


def export(table: Table, format: str) -> str:
    writers: dict[str, Callable[[Table], str]] = {
        "markdown": markdown,
        "latex": latex,
        "csv": lambda table: spreadsheet_csv(table.frame),
    }
    if format not in writers:
        raise unknown("format", format, writers)
    return writers[format](table)


def latex(table: Table) -> str:
    """Needs the booktabs package."""

    def line(cells: tuple[str, ...]) -> str:
        escaped = (_one_line(cell).translate(str.maketrans(_LATEX)) for cell in cells)
        return " & ".join(escaped) + r" \\"

    alignment = "l" * table.labels + "r" * (len(table.header) - table.labels)
    head = [f"\\begin{{tabular}}{{{alignment}}}", r"\toprule", line(table.header), r"\midrule"]
    return "\n".join([*head, *map(line, table.rows), r"\bottomrule", r"\end{tabular}", ""])


def markdown(table: Table) -> str:
    def line(cells: tuple[str, ...]) -> str:
        return (
            "| " + " | ".join(_MARKDOWN.sub(r"\\\g<0>", _one_line(cell)) for cell in cells) + " |"
        )

    rule = "|---" * table.labels + "|--:" * (len(table.header) - table.labels) + "|"
    return "\n".join([line(table.header), rule, *map(line, table.rows), ""])


def spreadsheet_csv(frame: pd.DataFrame, mark: str = "\ufeff") -> str:
    """Text that would be read as a formula gets an apostrophe. Excel needs the mark for UTF-8."""
    texts = {
        str(name): column.str.replace(_FORMULA, r"\1'\2", regex=True)
        for name, column in frame.items()
        if pd.api.types.is_string_dtype(column)
    }
    return mark + escape_controls(frame.assign(**texts).to_csv(index=False, lineterminator="\n"))


def _one_line(cell: str) -> str:
    return escape_controls(" ".join(cell.split()))
