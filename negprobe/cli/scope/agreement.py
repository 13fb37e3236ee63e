from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from negprobe import scope
from negprobe.cli import options
from negprobe.cli.scope import flags
from negprobe.cli.scope.table import print_table
from negprobe.cli.terminal import print_json_lines

_MEASURES = {
    "cue_f1": "cue F1",
    "scope_f1": "scope F1",
    "scope_f1_b": "scope B F1",
    "token_f1": "token F1",
    "cue_kappa": "cue kappa",
    "scope_kappa": "scope kappa",
}


def agreement(
    first: Annotated[Path, Argument(help="One annotator's file. Alone, it is only counted.")],
    second: Annotated[Path | None, Argument(help="Another's, for the same words.")] = None,
    as_json: flags.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Count a corpus, and give the kappa and F1 between two annotations of it."""
    if second is None:
        record = {"counts": [asdict(scope.corpus_counts(first, encoding=encoding))]}
    else:
        record = asdict(scope.agreement(first, second, encoding=encoding))
    if as_json:
        print_json_lines([record])
        return
    rows = [["", *(name.replace("_", " ") for name in record["counts"][0])]]
    for file, counts in zip([first, second], record["counts"], strict=False):
        rows.append([str(file), *(f"{count:,}" for count in counts.values())])
    print_table(rows)
    if second is not None:
        print()
        figures = ["undefined" if record[k] is None else f"{record[k]:.2f}" for k in _MEASURES]
        print_table(list(zip(_MEASURES.values(), figures, strict=True)))
