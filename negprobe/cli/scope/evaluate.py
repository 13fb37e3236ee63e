from pathlib import Path
from typing import Annotated

from typer import Option

from negprobe import scope
from negprobe.cli import options
from negprobe.cli.scope import flags
from negprobe.cli.scope.table import print_table
from negprobe.cli.terminal import print_json_lines

_COUNTS = ["gold", "system", "right", "false", "missed"]
_RATES = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "precision_b": "B precision",
    "f1_b": "B F1",
}


def evaluate(
    gold: Annotated[Path, Option(metavar="FILE", help="The right cues and scopes.")],
    system: Annotated[Path, Option(metavar="FILE", help="A system's, for the same words.")],
    as_json: flags.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Score cues and scopes as the *SEM 2012 shared task does."""
    scores = scope.evaluate(gold, system, encoding=encoding)
    if as_json:
        print_json_lines([{**scores.to_dict(), "scope_recall": scores.scopes.recall}])
        return
    rows = [["", *_COUNTS, *_RATES.values()]]
    for name, values in scores.to_dict().items():
        counts, rates = (f"{values[k]:,}" for k in _COUNTS), (f"{values[k]:.2f}" for k in _RATES)
        rows.append([name.replace("_", " "), *counts, *rates])
    print_table(rows)
    print(f"\nScope recall, as Zhang et al. (2021) report for Chinese: {scores.scopes.recall:.2f}")
