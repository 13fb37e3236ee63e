"""Timing a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

NEGPROBE = ("-m", "negprobe")


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    lines: list[str]


def timed(arguments: Sequence[object], source: Path | None = None) -> Timing:
    """Run Python with these arguments."""
    with (
        (source or Path(os.devnull)).open("rb") as lines,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as log,
    ):
        start = time.perf_counter()
        command = [sys.executable, "-X", "utf8", *map(str, arguments)]
        process = subprocess.Popen(command, stdin=lines, stdout=out, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-2000:]}")
        out.seek(0)
        return Timing(seconds, usage.ru_maxrss / 1024, out.read().decode().split("\n")[:-1])
