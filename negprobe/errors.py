"""The one exception and the one warning that negprobe's callers need to know."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from negprobe.escapes import escape_controls

_recorded: ContextVar[list[str]] = ContextVar("recorded warnings")


class NegprobeError(Exception):
    """A mistake that the user can mend. The message is one line: the cause, then the remedy."""

    def __str__(self) -> str:
        # A message may quote a cell, a file's name or a program's output.
        return escape_controls(super().__str__())


class ChildError(NegprobeError):
    """A child process was killed or hung, which is no mistake of the user's."""


class NegprobeWarning(UserWarning):
    """The work goes on, but its numbers may not mean what the user expects."""


def warn(message: str) -> None:
    message = escape_controls(message)
    recorded = _recorded.get([])
    if message not in recorded:
        recorded.append(message)
        warnings.warn(message, NegprobeWarning, stacklevel=2)


@contextmanager
def recording_warnings() -> Iterator[list[str]]:
    """Collect what `warn` says inside the block, so that a saved run keeps its caveats."""
    messages: list[str] = []
    token = _recorded.set(messages)
    try:
        yield messages
    finally:
        _recorded.reset(token)


def unknown(what: str, name: str, choices: Iterable[str]) -> NegprobeError:
    """The error for a name that isn't one of `choices`, with the nearest one suggested."""
    names = sorted(choices)
    hint = suggestion(name, names)
    return NegprobeError(f"unknown {what} {name!r}{hint}; choose from {', '.join(names)}")


def suggestion(name: str, choices: Iterable[str]) -> str:
    """The nearest of `choices`, in brackets after a space; or nothing."""
    near = difflib.get_close_matches(name.lower(), list(choices), n=1, cutoff=0.7)
    return f" (did you mean {near[0]!r}?)" if near else ""


def first_line(error: BaseException) -> str:
    """What a library's exception says, cut to fit inside a one-line message."""
    lines = str(error).strip().split("\n")
    return lines[0].rstrip(". ") or type(error).__name__
