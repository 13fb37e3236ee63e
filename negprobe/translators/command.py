"""Any program that maps lines to lines."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from negprobe import defaults
from negprobe.errors import NegprobeError
from negprobe.files import text_hash
from negprobe.protocols import ModelInfo, Translation
from negprobe.translators.batching import Miscount
from negprobe.translators.processes import Child, Program

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}


class CommandTranslator:
    """One process is sent every sentence, since many programs answer only at the input's end."""

    def __init__(self, command: str, name: str | None, timeout: float | None) -> None:
        self.words = words = _words(command)
        # Arguments may hold a key, so a run records no more of them than the name of a script.
        script = [word for word in words[1:2] if os.path.isfile(word)]  # noqa: PTH113 (can't raise)
        name = name or " ".join(Path(word).name for word in [words[0], *script])
        self._program = Program(f"the command {name!r}", words)
        self._timeout = timeout
        self._child: Child | None = None
        self.info = ModelInfo(name, weights=text_hash(command), backend="command")

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return [Translation(line) for lines in self._answers(sentences) for line in lines]

    def stream(self, sentences: Sequence[str]) -> Iterator[dict[str, Translation]]:
        waiting = iter(sentences)
        for lines in self._answers(sentences):
            yield {next(waiting): Translation(line) for line in lines}

    def _answers(self, sentences: Sequence[str]) -> Iterator[list[str]]:
        self._child = child = Child(
            self._program, self._timeout or defaults.TIMEOUT + len(sentences)
        )
        child.send(sentences)
        lines: list[str] = []
        count = 0
        try:
            for count, line in enumerate(child.rest(), 1):
                if count > len(sentences):
                    raise self._miscount(f"more than {len(sentences):,}", len(sentences))
                lines.append(line)
                # The newest line is held back, since a crash may have cut it short.
                if not child.has_line():
                    yield lines[:-1]
                    del lines[:-1]
        except NegprobeError as error:
            if not isinstance(error, Miscount):
                yield lines[:-1]
            raise
        self.close()
        if count < len(sentences):
            raise self._miscount(f"{count:,}", len(sentences))
        yield lines

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _miscount(self, given: str, sent: int) -> Miscount:
        return Miscount(
            f"{self._program.name} gave {given} lines for {sent:,}; "
            "it must print one line for each, and its log on standard error"
        )


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise NegprobeError(f"--command can't be read ({error}); check its quotes") from error
    if not words:
        raise NegprobeError("--command is empty; give a program and its arguments")
    # An operator that the user quoted is an argument, and doesn't stand alone in the text.
    if operators := _SHELL_OPERATORS.intersection(words).intersection(command.split()):
        raise NegprobeError(
            f"--command has {min(operators)!r}, but is run without a shell; "
            "put it in a script, or in sh -c '...'"
        )
    return words
