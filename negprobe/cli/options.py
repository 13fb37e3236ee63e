"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

_INPUT = (
    "Text with one sentence a line, TSV, CSV, JSON, Parquet, xlsx, WMT SGML or XML, TMX, XLIFF, "
    "PO, SRT or WebVTT; a sacreBLEU test set's name; or - for standard input."
)

Input = Annotated[Path, Option("--input", metavar="FILE", help=_INPUT)]
OptionalInput = Annotated[
    Path | None, Option("--input", metavar="FILE", help=f"{_INPUT} Default: the built-in sample.")
]
Column = Annotated[str | None, Option(help="The text column: its header, or its number from 1.")]
Encoding = Annotated[str | None, Option(help="The encoding of the files that are not UTF-8.")]
SplitSentences = Annotated[
    bool, Option("--split-sentences", help="Split each line into its sentences.")
]
OptionalPair = Annotated[
    str | None, Option(help="Which text of a test set --input names, such as en-ja.")
]

Pair = Annotated[str, Option(help="Source and target language, such as en-ja.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
SockeyePython = Annotated[
    str | None,
    Option(metavar="PATH", help="A Python that has Sockeye. Default: one that negprobe sets up."),
]
Source = Annotated[
    Path | None, Option(metavar="FILE", help="In place of --input: the source side's file.")
]
Columns = Annotated[
    str | None,
    Option(
        metavar="SOURCE,TARGET",
        help="The source's and the target's column, where they are not clear.",
    ),
]

Seed = Annotated[int, Option(help="The seed of the random draw.")]

Detector = Annotated[str, Option(help="default, trinh2021 (ja and zh) or module:attribute.")]
FailOver = Annotated[
    list[str] | None,
    Option(
        metavar="METRIC=RATE",
        help="Exit 1 if an overall rate is higher, as in shuffle:negation_lost=0.1. Repeatable.",
    ),
]
