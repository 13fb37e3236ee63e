"""Child processes that can't outlive negprobe, block on a pipe or hang unnoticed."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

from negprobe.errors import ChildError, NegprobeError

# Leads the child's process group, and kills the group when its input closes. That happens however
# negprobe ends, `kill -9` included. Windows has no such groups, and there the guard ends at once.
_GUARD = """
import os, signal
for stop in signal.SIGTTIN, signal.SIGTTOU: signal.signal(stop, signal.SIG_IGN)
os.read(0, 1)
os.killpg(0, signal.SIGKILL)
"""
_POLL_SECONDS = 0.2
_LAST_POLLS = 5
"""A child that has ended gets this many more polls, since its last lines may be on their way."""
_LINE_BYTES = 1_000_000
_LOG_LINES = 3
_LOG_CHARACTERS = 300


@dataclass(frozen=True)
class Program:
    name: str
    """What error messages call it."""
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables to set besides negprobe's own."""
    folder: Path | None = None


class Child:
    """A running program that is sent lines and answers with lines.

    It is taken to hang when an awaited line hasn't come after `timeout` seconds. With `logs`, its
    lines are a log, and those of standard error are among them.
    """

    def __init__(self, program: Program, timeout: float, logs: bool = False) -> None:
        self._name, self._timeout, self._logs = program.name, timeout, logs
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._log: deque[str] = deque(maxlen=_LOG_LINES)
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self._process = subprocess.Popen(
                _resolved(program.command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if logs else subprocess.PIPE,
                env={**os.environ, **program.environment},
                cwd=program.folder,
                process_group=self._guard.pid,
            )
        except OSError as error:
            self._kill_group()
            raise NegprobeError(
                f"can't start {program.command[0]!r}: {error.strerror}; check the path"
            ) from error
        _in_background(self._write, self._process.stdin)
        _in_background(self._read, self._process.stdout)
        self._log_reader = None if logs else _in_background(self._read_log, self._process.stderr)

    def send(self, lines: Iterable[str]) -> None:
        self._requests.put("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def receive(self) -> str:
        if (line := self._next()) is None:
            self._wait()
            raise self._failure("ended before it had answered")
        return line

    def rest(self) -> Iterator[str]:
        """End the program's input, and give its lines until it has ended with success."""
        self._requests.put(None)
        yield from iter(self._next, None)
        self._wait()

    def has_line(self) -> bool:
        return not self._lines.empty()

    def close(self) -> None:
        self._kill_group()
        self._requests.put(None)
        if sys.platform == "win32" and self._process.poll() is None:
            # This also ends what the child has started, such as the program behind a .bat file.
            with suppress(OSError):
                tree = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(tree, capture_output=True, check=False)
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _kill_group(self) -> None:
        if self._guard.returncode is None:
            if os.name == "posix":
                with suppress(OSError):
                    os.killpg(self._guard.pid, signal.SIGKILL)
            self._guard.communicate()

    def _next(self) -> str | None:
        polls_since_end = 0
        # Polls are counted, not timed, so that a suspended laptop or job is not taken for a hang.
        for _ in range(max(1, round(self._timeout / _POLL_SECONDS))):
            try:
                line = self._lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # A process that the child started may hold the pipe open after the child's end.
                if polls_since_end >= _LAST_POLLS:
                    self._wait()
                if self._process.poll() is not None:
                    self._kill_group()
                    polls_since_end += 1
                continue
            return None if line is None else self._decode(line)
        raise self._hang()

    def _decode(self, line: bytes) -> str:
        try:
            return line.decode("utf-8-sig", "replace" if self._logs else "strict").rstrip("\r\n")
        except UnicodeDecodeError as error:
            raise NegprobeError(
                f"{self._name} wrote bytes that are not UTF-8; make it write UTF-8"
            ) from error

    def _wait(self) -> None:
        try:
            status = self._process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            raise self._hang() from None
        if status < 0:
            advice = ", perhaps for lack of memory" if -status == signal.SIGKILL else ""
            raise self._failure(f"was killed by signal {-status}{advice}", ChildError)
        if status > 0:
            raise self._failure(f"failed with exit status {status}")

    def _hang(self) -> NegprobeError:
        cause = f"gave no answer for {self._timeout:g} seconds and was stopped (see --timeout)"
        return self._failure(cause, ChildError)

    def _failure(self, cause: str, kind: type[NegprobeError] = NegprobeError) -> NegprobeError:
        self.close()
        if self._log_reader:
            self._log_reader.join(timeout=2)
        log = " | ".join(self._log.copy())
        return kind(
            f"{self._name} {cause}; " + (f"its log ends: {log}" if log else "it left no log")
        )

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            for request in iter(self._requests.get, None):
                pipe.write(request)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        for line in _lines_of(pipe):
            if self._logs:
                self._remember(line)
            self._lines.put(line)
        self._lines.put(None)

    def _read_log(self, pipe: IO[bytes]) -> None:
        for line in _lines_of(pipe):
            self._remember(line)

    def _remember(self, line: bytes) -> None:
        text = line.decode(errors="replace").rstrip().rpartition("\r")[2]
        # The frames of a Python traceback would crowd out its message.
        if text.startswith(("Traceback", '  File "', "    ")) or not text:
            return
        printable = "".join(char if char.isprintable() else " " for char in text[:_LOG_CHARACTERS])
        self._log.append(printable.strip())


def output_of(program: Program, timeout: float, logs: bool = False) -> list[str]:
    """Run a program that takes no input."""
    with Child(program, timeout, logs) as child:
        return list(child.rest())


def _resolved(command: Sequence[str]) -> Sequence[str]:
    """Left to itself, Windows looks on PATH only for a .exe, and not for a .bat or .cmd file."""
    if sys.platform == "win32":
        return [shutil.which(command[0]) or command[0], *command[1:]]
    return command


def _lines_of(pipe: IO[bytes]) -> Iterator[bytes]:
    with pipe:
        yield from iter(lambda: pipe.readline(_LINE_BYTES), b"")


def _in_background(work: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> threading.Thread:
    thread = threading.Thread(target=work, args=[pipe], daemon=True)
    thread.start()
    return thread
