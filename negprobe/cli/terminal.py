"""Progress and notices on standard error, JSON Lines on standard output."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from rich import progress as bars
from rich.console import Console
from rich.text import Text

from negprobe.errors import CONTROLS, escape_controls
from negprobe.protocols import Progress

_LOG_SECONDS = 30
# JSON leaves some controls as they are, and many readers split lines at the two separators.
_ESCAPED_IN_JSON = re.compile(rf"{CONTROLS.pattern}|[\u2028\u2029]")


class _EscapingConsole(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(escape_controls(text), **options)


def console(stderr: bool = False) -> Console:
    """Users' text is never read as markup, and lines are left whole for copying and grep."""
    return _EscapingConsole(
        stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True
    )


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    console(stderr=True).print(f"negprobe: warning: {message}", style="bold yellow")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    errors = console(stderr=True)
    if not errors.is_terminal:
        yield _progress_lines(errors)
        return
    columns = [bars.TextColumn("{task.description}", markup=False), bars.BarColumn()]
    columns += [bars.TaskProgressColumn(), bars.TimeRemainingColumn()]
    with bars.Progress(*columns, console=errors, transient=True, speed_estimate_period=300) as bar:
        task = bar.add_task("Loading", total=None)

        def update(description: str, done: float, total: float) -> None:
            if done == 0:
                bar.reset(task)
            bar.update(task, description=description, completed=done, total=total)

        yield update


def _progress_lines(errors: Console) -> Progress:
    last = time.monotonic()

    def update(description: str, done: float, total: float) -> None:
        nonlocal last
        if total and (done == total or time.monotonic() - last >= _LOG_SECONDS):
            errors.print(f"{description}: {done / total:.0%}")
            last = time.monotonic()

    return update


def printable(text: str) -> str:
    """An escape sequence in a file must not drive the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def print_data(text: str, end: str = "\n") -> None:
    """Print text that a pipe or a file must get exactly. Only a terminal gets it escaped."""
    print(escape_controls(text) if sys.stdout.isatty() else text, end=end)


def fail_on(breaches: Sequence[str]) -> None:
    for breach in breaches:
        console(stderr=True).print(printable(f"negprobe: failed: {breach}"), style="bold red")
    if breaches:
        raise typer.Exit(1)


def print_json_lines(records: Iterable[Mapping[Any, object]]) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        print(_ESCAPED_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line))
