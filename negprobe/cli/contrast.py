"""The `contrast` command prints the accuracy by category, as a table or as JSON."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import print_json_lines, printable, progress_bar
from negprobe.translators.options import ModelKeywords

_INPUT = (
    "A table with the columns source, correct and wrong. Or a folder of Tang et al.'s or "
    "Distil-LingEval's sets, or one category's file or folder in it."
)
_PAIR = "Source and target language, such as en-de. Default: what a folder's files show."
_SCORES = (
    "In place of a model: one score a line, each set's correct translation first. "
    "Or the folder of score.add and score.del."
)
_BETTER = "lower or higher: which stored scores are better."
_NORMALISE = "length (the default) divides a log-probability by its tokens; none keeps the sum."
_TIES = "fail or pass. Default: fail, but pass in Tang et al.'s score files, as they count."


@options.with_model_flags
def contrast(
    sets: Annotated[Path, Option("--input", metavar="PATH", help=_INPUT)],
    pair: Annotated[str | None, Option(help=_PAIR)] = None,
    scores: Annotated[Path | None, Option(metavar="PATH", help=_SCORES)] = None,
    better: Annotated[str | None, Option(help=_BETTER)] = None,
    normalise: Annotated[str | None, Option(help=_NORMALISE)] = None,
    ties: Annotated[str | None, Option(help=_TIES)] = None,
    encoding: options.Encoding = None,
    limit: Annotated[int | None, Option(help="Score this many sets, drawn at random.")] = None,
    seed: options.Seed = 0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    **model: Unpack[ModelKeywords],
) -> None:
    """Score correct translations against wrong ones."""
    with progress_bar() as progress:
        result = negprobe.contrast(
            sets,
            pair=pair,
            scores=scores,
            better=better,
            normalise=normalise,
            ties=ties,
            encoding=encoding,
            limit=limit,
            seed=seed,
            progress=progress,
            **model,
        )
    if not as_json:
        print(printable(repr(result)))
        return
    table = result.accuracy
    record = {
        # JSON has no NaN.
        "accuracy": table.astype(object).where(table.notna(), None).to_dict("records"),
        "skipped": result.skipped,
        "settings": result.settings,
        "signature": result.signature,
        "warnings": result.warnings,
    }
    print_json_lines([record])
