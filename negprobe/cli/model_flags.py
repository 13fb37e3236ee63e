"""The flags that choose a translator, for every command that translates."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from negprobe.translators.options import OPTIONS, ModelKeywords, flag_of


def with_model_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer a flag for each of `ModelKeywords`, in place of the command's `**model`."""
    signature = inspect.signature(command)
    *parameters, _ = signature.parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    for name, option in OPTIONS.items():
        kind = option.flag_type or ModelKeywords.__annotations__[name].__origin__
        flag: Any = Annotated[
            kind, typer.Option(flag_of(name), help=option.help, metavar=option.metavar)
        ]
        parameters.append(inspect.Parameter(name, keyword, default=option.default, annotation=flag))
        command.__annotations__[name] = flag
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command
