from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import print_json_lines, printable, progress_bar
from negprobe.errors import describe_counts
from negprobe.translators.options import ModelKeywords

if TYPE_CHECKING:
    from negprobe.api.evaluate import Evaluation

_INPUT = "A table or a bilingual file. Default: a trained model's own validation set."


@options.with_model_flags
def evaluate(
    pair: options.Pair,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    source: options.Source = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="The references of --source, line for line.")
    ] = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    tokenize: Annotated[
        str | None, Option(help="BLEU's tokenizer, such as char. Default: the language's.")
    ] = None,
    limit: Annotated[int | None, Option(help="Score this many pairs, drawn at random.")] = None,
    seed: options.Seed = 0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    **model: Unpack[ModelKeywords],
) -> None:
    """Give a model's BLEU, chrF and perplexity."""
    with progress_bar() as progress:
        result = negprobe.evaluate(
            source,
            reference,
            pair=pair,
            table=file,
            columns=columns,
            encoding=encoding,
            tokenize=tokenize,
            limit=limit,
            seed=seed,
            progress=progress,
            **model,
        )
    if as_json:
        print_json_lines([asdict(result)])
    else:
        print_scores(result)


def print_scores(result: "Evaluation") -> None:
    print(f"BLEU        {result.bleu:6.1f}  {result.bleu_signature}")
    print(f"chrF        {result.chrf:6.1f}  {result.chrf_signature}")
    if result.perplexity is None:
        print("Perplexity    none  the translator scored no reference")
    else:
        print(f"Perplexity  {result.perplexity:6.2f}  on {result.perplexity_lines:,} pairs")
    print(f"{result.lines:,} translations: {describe_counts(result.statuses)}")
    print(printable(f"Signature: {result.signature}"))
