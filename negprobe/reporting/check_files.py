"""The files that show a check or a ranking. Matplotlib is imported only when one is written."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from negprobe.checks.ranking import RankingRecord
from negprobe.checks.record import CheckRecord
from negprobe.files import write_text
from negprobe.reporting import ci
from negprobe.reporting.tables import spreadsheet_csv


def write_check_views(check: CheckRecord, folder: Path) -> None:
    write_text(folder / "rates.csv", spreadsheet_csv(check.rates))
    write_text(folder / "summary.md", ci.check_markdown(check))
    write_text(folder / "junit.xml", ci.check_junit(check))
    _write_figure([check], folder / "phenomena.png", folder / "phenomena.pdf")
    write_text(folder / "report.html", _report(check, folder / "phenomena.png", None))


def make_check_report(check: CheckRecord, most_rows: int | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        _write_figure([check], figure := Path(scratch, "phenomena.png"))
        return _report(check, figure, most_rows)


def write_ranking(ranking: RankingRecord, folder: Path) -> None:
    for name in ["ranking", "differences", "phenomena", "changes"]:
        write_text(folder / f"{name}.csv", spreadsheet_csv(getattr(ranking, name)))
    write_text(folder / "summary.md", ci.ranking_markdown(ranking))
    write_text(folder / "junit.xml", ci.ranking_junit(ranking))
    _write_figure(ranking.checks, folder / "phenomena.png", folder / "phenomena.pdf")


def _write_figure(checks: Sequence[CheckRecord], *files: Path) -> None:
    from negprobe.drawing import save_figure
    from negprobe.reporting.figures import make_checks_figure
    from negprobe.reporting.series import View

    save_figure(make_checks_figure(checks, View("phenomena")), *files)


def _report(check: CheckRecord, figure: Path, most_rows: int | None) -> str:
    from negprobe.reporting.check_html import check_report_html

    return check_report_html(check, figure.read_bytes(), most_rows)
