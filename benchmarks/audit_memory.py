"""python -m benchmarks.audit_memory --pair PAIR --source FILE --translation FILE [LINES ...]

The peak memory and time of `negprobe audit --judge rules --out`. The files are repeated, with
numbered lines, to each size.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path


def repeated(file: Path, size: int, out: Path) -> Path:
    lines = islice(cycle(file.read_bytes().splitlines()), size)
    with out.open("wb") as stream:
        stream.writelines(b"%d %s\n" % numbered for numbered in enumerate(lines))
    return out


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--pair", required=True)
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--translation", type=Path, required=True)
    parser.add_argument("sizes", type=int, nargs="*", default=[20_000, 1_000_000])
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "negprobe", "audit", "--judge", "rules"]
            command += ["--pair", arguments.pair, "--out", f"{scratch}/audit"]
            for side in ["source", "translation"]:
                file = repeated(getattr(arguments, side), size, Path(scratch, side))
                command += [f"--{side}", str(file)]
            start = time.perf_counter()
            with tempfile.TemporaryFile("w+") as errors:
                process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
                _, status, usage = os.wait4(process.pid, 0)
                if status:
                    errors.seek(0)
                    sys.exit(errors.read())
        peak, seconds = usage.ru_maxrss / 1024, time.perf_counter() - start
        print(f"{size:,} lines: {peak:.0f} MB at the peak, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
