import json
from typing import Annotated

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import console, print_json_lines


def perturb(
    perturb: options.Perturb = None,
    recipe: options.Recipe = None,
    file: options.OptionalInput = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    split_sentences: options.SplitSentences = False,
    pair: options.OptionalPair = None,
    lang: Annotated[
        str | None, Option(help="The language of the input. Default: --pair's source, or en.")
    ] = None,
    cues: options.Cues = None,
    npi: options.Npi = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    keep_tokens: Annotated[
        bool, Option("--keep-tokens", help="Perturb tokenised input as it is.")
    ] = False,
) -> None:
    """Print the variants of each sentence as JSON Lines, without translating."""
    from negprobe.reporting.summary import sentence_counts

    variants = negprobe.perturb(
        file,
        perturb=perturb,
        recipe=recipe,
        lang=lang,
        cues=cues,
        npi=npi,
        limit=limit,
        seed=seed,
        column=column,
        encoding=encoding,
        split_sentences=split_sentences,
        pair=pair,
        keep_tokens=keep_tokens,
    )
    for start in range(0, len(variants), 10_000):
        print_json_lines(json.loads(variants[start : start + 10_000].to_json(orient="records")))
    console(stderr=True).print(sentence_counts(variants.attrs["counts"]))
