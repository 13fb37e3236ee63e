from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import negprobe
from negprobe.cli import options
from negprobe.cli.plot import LABELS
from negprobe.cli.terminal import fail_on, printable
from negprobe.errors import NegprobeError

if TYPE_CHECKING:
    from negprobe.api.compare import Comparison

_FAIL_UNDER = (
    "For checks: exit 1 if the score falls by more than this, as in -0.02 or npi=-0.05, or is "
    "under it, as in 0.9. Repeatable."
)


def compare(
    runs: Annotated[
        list[Path],
        Argument(metavar="DIR DIR...", help="Saved checks or runs; the first is the baseline."),
    ],
    metric: Annotated[
        str | None, Option(help="The metric that runs disagree in. Default: polarity_changed.")
    ] = None,
    show: Annotated[int, Option(min=0, help="How many changed sentences to print.")] = 5,
    labels: Annotated[list[str] | None, Option("--label", help=LABELS)] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the figures and tables go.")] = Path(
        "comparison"
    ),
    fail_under: Annotated[
        list[str] | None, Option(metavar="[PHENOMENON=]RATE", help=_FAIL_UNDER)
    ] = None,
    fail_over: options.FailOver = None,
) -> None:
    """Rank checks or overlay runs, and test their differences on the sentences that they share."""
    from negprobe.analysis.gates import Threshold
    from negprobe.api.compare import Ranking
    from negprobe.reporting.ranking_summary import plain_ranking
    from negprobe.runs.comparison import default_metric
    from negprobe.runs.gating import comparison_breaches

    result = negprobe.compare(runs, metric=metric, fail_under=fail_under, labels=labels)
    if isinstance(result, Ranking):
        if fail_over:
            raise NegprobeError("--fail-over is for runs; checks take --fail-under")
        print(printable(plain_ranking(result, show)))
        breaches = [gate.message for gate in result.gates if not gate.passed]
    else:
        definitions = [run.definitions for run in result.runs]
        thresholds = [Threshold.parse(text, definitions) for text in fail_over or []]
        print(printable(repr(result)))
        _print_disagreements(result, metric or default_metric(result.runs), show)
        breaches = comparison_breaches(result, thresholds)
    print(printable(f"\nFiles: {result.save(out)}"))
    fail_on(breaches)


def _print_disagreements(result: "Comparison", metric: str, show: int) -> None:
    for label, rows in result.disagreements.groupby("run", sort=False):
        sentences = rows.drop_duplicates("sentence_id")
        print(
            printable(f"\n{label} disagrees with the first run in {metric}"),
            f"on {len(rows):,} rows of {len(sentences):,} sentences",
        )
        if show:
            print(f"Each line: original -> variant  [{metric}: yes or no]")
        for row in sentences.head(show).to_dict("records"):
            lines = [f"\nsentence {row['sentence_id']}, {row['perturbation']}"]
            lines.append(f"  {row['original']} -> {row['source']}")
            for name, end in [("first", "_against"), ("this ", "")]:
                pair = f"{row['original_translation' + end]} -> {row['translation' + end]}"
                answer = "yes" if row[metric + end] else "no"
                lines.append(f"  {name}: {pair}  [{answer}]")
            print(printable("\n".join(lines)))
