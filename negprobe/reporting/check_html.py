"""A check's report.html, and what checks and rankings show in a notebook."""

from html import escape

from negprobe.checks.ranking import RankingRecord
from negprobe.checks.record import CheckRecord
from negprobe.reporting.check_summary import plain_summary
from negprobe.reporting.ranking_summary import plain_ranking


def check_report_html(check: CheckRecord, figure: bytes, most_rows: int | None = None) -> str:
    return f'<!doctype html><meta charset="utf-8">{check_summary_html(check)}'


def check_summary_html(check: CheckRecord) -> str:
    return f"<pre>{escape(plain_summary(check))}</pre>"


def ranking_html(ranking: RankingRecord) -> str:
    return f"<pre>{escape(plain_ranking(ranking))}</pre>"
