"""Tables as LaTeX, Markdown and CSV, in each of which users' text stays text."""

import re

import pandas as pd

from negprobe.escapes import escape_controls
from negprobe.reporting.tables import Table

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
