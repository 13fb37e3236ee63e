from pathlib import Path
from typing import Annotated

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import printable, progress_bar
from negprobe.defaults import AUGMENTED_PAIRS

_KINDS = (
    "Some of removed, inserted, affix, free-npi, typed, joined and negated, separated by commas. "
    "Default: all."
)


def augment(
    pair: options.Pair,
    out: Annotated[Path, Option(metavar="FILE", help="The TSV file to write, for train --init.")],
    file: Annotated[
        Path | None, Option("--input", metavar="FILE", help="Parallel text, as train takes it.")
    ] = None,
    source: options.Source = None,
    target: options.Target = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    check: Annotated[
        Path | None, Option(metavar="DIR", help="A saved check. Its weakest phenomena get more.")
    ] = None,
    kinds: Annotated[list[str] | None, Option(metavar="NAMES", help=_KINDS)] = None,
    limit: Annotated[int, Option(help="The most pairs to write.")] = AUGMENTED_PAIRS,
    seed: Annotated[int, Option(help="The seed of the draw.")] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file of --out.")] = False,
) -> None:
    """Make training pairs that teach negation, from parallel text."""
    with progress_bar() as progress:
        made = negprobe.augment(
            file,
            pair=pair,
            out=out,
            check=check,
            kinds=kinds,
            limit=limit,
            source=source,
            target=target,
            columns=columns,
            encoding=encoding,
            seed=seed,
            overwrite=overwrite,
            progress=progress,
        )
    print(printable(repr(made)))
