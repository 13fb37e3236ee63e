"""The flags that several commands share."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from negprobe.translators.options import OPTIONS, ModelKeywords, flag_of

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
Target = Annotated[
    Path | None, Option(metavar="FILE", help="The translations of --source, line for line.")
]
Columns = Annotated[
    str | None,
    Option(
        metavar="SOURCE,TARGET",
        help="The source's and the target's column, where they are not clear.",
    ),
]

Seed = Annotated[int, Option(help="The seed of the random draw.")]

Detector = Annotated[
    str, Option(help="default, trinh2021 (ja and zh), a language's FILE.toml or module:attribute.")
]
FailOver = Annotated[
    list[str] | None,
    Option(
        metavar="METRIC=RATE",
        help="Exit 1 if an overall rate is higher, as in shuffle:negation_lost=0.1. Repeatable.",
    ),
]


Perturb = Annotated[
    list[str] | None,
    Option(help="shuffle, remove, npi or another of `negprobe list`. Repeat for several."),
]
Recipe = Annotated[
    str | None,
    Option(help="trinh2021: that paper's experiments, cue, detectors and way of counting."),
]
Cues = Annotated[
    str | None, Option(help="not (literal only), contractions (those too; the default) or all.")
]
Npi = Annotated[
    list[str] | None,
    Option(help="Negative polarity items, separated by commas. Default: Trinh's eight."),
]
Limit = Annotated[int | None, Option(help="Probe this many sentences, drawn at random.")]


Command = Callable[..., None]


def with_flags(
    flags: Mapping[str, Any], defaults: Mapping[str, object]
) -> Callable[[Command], Command]:
    """Make a decorator that shows typer these flags in place of a command's `**keywords`."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        *declared, _ = signature.parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [
            inspect.Parameter(name, keyword, default=defaults[name], annotation=flag)
            for name, flag in flags.items()
        ]
        command.__signature__ = signature.replace(parameters=[*declared, *shared])  # type: ignore[attr-defined]
        command.__annotations__ |= flags
        return command

    return decorate


def _model_flag(name: str) -> Any:
    option = OPTIONS[name]
    kind = option.flag_type or ModelKeywords.__annotations__[name].__origin__
    return Annotated[kind, Option(flag_of(name), help=option.help, metavar=option.metavar)]


with_model_flags = with_flags(
    {name: _model_flag(name) for name in OPTIONS},
    {name: option.default for name, option in OPTIONS.items()},
)
