"""Telling the user of a run that has stopped that --resume carries on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from negprobe.errors import NegprobeError

ADVICE = "the answers so far are kept, so repeat the run with --resume to carry on"

CanResume = Callable[[], bool]

listener: ContextVar[Callable[[CanResume], None]] = ContextVar("listener")
"""Set by the command line, which also advises after a signal or once the translating is over."""


def announce(can_resume: CanResume) -> None:
    """Say that a run has begun whose answers only --resume will reuse."""
    if listen := listener.get(None):
        listen(can_resume)


@contextmanager
def advising(can_resume: CanResume) -> Iterator[None]:
    """Add the advice to whatever ends the block early."""
    try:
        yield
    except BaseException as error:
        if can_resume() and isinstance(error, NegprobeError):
            error.args = (f"{error}; {ADVICE}",)
        elif can_resume():
            error.add_note(f"negprobe: {ADVICE} (in Python, resume=True)")
        raise
