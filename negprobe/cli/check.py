import sys
from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import fail_on, print_json_lines, printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.translators.options import ModelKeywords, ModelOptions

_INPUT = (
    "Your own sentences, in any format that `run` reads, or a table of items with the columns "
    "negative and affirmative. Default: the built-in suite."
)
_JUDGE = (
    "auto has an inference model reread what the detector counted; rules only counts, which is "
    "faster. A name or folder is another inference model."
)
_EXPLAIN = "Also find why each item fails, from the model's n-best lists or scores."
_CORPUS = (
    "The model's training corpus, or the folder of its audit, whose cues are set beside the "
    "failures. It implies --explain."
)
_FAIL_UNDER = "Exit 1 if the score is lower, as in 0.9 or prohibition=0.98. Repeatable."


@options.with_model_flags
def check(
    pair: options.Pair,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    split_sentences: options.SplitSentences = False,
    limit: Annotated[
        int | None, Option(help="Check this many items, drawn evenly from the phenomena.")
    ] = None,
    seed: options.Seed = 0,
    judge: Annotated[str, Option(metavar="auto|rules|MODEL", help=_JUDGE)] = "auto",
    detector: options.Detector = "default",
    fail_under: Annotated[
        list[str] | None, Option(metavar="[PHENOMENON=]RATE", help=_FAIL_UNDER)
    ] = None,
    explain: Annotated[bool, Option("--explain", help=_EXPLAIN)] = False,
    corpus: Annotated[Path | None, Option(metavar="FILE|DIR", help=_CORPUS)] = None,
    label: Annotated[
        str | None, Option(help="What reports, figures and tables call this system.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The check's folder. Default: a new one in runs/.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a check in --out, or the file of --export.")
    ] = False,
    export: Annotated[
        Path | None,
        Option(metavar="FILE", help="Only write the sentences out, to be translated elsewhere."),
    ] = None,
    **model: Unpack[ModelKeywords],
) -> None:
    """Score a translator on negation, and show where it is weakest."""
    from negprobe.api.check import read_items, save_check
    from negprobe.checks.storage import LAYOUT
    from negprobe.languages import Pair
    from negprobe.reading.text import normalise
    from negprobe.runs.folders import prepare
    from negprobe.translators.external import export_sources

    if export:
        if fail_under or as_json:
            raise NegprobeError("--fail-under and --json need translations; drop --export")
        if explain or corpus:
            raise NegprobeError("--explain and --corpus need the model itself; drop --export")
        chosen = ModelOptions(**model, encoding=encoding)
        items = read_items(file, Pair.parse(pair), chosen, column, split_sentences)
        sentences = map(normalise, items.drawn(limit, seed).sentences())
        print(printable(export_sources(sentences, export, overwrite)))
        return
    destination = prepare(LAYOUT, out, overwrite)
    with progress_bar() as progress:
        result = negprobe.check(
            file,
            pair=pair,
            limit=limit,
            seed=seed,
            judge=judge,
            detector=detector,
            fail_under=fail_under,
            explain=explain,
            corpus=corpus,
            label=label,
            column=column,
            encoding=encoding,
            split_sentences=split_sentences,
            progress=progress,
            **model,
        )
    files = printable(f"Files: {save_check(result, destination)} (start with report.html)")
    if as_json:
        print_json_lines([result.as_dict()])
        print(files, file=sys.stderr)
    else:
        print(printable(repr(result)), files, sep="\n")
    fail_on([gate.message for gate in result.gates if not gate.passed])
