"""The flags that choose a translator, for every command that translates."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from negprobe.cli import options
from negprobe.translators.options import ModelOptions


def _flag(kind: Any, text: str, metavar: str | None = None) -> Any:
    return Annotated[kind, Option(help=text, metavar=metavar)]


_FLAGS = {
    "model": _flag(
        str | None,
        "A hub name, a Hugging Face or Sockeye folder, module:function or 'builtin'. "
        "Default: the pair's recommended checkpoint.",
    ),
    "backend": _flag(str, "What runs the model: auto, ctranslate2, transformers or sockeye."),
    "beam": _flag(int, "Beam size; 1 is greedy search."),
    "device": options.Device,
    "dtype": _flag(str, "float32, or float16, bfloat16 or int8, which change some translations."),
    "no_cache": Annotated[
        bool, Option("--no-cache", help="Neither read nor write the cache of translations.")
    ],
    "resume": Annotated[
        bool,
        Option("--resume", help="Reuse what a command or function answered in the run before."),
    ],
    "keep_tokens": Annotated[
        bool, Option("--keep-tokens", help="Give the model tokenised input as it is.")
    ],
    "workers": _flag(int | None, "Translate in this many Ray workers, each with the model."),
    "ray_address": _flag(
        str | None, "The Ray cluster to use, or auto. Default: this machine alone.", "ADDRESS"
    ),
    "batch_size": _flag(int | None, "Sentences in a batch. Default: the back end's."),
    "prefix": _flag(
        str | None, "What tells the model its task: a target token, T5's text, or a language code."
    ),
    "preprocess": _flag(
        str | None, "How a Sockeye model's text was split: chars, words, spm:FILE or bpe:FILE."
    ),
    "target_preprocess": _flag(str | None, "The same for its target side, where that differs."),
    "sockeye_python": options.SockeyePython,
    "command": _flag(
        str | None, "A program that translates lines. --model is then its name.", "'PROGRAM'"
    ),
    "timeout": _flag(float | None, "How long Sockeye or the program may be silent.", "SECONDS"),
    "sources": _flag(Path | None, "The sentences that were translated elsewhere.", "FILE"),
    "translations": _flag(
        Path | None, "Their translations, line for line. --model is then their name.", "FILE"
    ),
}


def with_model_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the flags in place of the command's `**model`."""
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [
        inspect.Parameter(name, keyword, default=getattr(ModelOptions, name), annotation=flag)
        for name, flag in _FLAGS.items()
    ]
    command.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ |= _FLAGS
    return command
