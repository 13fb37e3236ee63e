"""Several checks in words and tables: their ranks, their differences, and what changed."""

from collections.abc import Callable

from negprobe.checks.ranking import RankingRecord
from negprobe.reporting.check_summary import Row, example_lines
from negprobe.reporting.floor import check_statements
from negprobe.reporting.tables import Table, points
from negprobe.runs.labels import run_labels


def ranking_table(ranking: RankingRecord) -> Table:
    def cells(row: Row) -> tuple[str, ...]:
        interval = f"{row['low']:.1%} to {row['high']:.1%}"
        return str(row["rank"]), row["check"], f"{row['score']:.1%}", interval

    title = (
        f"Ranking on {ranking.ranking.n.iloc[0]:,} shared items "
        "(higher is better; a rank is shared unless the difference is real)"
    )
    return Table(title, ranking.ranking, ("rank", "check", "score", "95% interval"), cells, 2)


def difference_tables(ranking: RankingRecord) -> list[Table]:
    """The differences in the score and, if there are any, the real ones in single phenomena."""
    phenomena = ranking.phenomena[ranking.phenomena.is_real]
    wanted = [
        ("Differences, in points of the score", ranking.differences, ["check", "against"]),
        ("Phenomena that really differ from the first check", phenomena, ["check", "phenomenon"]),
    ]
    header = ("broke", "mended", "points", "95% interval", "adjusted p", "verdict")
    return [
        Table(title, frame, (*keys, *header), _difference_cells(keys), len(keys))
        for title, frame, keys in wanted
        if len(frame)
    ]


def _difference_cells(keys: list[str]) -> Callable[[Row], tuple[str, ...]]:
    def cells(gap: Row) -> tuple[str, ...]:
        verdict = "really better" if gap["difference"] > 0 else "really worse"
        return (
            *(gap[key] for key in keys),
            *(f"{gap[name]:,}" for name in ["broke", "mended"]),
            points(gap["difference"]),
            f"{points(gap['low'])} to {points(gap['high'])}",
            "< 0.001" if gap["p_adjusted"] < 0.001 else f"{gap['p_adjusted']:.3f}",
            verdict if gap["is_real"] else "may be chance",
        )

    return cells


def change_lists(ranking: RankingRecord, show: int) -> list[tuple[str, list[list[str]]]]:
    """Give a heading for what broke or was mended in each check, and the lines of a few items."""
    found = []
    groups = ranking.changes.groupby(["check", "against", "change"], sort=False)
    for (label, first, change), rows in groups:
        shortest = rows.sort_values("negative", key=lambda texts: texts.str.len(), kind="stable")
        examples = [
            [
                f"{heading:<8}{line}"
                for name, suffix in [("before:", "_against"), ("now:", "")]
                for heading, line in zip([name, ""], example_lines(row, suffix), strict=True)
            ]
            for row in shortest.head(show).to_dict("records")
        ]
        what = "Broke" if change == "broke" else "Mended"
        found.append((f"{what} in {label}, against {first}: {len(rows):,} items", examples))
    return found


def floor_lines(ranking: RankingRecord) -> list[str]:
    """Say how many items each noisy translator breaks and mends by chance alone."""
    labelled = zip(run_labels(ranking.checks), ranking.checks, strict=True)
    return [f"{label}: {text}" for label, check in labelled for text in check_statements(check)]


def gate_lines(ranking: RankingRecord) -> list[str]:
    return [
        f"Gate {'passed' if gate.passed else 'FAILED'}: {gate.message}." for gate in ranking.gates
    ]


def plain_ranking(ranking: RankingRecord, show: int = 3) -> str:
    parts = [table.as_text() for table in [ranking_table(ranking), *difference_tables(ranking)]]
    parts.append("\n".join(floor_lines(ranking)))
    for heading, examples in change_lists(ranking, show):
        shown = ("\n".join(f"  {line}" for line in example) for example in examples)
        parts.append(f"{heading}\n" + "\n\n".join(shown) if examples else heading)
    return "\n\n".join(filter(None, [*parts, "\n".join(gate_lines(ranking))]))
