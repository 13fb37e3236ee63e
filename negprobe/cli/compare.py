from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import fail_on, printable

if TYPE_CHECKING:
    from negprobe.api.compare import Comparison


def compare(
    runs: Annotated[
        list[Path], Argument(metavar="RUN RUN...", help="Saved runs; the first is the baseline.")
    ],
    metric: Annotated[str, Option(help="The metric that runs disagree in.")] = "polarity_changed",
    show: Annotated[int, Option(min=0, help="How many disagreements to print.")] = 5,
    out: Annotated[Path, Option(metavar="DIR", help="Where the figures and tables go.")] = Path(
        "comparison"
    ),
    fail_over: options.FailOver = None,
) -> None:
    """Overlay runs, and test their differences on the sentences that they share."""
    from negprobe.analysis.gates import Threshold
    from negprobe.runs.gating import comparison_breaches

    result = negprobe.compare(runs, metric=metric)
    definitions = [run.definitions for run in result.runs]
    thresholds = [Threshold.parse(text, definitions) for text in fail_over or []]
    print(printable(repr(result)))
    _print_disagreements(result, metric, show)
    print(printable(f"\nFiles: {result.save(out)}"))
    fail_on(comparison_breaches(result, thresholds))


def _print_disagreements(result: "Comparison", metric: str, show: int) -> None:
    for label, rows in result.disagreements.groupby("run", sort=False):
        sentences = rows.drop_duplicates("sentence_id")
        print(
            printable(f"\n{label} disagrees with the first run in {metric}"),
            f"on {len(rows):,} rows of {len(sentences):,} sentences",
        )
        for row in sentences.head(show).to_dict("records"):
            lines = [f"\nsentence {row['sentence_id']}, {row['perturbation']}"]
            lines.append(f"  {row['original']} -> {row['source']}")
            for name, end in [("first", "_against"), ("this ", "")]:
                pair = f"{row['original_translation' + end]} -> {row['translation' + end]}"
                lines.append(f"  {name}: {pair}  [{'yes' if row[metric + end] else 'no'}]")
            print(printable("\n".join(lines)))
