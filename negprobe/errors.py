"""The one exception and the one warning that callers need to know, and the wording of messages."""

import difflib
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

# Control characters other than tab and newline, the marks that reverse the direction of the text
# after them, and halves of characters, which UTF-8 can't hold.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    r"""Spell out each control character as Python does, so that ESC reads `\x1b`."""
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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


def describe_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items()) or "none"
